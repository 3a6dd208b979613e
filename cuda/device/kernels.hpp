// The part of the backend that nvcc compiles.
#pragma once

#include <cuda_runtime_api.h>

#include "planning/launch.hpp"

namespace conform::gpu {

// Does not wait.
cudaError_t enqueue(const Launch& launch, cudaStream_t stream);

// Fails if the current device can run none of the embedded code.
cudaError_t probe_kernels();

}  // namespace conform::gpu
