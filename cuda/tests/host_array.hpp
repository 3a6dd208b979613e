// Arrays and requests in host memory, which the emulator takes as they are.
#pragma once

#include <conform/plugin.h>

#include <cstdint>
#include <utility>
#include <vector>

namespace conform::gpu::testing {

using Sizes = std::vector<int64_t>;

constexpr uint64_t kUnwritten = 0xa5a5a5a5a5a5a5a5;

// A view at `offset` into a pre-filled, 16-byte aligned buffer. No strides means dense.
template <class Element>
struct HostArray {
  HostArray(conform_dtype type, Sizes extents, Sizes steps = {}, int64_t start = 0)
      : dtype(type), shape(std::move(extents)), strides(std::move(steps)), offset(start) {
    if (strides.empty()) {
      strides.assign(shape.size(), 1);
      for (size_t axis = shape.size(); axis-- > 1;) strides[axis - 1] = strides[axis] * shape[axis];
    }
    buffer.assign((size() == 0 ? 0 : place(size() - 1)) + 17, static_cast<Element>(kUnwritten));
  }

  int64_t size() const {
    int64_t count = 1;
    for (const int64_t extent : shape) count *= extent;
    return count;
  }

  // Where the element with this row-major index lies in the buffer.
  int64_t place(int64_t index) const {
    int64_t at = offset;
    for (size_t axis = shape.size(); axis-- > 0; index /= shape[axis]) {
      at += index % shape[axis] * strides[axis];
    }
    return at;
  }

  Element& operator[](int64_t index) { return buffer[place(index)]; }

  conform_array view() {
    return {buffer.data() + offset, dtype, static_cast<int32_t>(shape.size()), shape.data(),
            strides.data()};
  }

  conform_dtype dtype;
  Sizes shape, strides;
  int64_t offset;
  std::vector<Element> buffer;
};

using Keys = HostArray<uint64_t>;

inline Keys single_key(uint64_t seed, uint64_t offset) {
  Keys key(CONFORM_U64, {2});
  key[0] = seed;
  key[1] = offset;
  return key;
}

// Unit uniforms and standard normals, unless the caller changes them.
inline conform_request request_for(conform_op op, conform_array key, conform_array out) {
  return {.size = sizeof(conform_request),
          .op = op,
          .dtype = out.dtype,
          .key = key,
          .out = out,
          .high = 1,
          .std = 1};
}

}  // namespace conform::gpu::testing
