// The one kernel template: a thread finds its place in the grid and runs its body.
#pragma once

#include <cuda_runtime.h>

#include "planning/launch.hpp"

namespace conform::gpu {

// __grid_constant__ lets a body index its axes in parameter space, with no copy to local memory.
template <class Kernel>
__global__ void __launch_bounds__(kMaxThreads) run_thread(const __grid_constant__ Kernel kernel) {
  kernel(thread_at(blockIdx.x, blockIdx.y, threadIdx.x, gridDim.x, gridDim.y, blockDim.x));
}

// The runtime copies the argument before it returns, under stream capture too.
template <class Kernel>
cudaError_t enqueue_kernel(Kernel kernel, Grid grid, cudaStream_t stream) {
  static_assert(std::is_trivially_copyable_v<Kernel> && sizeof(Kernel) <= 4096,
                "a kernel's parameters are copied as bytes, at most 4 KiB of them");
  void* arguments[] = {&kernel};
  return cudaLaunchKernel(run_thread<Kernel>, dim3(grid.width, grid.height), dim3(grid.threads),
                          arguments, 0, stream);
}

}  // namespace conform::gpu
