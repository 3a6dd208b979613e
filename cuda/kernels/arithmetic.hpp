// Single operations that give the same bits on a GPU and on the host. Each floating-point one
// rounds once, to nearest-even, and no compiler may fuse it with a neighbour.
//
// Everything under kernels/ is C++17 and is compiled twice: by nvcc, and for the emulator.
#pragma once

#include <cmath>
#include <cstdint>
#include <cstring>

#ifdef __CUDACC__
#define CONFORM_PORTABLE __host__ __device__ __forceinline__
#else
#define CONFORM_PORTABLE inline
#endif

#ifdef __CUDA_ARCH__
#define CONFORM_DEVICE_ELSE_HOST(on_device, on_host) on_device
#define CONFORM_UNROLL _Pragma("unroll")
#define CONFORM_KEEP_ROLLED _Pragma("unroll 1")
#else
#define CONFORM_DEVICE_ELSE_HOST(on_device, on_host) on_host
#define CONFORM_UNROLL
#define CONFORM_KEEP_ROLLED
#endif

namespace conform::gpu {

template <class To, class From>
CONFORM_PORTABLE To same_bits(From from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  memcpy(&to, &from, sizeof to);
  return to;
}

CONFORM_PORTABLE uint32_t low_half(uint64_t x) { return static_cast<uint32_t>(x); }
CONFORM_PORTABLE uint32_t high_half(uint64_t x) { return static_cast<uint32_t>(x >> 32); }
CONFORM_PORTABLE uint64_t join(uint32_t high, uint32_t low) { return uint64_t{high} << 32 | low; }

CONFORM_PORTABLE uint32_t high_product(uint32_t a, uint32_t b) {
  return CONFORM_DEVICE_ELSE_HOST(__umulhi(a, b), high_half(uint64_t{a} * b));
}
CONFORM_PORTABLE uint64_t high_product(uint64_t a, uint64_t b) {
  return CONFORM_DEVICE_ELSE_HOST(__umul64hi(a, b),
                                  static_cast<uint64_t>(__uint128_t{a} * b >> 64));
}

CONFORM_PORTABLE float sum(float a, float b) {
  return CONFORM_DEVICE_ELSE_HOST(__fadd_rn(a, b), a + b);
}
CONFORM_PORTABLE double sum(double a, double b) {
  return CONFORM_DEVICE_ELSE_HOST(__dadd_rn(a, b), a + b);
}

CONFORM_PORTABLE float product(float a, float b) {
  return CONFORM_DEVICE_ELSE_HOST(__fmul_rn(a, b), (a * b));
}
CONFORM_PORTABLE double product(double a, double b) {
  return CONFORM_DEVICE_ELSE_HOST(__dmul_rn(a, b), (a * b));
}

// a * b + c.
CONFORM_PORTABLE float fused(float a, float b, float c) {
  return CONFORM_DEVICE_ELSE_HOST(__fmaf_rn(a, b, c), std::fma(a, b, c));
}
CONFORM_PORTABLE double fused(double a, double b, double c) {
  return CONFORM_DEVICE_ELSE_HOST(__fma_rn(a, b, c), std::fma(a, b, c));
}

CONFORM_PORTABLE double quotient(double a, double b) {
  return CONFORM_DEVICE_ELSE_HOST(__ddiv_rn(a, b), a / b);
}

CONFORM_PORTABLE float square_root(float x) {
  return CONFORM_DEVICE_ELSE_HOST(__fsqrt_rn(x), std::sqrt(x));
}
CONFORM_PORTABLE double square_root(double x) {
  return CONFORM_DEVICE_ELSE_HOST(__dsqrt_rn(x), std::sqrt(x));
}

}  // namespace conform::gpu
