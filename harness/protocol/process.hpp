// A child in a process group of its own, which does not outlive this object, nor this program.
#pragma once

#include <sys/types.h>

#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "harness/protocol/descriptor.hpp"

namespace conform {

struct Launch {
  std::vector<std::string> command;
  std::map<std::string, std::string> environment;  // added to this program's own
  std::string directory;                           // empty for the current one
};

struct CannotStart : std::runtime_error {
  using std::runtime_error::runtime_error;
};

class Process {
 public:
  // Throws CannotStart.
  explicit Process(const Launch& launch);
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;
  ~Process();

  // Our ends of its three streams, all non-blocking.
  Descriptor input;
  Descriptor output;
  Descriptor log;

  struct End {
    bool clean = false;
    std::string text;  // "exited with status 3", "was killed by signal 11 (SIGSEGV)"
  };
  // Empty while it runs.
  [[nodiscard]] std::optional<End> end() const;

 private:
  pid_t pid_ = 0;
  // The group's watchdog kills it when this closes, even if we are killed first.
  Descriptor lifeline_;
};

// Replaces this program, in the launch's environment and directory. Throws CannotStart.
[[noreturn]] void become(const Launch& launch);

}  // namespace conform
