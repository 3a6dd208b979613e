#include "device/kernel.cuh"
#include "tools/sweep_kernels.hpp"

namespace conform::gpu {

cudaError_t enqueue(const Sweep<FastDirectionError>& sweep, Grid grid, cudaStream_t stream) {
  return enqueue_kernel(sweep, grid, stream);
}

cudaError_t enqueue(const Sweep<FastRadiusShare>& sweep, Grid grid, cudaStream_t stream) {
  return enqueue_kernel(sweep, grid, stream);
}

}  // namespace conform::gpu
