#pragma once

#include <cstdint>

#include "frontend/layout.hpp"

namespace conform::backends::random123 {

// For each row, calls `stream_of(key)` once and then writes `stream(i)` for i = 0, 1, 2, ...
template <class StreamOf>
void fill(const Layout& layout, const StreamOf& stream_of) {
  Walk keys(layout.keys, 0);
  Walk out(layout.out, 0);
  for (uint64_t row = 0; row < layout.rows; ++row) {
    auto stream = stream_of(layout.key_at(keys.next()));
    for (uint64_t i = 0; i < layout.length; ++i) out.put(stream(i));
  }
}

}  // namespace conform::backends::random123
