#include "harness/cli/target.hpp"

namespace conform::cli {

void add_serve(Command& root) {
  const auto flags = std::make_shared<BackendFlags>();
  root.add("serve", "Speak the protocol on stdin and stdout")
      .required("--backend", flags->backend,
                "A name from `conform list backends`, PLUGIN.so or MANIFEST.json")
      .option("--device", flags->device, "Passed to the backend")
      .option("--impl", flags->impl, "Passed to the backend")
      .examples({"conform run -- ssh gpu-box conform serve --backend=cuda"})
      .does([flags](const Invocation&) {
        Target(*flags, {}).serve();
        return Exit::passed;
      });
}

}  // namespace conform::cli
