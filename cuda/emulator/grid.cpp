#include "emulator/grid.hpp"

#include <string>

#include "planning/failure.hpp"

namespace conform::gpu {
namespace {

bool is_launchable(Grid grid) {
  return grid.width >= 1 && grid.width <= INT32_MAX && grid.height >= 1 &&
         grid.height <= UINT16_MAX && grid.threads >= 1 && grid.threads <= kMaxThreads;
}

// Last thread first: a thread that writes past its share then spoils a finished neighbour's
// values. In ascending order the neighbour would repair them.
template <class Kernel>
[[gnu::flatten]] void run_threads(const Kernel& kernel, Grid grid) {
  for (uint32_t y = grid.height; y-- > 0;) {
    for (uint32_t x = grid.width; x-- > 0;) {
      for (uint32_t thread = grid.threads; thread-- > 0;) {
        kernel(thread_at(x, y, thread, grid.width, grid.height, grid.threads));
      }
    }
  }
}

}  // namespace

void emulate(const Launch& launch) {
  const Grid grid = launch.grid;
  if (!is_launchable(grid)) {
    throw Failure(CONFORM_ERROR, "CUDA would reject a grid of " + std::to_string(grid.width) +
                                     " by " + std::to_string(grid.height) + " blocks of " +
                                     std::to_string(grid.threads) + " threads");
  }
  std::visit([&](const auto& kernel) { run_threads(kernel, grid); }, launch.body);
}

}  // namespace conform::gpu
