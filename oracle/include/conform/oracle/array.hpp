// A dense row-major array of bit patterns.
#pragma once

#include <cstring>
#include <span>
#include <string>
#include <vector>

#include "conform/oracle/dtype.hpp"

namespace conform {

static_assert(std::endian::native == std::endian::little,
              "arrays are kept in the protocol's byte order");

using Shape = std::vector<u64>;

// The product of the dimensions; 2^64 - 1 where that would overflow.
u64 element_count(std::span<const u64> shape);
Shape concat(Shape front, const Shape& back);
// As in case ids: "3x1x5", and "scalar" for no dimensions.
std::string shape_text(const Shape& shape);

// Row-major positions [first, first + count).
struct Range {
  u64 first = 0;
  u64 count = 0;

  [[nodiscard]] u64 end() const { return first + count; }
  bool operator==(const Range&) const = default;
};

struct Array {
  DType dtype = DType::u8;
  Shape shape{0};
  std::vector<u8> bytes;

  Array() = default;
  // Filled with zeros.
  Array(DType type, Shape dimensions);
  Array(DType type, Shape dimensions, std::span<const u64> elements);

  [[nodiscard]] u64 size() const { return bytes.size() >> std::countr_zero(byte_size(dtype)); }

  u64 operator[](u64 index) const {
    switch (width(dtype)) {
      case 8:
        return bytes[index];
      case 16:
        return load<std::uint16_t>(index);
      case 32:
        return load<u32>(index);
      default:
        return load<u64>(index);
    }
  }

  // Keeps the low bits of `bits`.
  void set(u64 index, u64 bits);

  // Flat copies.
  [[nodiscard]] Array slice(Range range) const;
  [[nodiscard]] std::vector<u64> elements() const;

  // Adds `more` at the end, which leaves the array flat.
  void append(const Array& more);

  bool operator==(const Array&) const = default;

 private:
  template <class Word>
  [[nodiscard]] Word load(u64 index) const {
    Word word;
    std::memcpy(&word, bytes.data() + index * sizeof(Word), sizeof(Word));
    return word;
  }
};

}  // namespace conform
