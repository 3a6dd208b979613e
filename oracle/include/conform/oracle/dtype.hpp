// Element types, and the exact conversions between their bit patterns and numbers.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace conform {

enum class DType { f16, bf16, f32, f64, u8, u16, u32, u64, i8, i16, i32, i64 };

using u8 = std::uint8_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;
// Holds every seed, fold value and bound, the out-of-range ones included.
__extension__ using Int = __int128;

constexpr Int pow2(int exponent) { return Int{1} << exponent; }
constexpr u32 high_word(u64 value) { return static_cast<u32>(value >> 32); }
constexpr u32 low_word(u64 value) { return static_cast<u32>(value); }
constexpr u64 join_words(u32 high, u32 low) { return u64{high} << 32 | low; }
constexpr u64 low_bits(u64 value, int count) {
  return count >= 64 ? value : value & ((u64{1} << count) - 1);
}

std::string decimal(Int value);
// Empty unless `text` is a decimal integer of magnitude below 2^127.
std::optional<Int> parse_decimal(std::string_view text);

inline constexpr std::array kFloats{DType::f16, DType::bf16, DType::f32, DType::f64};
inline constexpr std::array kIntegers{DType::u8, DType::u16, DType::u32, DType::u64,
                                      DType::i8, DType::i16, DType::i32, DType::i64};

std::string name(DType dtype);
std::optional<DType> parse_dtype(std::string_view text);

constexpr bool is_float(DType dtype) { return dtype <= DType::f64; }
constexpr bool is_signed(DType dtype) { return dtype >= DType::i8; }
inline constexpr std::array kWidths{16, 16, 32, 64, 8, 16, 32, 64, 8, 16, 32, 64};
constexpr int width(DType dtype) { return kWidths[static_cast<size_t>(dtype)]; }
constexpr size_t byte_size(DType dtype) { return static_cast<size_t>(width(dtype)) / 8; }

// Integer types.
constexpr Int min_value(DType dtype) { return is_signed(dtype) ? -pow2(width(dtype) - 1) : 0; }
constexpr Int max_value(DType dtype) { return min_value(dtype) + pow2(width(dtype)) - 1; }
constexpr Int integer_value(DType dtype, u64 bits) {
  return bits > max_value(dtype) ? bits - pow2(width(dtype)) : bits;
}

// Float types: significant bits, the hidden one included, and the smallest normal's exponent.
inline constexpr std::array kPrecisions{11, 8, 24, 53};
constexpr int precision(DType dtype) { return kPrecisions[static_cast<size_t>(dtype)]; }
constexpr int min_exponent(DType dtype) { return 2 - (1 << (width(dtype) - precision(dtype) - 1)); }

// 2^exponent, for the exponent of a normal f64.
constexpr double exp2i(int exponent) {
  return std::bit_cast<double>(static_cast<u64>(exponent + 1023) << 52);
}

// The bits of rn_T(value): one rounding, to nearest even, with subnormals kept.
[[gnu::always_inline]] inline u64 float_bits(DType dtype, double value) {
  if (dtype == DType::f64) return std::bit_cast<u64>(value);
  if (dtype == DType::f32) return std::bit_cast<u32>(static_cast<float>(value));

  const u64 bits = std::bit_cast<u64>(value);
  const u64 sign = bits >> 63 << 15;
  const int fraction = precision(dtype) - 1;
  const u64 infinity = u64{0x7fff} >> fraction << fraction;
  if (value != value) return sign | infinity | u64{1} << (fraction - 1);

  const int above_subnormal =
      static_cast<int>(low_bits(bits >> 52, 11)) - 1023 - min_exponent(dtype);
  const int dropped = std::min(52 - fraction + std::max(0, -above_subnormal), 55);
  const u64 significand = low_bits(bits, 52) | u64{1} << 52;
  const u64 odd = significand >> dropped & 1;
  const u64 rounded = (significand + (u64{1} << (dropped - 1)) - 1 + odd) >> dropped;
  // A carry out of the significand lands in the exponent, as it should.
  const u64 magnitude = (static_cast<u64>(std::max(0, above_subnormal)) << fraction) + rounded;
  return sign | std::min(magnitude, infinity);
}

// Exact: an f64 holds every value of the other types.
inline double float_value(DType dtype, u64 bits) {
  if (dtype == DType::f64) return std::bit_cast<double>(bits);
  if (dtype == DType::f32) return std::bit_cast<float>(low_word(bits));
  if (dtype == DType::bf16) return std::bit_cast<float>(low_word(bits << 16));

  const int exponent = static_cast<int>(low_bits(bits >> 10, 5));
  const u64 fraction = low_bits(bits, 10);
  const u64 sign = bits >> 15 << 63;
  if (exponent == 31) return std::bit_cast<double>(sign | u64{0x7ff} << 52 | fraction << 42);
  const int significand = static_cast<int>(fraction) + (exponent == 0 ? 0 : 1024);
  const double magnitude = significand * exp2i(std::max(exponent, 1) - 25);
  return std::bit_cast<double>(sign | std::bit_cast<u64>(magnitude));
}

// rn_T(value).
inline double round_to(DType dtype, double value) {
  return float_value(dtype, float_bits(dtype, value));
}

// Numbers a float type's values in order, so that neighbours differ by 1. Both zeros are 0.
constexpr Int float_rank(DType dtype, u64 bits) {
  const Int magnitude = low_bits(bits, width(dtype) - 1);
  return bits >> (width(dtype) - 1) != 0 ? -magnitude : magnitude;
}

// The value `steps` places above `bits` in that order.
constexpr u64 float_step(DType dtype, u64 bits, int steps) {
  const Int rank = float_rank(dtype, bits) + steps;
  return static_cast<u64>(rank < 0 ? pow2(width(dtype) - 1) - rank : rank);
}

}  // namespace conform
