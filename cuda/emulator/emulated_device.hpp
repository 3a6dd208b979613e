#pragma once

#include <memory>

#include "plugin/device.hpp"

namespace conform::gpu {

// A Device in host memory. Only ordinal 0 exists.
std::unique_ptr<Device> open_emulated_device(int ordinal);

}  // namespace conform::gpu
