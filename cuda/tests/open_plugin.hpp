// A plug-in, opened through its table as a host would.
#pragma once

#include <conform/plugin.h>

#include <string>

namespace conform::gpu::testing {

class OpenPlugin {
 public:
  explicit OpenPlugin(const conform_plugin* entries, const char* device = "", const char* impl = "",
                      const char* profile = "torch-philox4x32")
      : table(*entries) {
    const conform_options options{sizeof options, profile, device, impl};
    opened = table.open(&options, &description, &state_, &message_);
  }
  OpenPlugin(const OpenPlugin&) = delete;
  OpenPlugin& operator=(const OpenPlugin&) = delete;
  ~OpenPlugin() {
    if (opened == CONFORM_OK) table.close(state_);
  }

  // Supplies the first and last argument of an entry.
  template <class Entry, class... Arguments>
  conform_status call(Entry conform_plugin::*entry, Arguments... arguments) {
    return (table.*entry)(state_, arguments..., &message_);
  }

  conform_status run(const conform_request& request) {
    return call(&conform_plugin::run, &request);
  }

  std::string message() const { return message_.text; }

  const conform_plugin& table;
  conform_description description{.size = sizeof(conform_description)};
  conform_status opened;

 private:
  void* state_ = nullptr;
  conform_message message_{};
};

}  // namespace conform::gpu::testing
