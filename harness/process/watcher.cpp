#include "harness/process/watcher.hpp"

#include <poll.h>

#include <algorithm>
#include <chrono>
#include <fstream>
#include <thread>

namespace conform {
namespace {

constexpr std::chrono::microseconds kMoment{250};
constexpr std::chrono::milliseconds kBetweenLooks{5};
constexpr int kRoomyLooksNeeded = 2;

bool has_core_for_each_thread() {
  static const unsigned cores = std::thread::hardware_concurrency();
  double average = 0;
  unsigned runnable = 0;
  return cores > 1 && std::ifstream("/proc/loadavg") >> average >> average >> average >> runnable &&
         runnable <= cores;
}

}  // namespace

void Watcher::watch(int descriptor) {
  const auto now = std::chrono::steady_clock::now();
  if (now >= next_look_) {
    roomy_looks_ = has_core_for_each_thread() ? std::min(roomy_looks_ + 1, kRoomyLooksNeeded) : 0;
    next_look_ = now + kBetweenLooks;
  }
  if (roomy_looks_ < kRoomyLooksNeeded) return;
  pollfd input{descriptor, POLLIN, 0};
  while (poll(&input, 1, 0) == 0 && std::chrono::steady_clock::now() < now + kMoment) {
  }
}

}  // namespace conform
