#include <fmt/format.h>

#include "harness/cli/target.hpp"
#include "harness/cli/terminal.hpp"
#include "reports/text.hpp"
#include "vectors/library.hpp"

namespace conform::cli {

void add_vectors(Command& root) {
  const auto out = std::make_shared<std::string>("vectors/data");
  root.add("vectors", "Write golden vectors")
      .add("generate", "Write the golden vectors")
      .option("--out", *out, "The folder")
      .does([out](const Invocation&) {
        FileSet files;
        for (const Profile& profile : oracle_profiles()) files.merge(golden_files(profile));
        files["manifest.json"] = manifest_file(files);
        for (const auto& [path, content] : files)
          write_file(std::filesystem::path(*out) / path, content);
        print(fmt::format("wrote {} to {}\n", counted(files.size(), "file"), printable(*out)));
        return Exit::passed;
      });
}

}  // namespace conform::cli
