// The block functions (BLK-1, BLK-2).
#pragma once

#include <array>
#include <string>

#include "conform/oracle/dtype.hpp"

namespace conform {

using BlockKey = std::array<u32, 2>;
// A counter or an output. Threefry2x32 uses the first two words and leaves the others 0.
using Words = std::array<u32, 4>;

// Each returns the state after `rounds` rounds, which may be up to 24.
Words philox4x32(BlockKey key, Words counter, int rounds);
Words threefry2x32(BlockKey key, Words counter, int rounds);

struct BlockFunction {
  std::string_view name;
  int words = 0;
  int rounds = 0;
  Words (*function)(BlockKey key, Words counter, int rounds) = nullptr;

  Words operator()(BlockKey key, Words counter) const { return function(key, counter, rounds); }
};

inline constexpr BlockFunction kPhilox{"philox4x32", 4, 10, philox4x32};
inline constexpr BlockFunction kThreefry{"threefry2x32", 2, 20, threefry2x32};

}  // namespace conform
