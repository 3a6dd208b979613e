// The backend's variants. None depends on the device, so the emulator runs a GPU's very grids.
#pragma once

#include <cstdint>
#include <span>

#include "planning/launch.hpp"

namespace conform::gpu {

struct LaunchShape {
  const char* name;
  uint32_t threads;
  uint32_t items_per_thread;  // more, where max_width binds
  uint32_t max_width, max_height;
  uint64_t min_bulk_chunks;  // a batch with shorter rows goes to the general kernel
  bool allows_bulk;

  // Neither `items` nor `rows` is 0.
  Grid grid(uint64_t items, uint64_t rows = 1) const;
};

// The default comes first.
std::span<const LaunchShape> launch_shapes();

// Null gives the default. Throws a Failure for an unknown name.
const LaunchShape& launch_shape(const char* name);

}  // namespace conform::gpu
