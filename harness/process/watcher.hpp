// Waking a core that has gone idle can take longer than a small request does, above all in a
// virtual machine. So each end of a pipe watches it for a moment before it sleeps.
#pragma once

#include <chrono>

namespace conform {

class Watcher {
 public:
  // Returns when there is input, or the moment is over; and at once if others need the core.
  void watch(int descriptor);

 private:
  std::chrono::steady_clock::time_point next_look_;
  // How many of the latest looks at the machine, in a row, found a core for each thread.
  int roomy_looks_ = 0;
};

}  // namespace conform
