#pragma once

#include <vector>

#include "conform/oracle/array.hpp"

namespace conform {

// Every byte of a buffer, before an operation writes to it.
inline constexpr u8 kFillByte = 0xa5;
// The bits of an element that was never written, in their low part.
inline constexpr u64 kFillWord = kFillByte * 0x0101010101010101ULL;

// Elements of a buffer after its view, where an overrun would land.
inline constexpr u64 kViewMargin = 19;

// An array inside a larger buffer; all in elements.
struct View {
  u64 size = 0;
  u64 offset = 0;
  std::vector<u64> strides;
  // Its buffer is too large to be filled or sent, so its own elements, in order, stand for that.
  bool is_far = false;

  static View contiguous(const Shape& shape);
  [[nodiscard]] bool fits(const Shape& shape) const;
  // How many elements stand for its buffer.
  [[nodiscard]] u64 sent_size(const Shape& shape) const {
    return is_far ? element_count(shape) : size;
  }
  // Where the element at this row-major position is.
  [[nodiscard]] u64 place_of(u64 position, const Shape& shape) const;
  // A pre-filled buffer with `array` written through this view.
  [[nodiscard]] Array scatter(const Array& array) const;
  [[nodiscard]] Array gather(const Array& buffer, const Shape& shape) const;
};

}  // namespace conform
