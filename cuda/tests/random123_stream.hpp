// The profile's streams, from Random123's Philox rather than ours.
#pragma once

#include <Random123/philox.h>

#include <array>
#include <cstdint>

namespace conform::gpu::testing {

using KeyWords = std::array<uint64_t, 2>;

inline r123::Philox4x32::ctr_type reference_block(KeyWords key, uint64_t index) {
  const uint64_t n = key[1] + index;
  return r123::Philox4x32()({{uint32_t(n), uint32_t(n >> 32), 0, 0}},
                            {{uint32_t(key[0]), uint32_t(key[0] >> 32)}});
}

inline KeyWords reference_child(KeyWords key, uint64_t index) {
  const auto w = reference_block(key, index);
  return {uint64_t{w[1]} << 32 | w[0], uint64_t{w[3]} << 32 | w[2]};
}

// The raw value of element i, for a type of `bytes` bytes.
inline uint64_t reference_raw(KeyWords key, uint64_t i, size_t bytes) {
  if (bytes < 8) return reference_block(key, i / 4)[i % 4];
  const auto w = reference_block(key, i / 2);
  return uint64_t{w[i % 2 * 2]} << 32 | w[i % 2 * 2 + 1];
}

}  // namespace conform::gpu::testing
