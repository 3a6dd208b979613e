#include "device/kernel.cuh"
#include "device/kernels.hpp"

namespace conform::gpu {

cudaError_t enqueue(const Launch& launch, cudaStream_t stream) {
  return std::visit([&](const auto& kernel) { return enqueue_kernel(kernel, launch.grid, stream); },
                    launch.body);
}

cudaError_t probe_kernels() {
  cudaFuncAttributes attributes;
  return cudaFuncGetAttributes(&attributes, run_thread<WriteKey>);
}

}  // namespace conform::gpu
