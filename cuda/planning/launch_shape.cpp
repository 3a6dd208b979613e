#include "planning/launch_shape.hpp"

#include <algorithm>
#include <array>
#include <string>
#include <string_view>

#include "planning/failure.hpp"

namespace conform::gpu {
namespace {

// CUDA's limits on gridDim.x and gridDim.y.
constexpr uint32_t kMaxWidth = 0x7fffffff;
constexpr uint32_t kMaxHeight = 65535;

constexpr std::array<LaunchShape, 5> kShapes{{
    // Eight chunks share the cost of loading the key and deriving its round keys.
    {"wide", kMaxThreads, 8, kMaxWidth, kMaxHeight, kMaxThreads, true},
    {"one-each", 128, 1, kMaxWidth, kMaxHeight, 128, true},
    // About as many threads as a large GPU holds at once.
    {"persistent", kMaxThreads, 1, 1024, 64, kMaxThreads, true},
    // No power of two, and so small that short outputs already go round every loop.
    {"odd", 96, 1, 7, 3, 0, true},
    {"general", kMaxThreads, 2, kMaxWidth, kMaxHeight, 0, false},
}};

}  // namespace

Grid LaunchShape::grid(uint64_t items, uint64_t rows) const {
  const uint64_t blocks = (items - 1) / (uint64_t{threads} * items_per_thread) + 1;
  return {.width = static_cast<uint32_t>(std::min<uint64_t>(blocks, max_width)),
          .height = static_cast<uint32_t>(std::min<uint64_t>(rows, max_height)),
          .threads = threads};
}

std::span<const LaunchShape> launch_shapes() { return kShapes; }

const LaunchShape& launch_shape(const char* name) {
  if (name == nullptr) return kShapes.front();
  std::string known;
  for (const LaunchShape& shape : kShapes) {
    if (std::string_view(name) == shape.name) return shape;
    known.append(known.empty() ? "" : ", ").append(shape.name);
  }
  throw Failure(CONFORM_UNSUPPORTED,
                "there is no variant '" + std::string(name) + "'; choose one of " + known);
}

}  // namespace conform::gpu
