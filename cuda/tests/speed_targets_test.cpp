#include "tools/speed_targets.hpp"

#include <sstream>

#include "catch.hpp"

namespace conform::gpu::testing {

TEST_CASE("a speed target is met, missed, or visibly skipped") {
  std::ostringstream out;
  CHECK(report_speed_targets({{"conform/uniform", 90}, {"cuda/memset", 100}}, out));
  CHECK_THAT(out.str(), containing("against cuda/memset: 0.900, target 0.850, met"));
  CHECK_THAT(out.str(), containing("skipped, curand/uniform did not run"));

  CHECK_FALSE(report_speed_targets({{"conform/bits", 99}, {"curand/bits", 100}}, out));
  CHECK_THAT(out.str(), containing("against curand/bits: 0.990, target 1.000, MISSED"));
}

}  // namespace conform::gpu::testing
