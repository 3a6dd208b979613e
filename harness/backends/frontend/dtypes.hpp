// The element types of the ABI, with the two 16-bit float formats that C++20 lacks.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "conform/plugin.h"

namespace conform::backends {

template <int kMantissaBits>
class Float16 {
 public:
  // One rounding, to nearest even, with subnormals kept.
  explicit Float16(double value) {
    const auto wide = std::bit_cast<uint64_t>(value);
    const int exponent = std::max(static_cast<int>(wide >> 52 & 0x7ff) - 1023, kMinExponent);
    const double magnitude = std::bit_cast<double>(wide << 1 >> 1);
    if (exponent > kBias) {
      bits_ = std::isnan(value) ? kQuietNan : kInfinity;
    } else {
      // The sum's last place is this format's at `exponent`, so the adder does the rounding. A
      // significand that rounds up to the next power of two carries into the exponent field.
      const double sum = magnitude + power_of_two(exponent - kMantissaBits + 52);
      const auto significand = static_cast<uint16_t>(std::bit_cast<uint64_t>(sum));
      bits_ = ((exponent - kMinExponent) << kMantissaBits) + significand;
    }
    bits_ |= wide >> 63 << 15;
  }

  explicit operator float() const {
    const int magnitude = bits_ & 0x7fff;
    const int field = std::max(magnitude >> kMantissaBits, 1);
    const int significand = magnitude - ((field - 1) << kMantissaBits);
    const float value =
        magnitude > kInfinity ? std::numeric_limits<float>::quiet_NaN()
        : magnitude == kInfinity
            ? std::numeric_limits<float>::infinity()
            : static_cast<float>(significand * power_of_two(field - kBias - kMantissaBits));
    return bits_ >> 15 ? -value : value;
  }

  uint16_t bits() const { return bits_; }

 private:
  static constexpr int kBias = (1 << (14 - kMantissaBits)) - 1;
  static constexpr int kMinExponent = 1 - kBias;
  static constexpr uint16_t kInfinity = (2 * kBias + 1) << kMantissaBits;
  static constexpr uint16_t kQuietNan = kInfinity | 1 << (kMantissaBits - 1);

  static double power_of_two(int exponent) {
    return std::bit_cast<double>(static_cast<uint64_t>(exponent + 1023) << 52);
  }

  uint16_t bits_;
};

using F16 = Float16<10>;
using Bf16 = Float16<7>;

// Significant bits, the implicit one included.
template <class T>
inline constexpr int kPrecision = std::numeric_limits<T>::digits;
template <int kMantissaBits>
inline constexpr int kPrecision<Float16<kMantissaBits>> = kMantissaBits + 1;

// The type in which a float type's arithmetic is done.
template <class T>
using Working = std::conditional_t<sizeof(T) == 8, double, float>;

// The nearest value of T, in its working type.
template <class T>
Working<T> round_to(double value) {
  return static_cast<Working<T>>(static_cast<T>(value));
}

constexpr size_t bytes_of(conform_dtype dtype) {
  if (dtype >= CONFORM_U8) return size_t{1} << (dtype - CONFORM_U8) % 4;
  return dtype == CONFORM_F64 ? 8 : dtype == CONFORM_F32 ? 4 : 2;
}

// Calls `visit.operator()<T>()` with the type of a float dtype.
template <class Visitor>
auto with_float_type(conform_dtype dtype, const Visitor& visit) {
  if (dtype == CONFORM_F16) return visit.template operator()<F16>();
  if (dtype == CONFORM_BF16) return visit.template operator()<Bf16>();
  if (dtype == CONFORM_F32) return visit.template operator()<float>();
  return visit.template operator()<double>();
}

// The same with the unsigned type as wide as `dtype`. In two's complement, it also serves signed.
template <class Visitor>
auto with_unsigned_type(conform_dtype dtype, const Visitor& visit) {
  if (bytes_of(dtype) == 1) return visit.template operator()<uint8_t>();
  if (bytes_of(dtype) == 2) return visit.template operator()<uint16_t>();
  if (bytes_of(dtype) == 4) return visit.template operator()<uint32_t>();
  return visit.template operator()<uint64_t>();
}

}  // namespace conform::backends
