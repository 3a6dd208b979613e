// From a request to the launch that answers it. Planning never touches device memory.
#pragma once

#include <conform/plugin.h>

#include <optional>

#include "planning/launch.hpp"

namespace conform::gpu {

enum class Accuracy { strict, fast };

// Gives nothing for an empty output, since CUDA rejects an empty grid. Throws a Failure for a
// request that is invalid or unsupported, empty or not.
std::optional<Launch> plan(const conform_request& request, Accuracy accuracy);

}  // namespace conform::gpu
