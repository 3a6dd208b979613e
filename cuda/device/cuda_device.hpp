#pragma once

#include <memory>

#include "plugin/device.hpp"

namespace conform::gpu {

// A Device on a GPU. Its copies, kernels and graphs all go to one non-blocking stream.
std::unique_ptr<Device> open_cuda_device(int ordinal);

}  // namespace conform::gpu
