// The CUDA backend's speed targets, as ratios to other code on the same GPU.
#pragma once

#include <map>
#include <ostream>
#include <string>

namespace conform::gpu {

// Bytes written a second, by benchmark name. One that did not run is absent.
using Rates = std::map<std::string, double>;

// Prints a line for each target: met, MISSED or skipped. Gives false if any was missed.
bool report_speed_targets(const Rates& rates, std::ostream& out);

}  // namespace conform::gpu
