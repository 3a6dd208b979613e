// BLK-1 under KEY-2, in AVX2. From a plain loop, GCC does not find the instruction that multiplies
// the low halves of 64-bit lanes, and takes three times as long.
#pragma once

#include "conform/oracle/block.hpp"

#if defined(__x86_64__)
#include <immintrin.h>

namespace conform {

// Writes the blocks of the counters from `first` on, in eights, and returns how many it made.
[[gnu::target("avx2")]] inline u64 philox_in_avx2(u64 key, u64 first, u64 count, u32* out) {
  // A word lies in the low half of a lane, whatever the high half holds.
  using Lanes = u64 __attribute__((vector_size(32)));
  struct Four {
    Lanes x0, x1, x2, x3;
  };
  u64 done = 0;
  for (; done + 8 <= count; done += 8) {
    // In this order, the blocks of a vector come out in theirs.
    const Lanes counters = Lanes{0, 2, 1, 3} + (first + done);
    std::array<Four, 2> fours{{{counters, counters >> 32}, {counters + 4, (counters + 4) >> 32}}};
    u32 k0 = low_word(key);
    u32 k1 = high_word(key);
#pragma GCC unroll 10
    for (int round = 0; round < 10; ++round, k0 += 0x9E3779B9, k1 += 0xBB67AE85) {
      for (Four& x : fours) {
        const auto p = Lanes(_mm256_mul_epu32(__m256i(x.x0), _mm256_set1_epi64x(0xD2511F53)));
        const auto q = Lanes(_mm256_mul_epu32(__m256i(x.x2), _mm256_set1_epi64x(0xCD9E8D57)));
        x = {q >> 32 ^ x.x1 ^ k0, q, p >> 32 ^ x.x3 ^ k1, p};
      }
    }
    for (const Four& x : fours) {
      const auto front = __m256i((x.x0 & UINT32_MAX) | x.x1 << 32);
      const auto back = __m256i((x.x2 & UINT32_MAX) | x.x3 << 32);
      _mm256_storeu_si256(reinterpret_cast<__m256i*>(out), _mm256_unpacklo_epi64(front, back));
      _mm256_storeu_si256(reinterpret_cast<__m256i*>(out + 8), _mm256_unpackhi_epi64(front, back));
      out += 16;
    }
  }
  return done;
}

}  // namespace conform
#endif
