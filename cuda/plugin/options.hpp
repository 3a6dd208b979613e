// The texts of --impl and --device. Each parser throws a Failure for one that it does not know.
#pragma once

#include <string_view>

#include "planning/plan.hpp"

namespace conform::gpu {

// "", "strict" or "fast".
Accuracy parse_accuracy(std::string_view impl);

// "" and "cuda" are device 0; "N" and "cuda:N" are device N.
int parse_device_ordinal(std::string_view device);

}  // namespace conform::gpu
