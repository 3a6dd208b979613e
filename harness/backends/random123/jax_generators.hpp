// JAX's three generators, behind one interface: all of its samplers are made of these calls.
#pragma once

#include <cstdint>
#include <span>

#include "frontend/profile.hpp"
#include "frontend/refusal.hpp"
#include "random123/blocks.hpp"
#include "random123/widest.hpp"

namespace conform::backends::random123 {

template <class Word>
CONFORM_WIDEST void threefry_bits(uint32_t key0, uint32_t key1, uint64_t first,
                                  std::span<Word> out) {
  for (size_t at = 0; at < out.size(); ++at) {
    const Pair o = threefry({key0, key1}, {hi(first + at), lo(first + at)});
    out[at] = sizeof(Word) == 8 ? join(o[0], o[1]) : o[0] ^ o[1];
  }
}

class JaxGenerator {
 public:
  explicit JaxGenerator(Profile profile) : profile_(profile) {}

  Pair key(uint64_t seed) const {
    if (profile_ != Profile::kJaxPhilox) return {hi(seed), lo(seed)};
    const Quad o = philox({0, 0}, {hi(seed), lo(seed), 0, 0});
    return {o[0], o[1]};
  }

  Pair fold_in(Pair key, uint64_t d) const {
    if (profile_ != Profile::kJaxPhilox) return threefry(key, {hi(d), lo(d)});
    const Quad o = philox(key, {0, 0, hi(d), lo(d)});
    return {o[0], o[1]};
  }

  // Child j of n.
  Pair split(Pair key, uint64_t j, uint64_t n) const {
    if (profile_ != Profile::kJaxLegacy) return fold_in(key, j);
    return {legacy_word(key, 2 * j, 2 * n), legacy_word(key, 2 * j + 1, 2 * n)};
  }

  // Elements from `first` on, of n, each `width` bits wide. Bits above `width` are left for the
  // caller to drop.
  template <class Word>
  [[gnu::flatten]] void bits(Pair key, int width, uint64_t first, uint64_t n,
                             std::span<Word> out) const {
    constexpr bool kIsWide = sizeof(Word) == 8;
    if (profile_ == Profile::kJaxPhilox) {
      for (size_t at = 0; at < out.size(); ++at) {
        const Quad o = philox(key, {hi(first + at), lo(first + at), 0, 0});
        out[at] = kIsWide ? join(o[0], o[1]) : o[0] ^ o[1] ^ o[2] ^ o[3];
      }
    } else if (profile_ == Profile::kJaxThreefry) {
      threefry_bits(key[0], key[1], first, out);
    } else {
      for (size_t at = 0; at < out.size(); ++at) out[at] = legacy_bits(key, width, first + at, n);
    }
  }

 private:
  // Block j of a legacy draw of m words: its counters are j and j's twin in the second half.
  static Pair legacy_block(Pair key, uint64_t j, uint64_t m) {
    if (m >= UINT32_MAX) {
      throw Refusal(CONFORM_UNSUPPORTED,
                    "the legacy profile ends below 2^32 - 1 words a key; draw fewer, or batch");
    }
    const uint64_t twin = j + (m + 1) / 2;
    return threefry(key, {lo(j), twin < m ? lo(twin) : 0});
  }

  static uint32_t legacy_word(Pair key, uint64_t index, uint64_t m) {
    const uint64_t half = (m + 1) / 2;
    const bool second = index >= half;
    return legacy_block(key, second ? index - half : index, m)[second];
  }

  static uint64_t legacy_bits(Pair key, int width, uint64_t i, uint64_t n) {
    if (width == 64) {
      const Pair o = legacy_block(key, i, 2 * n);
      return join(o[0], o[1]);
    }
    return legacy_word(key, i * width / 32, (n * width + 31) / 32) >> i * width % 32;
  }

  Profile profile_;
};

}  // namespace conform::backends::random123
