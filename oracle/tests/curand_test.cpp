// cuRAND's own Philox, compiled for the host, as one more outside witness.
#include <vector_functions.h>

#define QUALIFIERS static inline
#include <curand_philox4x32_x.h>

#include <random>

#include "catch.hpp"
#include "conform/oracle/block.hpp"

TEST_CASE("BLK-1: Philox agrees with cuRAND's header") {
  std::mt19937 random(2);
  const auto word = [&] { return static_cast<conform::u32>(random()); };
  for (int trial = 0; trial < 2000; ++trial) {
    const uint2 key{word(), word()};
    const uint4 counter{word(), word(), word(), word()};
    const uint4 theirs = curand_Philox4x32_10(counter, key);
    REQUIRE(conform::kPhilox({key.x, key.y}, {counter.x, counter.y, counter.z, counter.w}) ==
            conform::Words{theirs.x, theirs.y, theirs.z, theirs.w});
  }
}
