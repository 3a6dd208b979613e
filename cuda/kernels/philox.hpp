// Philox4x32-10, and how a key of the profile torch-philox4x32 feeds it.
#pragma once

#include "kernels/arithmetic.hpp"

namespace conform::gpu {

// Named members, because an array indexed at run time would leave a GPU's registers.
struct Words {
  uint32_t w0, w1, w2, w3;
};

struct Key {
  uint64_t seed;
  uint64_t offset;  // in blocks
};

CONFORM_PORTABLE Words philox(uint32_t k0, uint32_t k1, Words x) {
  constexpr uint32_t m0 = 0xD2511F53;
  constexpr uint32_t m1 = 0xCD9E8D57;
  CONFORM_UNROLL
  for (int round = 0; round < 10; ++round) {
    x = {high_product(m1, x.w2) ^ x.w1 ^ k0, m1 * x.w2, high_product(m0, x.w0) ^ x.w3 ^ k1,
         m0 * x.w0};
    k0 += 0x9E3779B9;
    k1 += 0xBB67AE85;
  }
  return x;
}

// The counter wraps at 2^64 and never carries into its third word.
CONFORM_PORTABLE Words block_of(Key key, uint64_t index) {
  const uint64_t counter = key.offset + index;
  return philox(low_half(key.seed), high_half(key.seed),
                {low_half(counter), high_half(counter), 0, 0});
}

}  // namespace conform::gpu
