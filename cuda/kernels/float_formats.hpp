// The four floating-point output types. `encode` rounds a value of the working type to
// nearest-even, keeps subnormals, and gives its bit pattern; `decode` is exact.
#pragma once

#include "kernels/arithmetic.hpp"

#ifdef __CUDACC__
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#endif

namespace conform::gpu {

struct F16 {
  using Working = float;
  using Element = uint16_t;
  static constexpr int precision = 11;

  static CONFORM_PORTABLE Element encode(float x) {
    return CONFORM_DEVICE_ELSE_HOST(__half_as_ushort(__float2half_rn(x)), encode_on_host(x));
  }

  static float decode(Element bits) {
    const int exponent = bits >> 10 & 0x1f;
    const int fraction = bits & 0x3ff;
    float size = std::ldexp(static_cast<float>(0x400 + fraction), exponent - 25);
    if (exponent == 0) size = std::ldexp(static_cast<float>(fraction), -24);
    if (exponent == 0x1f) size = fraction == 0 ? INFINITY : NAN;
    return (bits & 0x8000) != 0 ? -size : size;
  }

 private:
  static Element encode_on_host(float x) {
    if (std::isnan(x)) return 0x7fff;
    const uint32_t sign = same_bits<uint32_t>(x) >> 16 & 0x8000;
    const float size = std::fabs(x);
    if (size >= 65520.0F) return sign | 0x7c00;
    // Just above 0.5, f32 has the spacing of f16's subnormals, so the addition does the rounding.
    if (size < 0x1p-14F) return sign | (same_bits<uint32_t>(size + 0.5F) & 0x7ff);
    const uint32_t rebiased = same_bits<uint32_t>(size) - ((127 - 15) << 23);
    return sign | (rebiased + 0xfff + (rebiased >> 13 & 1)) >> 13;
  }
};

struct BF16 {
  using Working = float;
  using Element = uint16_t;
  static constexpr int precision = 8;

  static CONFORM_PORTABLE Element encode(float x) {
    return CONFORM_DEVICE_ELSE_HOST(__bfloat16_as_ushort(__float2bfloat16_rn(x)),
                                    encode_on_host(x));
  }

  static float decode(Element bits) { return same_bits<float>(uint32_t{bits} << 16); }

 private:
  static Element encode_on_host(float x) {
    if (std::isnan(x)) return 0x7fff;
    const auto bits = same_bits<uint32_t>(x);
    return (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
  }
};

struct F32 {
  using Working = float;
  using Element = uint32_t;
  static constexpr int precision = 24;

  static CONFORM_PORTABLE Element encode(float x) { return same_bits<Element>(x); }
  static float decode(Element bits) { return same_bits<float>(bits); }
};

struct F64 {
  using Working = double;
  using Element = uint64_t;
  static constexpr int precision = 53;

  static CONFORM_PORTABLE Element encode(double x) { return same_bits<Element>(x); }
  static double decode(Element bits) { return same_bits<double>(bits); }
};

}  // namespace conform::gpu
