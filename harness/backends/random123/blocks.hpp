// Random123's block functions, and the words that go in and come out.
#pragma once

#include <Random123/philox.h>
#include <Random123/threefry.h>

#include <array>
#include <cstdint>

namespace conform::backends::random123 {

using Pair = std::array<uint32_t, 2>;
using Quad = std::array<uint32_t, 4>;

constexpr uint32_t hi(uint64_t value) { return static_cast<uint32_t>(value >> 32); }
constexpr uint32_t lo(uint64_t value) { return static_cast<uint32_t>(value); }
constexpr uint64_t join(uint32_t high, uint32_t low) { return uint64_t{high} << 32 | low; }

inline Quad philox(Pair key, Quad x) {
  const auto out = r123::Philox4x32_R<10>()({{x[0], x[1], x[2], x[3]}}, {{key[0], key[1]}});
  return {out[0], out[1], out[2], out[3]};
}

inline Pair threefry(Pair key, Pair x) {
  const auto out = r123::Threefry2x32_R<20>()({{x[0], x[1]}}, {{key[0], key[1]}});
  return {out[0], out[1]};
}

}  // namespace conform::backends::random123
