#pragma once

#include <cuda_runtime_api.h>

#include "planning/launch.hpp"
#include "tools/sweep.hpp"

namespace conform::gpu {

using FastDirectionError = DirectionError<FastMath>;
using FastRadiusShare = RadiusShare<FastMath, FastBound>;

cudaError_t enqueue(const Sweep<FastDirectionError>& sweep, Grid grid, cudaStream_t stream);
cudaError_t enqueue(const Sweep<FastRadiusShare>& sweep, Grid grid, cudaStream_t stream);

}  // namespace conform::gpu
