// Lines and bytes to and from one backend process, against a deadline. Whatever the process does,
// each member returns or throws BackendLost or Interrupted, soon and in bounded memory.
#pragma once

#include <chrono>

#include "conformance/backend/backend.hpp"
#include "harness/process/process.hpp"
#include "harness/process/watcher.hpp"

namespace conform {

class Worker {
 public:
  explicit Worker(const Launch& launch) : process_(launch) {}

  // Sends a request and returns its reply's line. The deadline covers read_raw too, and stands
  // still during `meanwhile`, which is called between the two if it is set.
  std::string exchange(std::string_view request, double seconds, size_t longest_line,
                       const std::function<void()>& meanwhile);
  std::vector<u8> read_raw(size_t count);
  // Throws if more has come than the reply.
  void require_silence();

  // Closes its input and gives it so long to exit.
  Ending finish(double seconds);

  [[noreturn]] void lose(BackendLost::Kind kind, const std::string& cause);

 private:
  using Clock = std::chrono::steady_clock;

  // Waits until `descriptor` is ready, and keeps the log drained meanwhile.
  void await(const Descriptor& descriptor, short events, const char* activity);
  size_t read_some(void* target, size_t most, const char* activity);
  void drain_log();
  std::optional<Process::End> await_end(std::chrono::duration<double> patience);
  [[noreturn]] void lose_to_exit(const char* activity, const char* if_alive);

  Process process_;
  Watcher watcher_;
  std::string received_;
  std::string log_;
  double allowed_seconds_ = 0;
  Clock::time_point deadline_;
};

}  // namespace conform
