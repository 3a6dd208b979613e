#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <span>

#include "frontend/layout.hpp"

namespace conform::backends::random123 {

// A row is made in stretches of this many elements, so that a processor can overlap their blocks.
inline constexpr size_t kStretch = 256;

// `element` is a copy, so the compiler knows that no store changes what it has captured.
template <class Value, class Element>
std::byte* put_dense(std::span<const Value> values, Element element, std::byte* dense) {
  for (const Value& value : values) {
    const auto made = element(value);
    std::memcpy(dense, &made, sizeof made);
    dense += sizeof made;
  }
  return dense;
}

// For each stretch of each row, calls `draw(key, first, values)` and writes `element(value)` for
// each. `first` is a multiple of kStretch, and `values` has room after it to finish a block.
template <class Value, class Draw, class Element>
void fill(const Layout& layout, const Draw& draw, const Element& element) {
  Walk keys(layout.keys, 0);
  Walk out(layout.out, 0);
  std::byte* dense = layout.out.is_dense(layout.element_bytes) ? layout.out.origin() : nullptr;
  std::array<Value, kStretch> room;
  for (uint64_t row = 0; row < layout.rows; ++row) {
    const Key key = layout.key_at(keys.next());
    for (uint64_t first = 0; first < layout.length; first += kStretch) {
      const std::span values(room.data(), std::min<uint64_t>(kStretch, layout.length - first));
      draw(key, first, values);
      if (dense == nullptr) {
        for (const Value& value : values) out.put(element(value));
        continue;
      }
      dense = put_dense(std::span<const Value>(values), element, dense);
    }
  }
}

// Where each element is made by itself, as `make(key, i)`.
template <class Make>
void fill_singly(const Layout& layout, const Make& make) {
  using Value = decltype(make(Key{}, 0));
  fill<Value>(
      layout,
      [&](Key key, uint64_t first, std::span<Value> values) {
        for (Value& value : values) value = make(key, first++);
      },
      [](const Value& value) { return value; });
}

}  // namespace conform::backends::random123
