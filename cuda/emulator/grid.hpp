// Runs a launch on the host, one thread after another.
#pragma once

#include "planning/launch.hpp"

namespace conform::gpu {

// Throws a Failure for a grid that CUDA would reject.
void emulate(const Launch& launch);

}  // namespace conform::gpu
