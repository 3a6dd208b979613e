#include "frontend/dtypes.hpp"

#include <cmath>
#include <limits>

#include "catch.hpp"

namespace conform::backends {

TEST_CASE("f16 rounds as IEEE 754's binary16") {
  CHECK(F16(1).bits() == 0x3c00);
  CHECK(F16(-0.0).bits() == 0x8000);
  CHECK(F16(0.1).bits() == 0x2e66);
  CHECK(F16(1 + 0x1p-11).bits() == 0x3c00);            // a tie, down to even
  CHECK(F16(1 + 0x3p-11).bits() == 0x3c02);            // a tie, up to even
  CHECK(F16(1 + 0x1p-11 + 0x1p-40).bits() == 0x3c01);  // a tie only by way of f32
  CHECK(F16(0x1p-25).bits() == 0x0000);
  CHECK(F16(0x1.1p-25).bits() == 0x0001);
  CHECK(F16(0x1p-14 - 0x1p-25).bits() == 0x0400);
  CHECK(F16(65519).bits() == 0x7bff);
  CHECK(F16(65520).bits() == 0x7c00);
  CHECK(F16(-1e300).bits() == 0xfc00);
}

TEST_CASE("bf16 rounds as the upper half of a binary32") {
  CHECK(Bf16(-2).bits() == 0xc000);
  CHECK(Bf16(3.14159).bits() == 0x4049);
  CHECK(Bf16(1 + 0x1p-8).bits() == 0x3f80);
  CHECK(Bf16(1 + 0x3p-8).bits() == 0x3f82);
  CHECK(Bf16(0x1p-133).bits() == 0x0001);
  CHECK(Bf16(0x1.fep127).bits() == 0x7f7f);
  CHECK(Bf16(0x1.ffp127).bits() == 0x7f80);
}

TEST_CASE("16-bit floats widen exactly") {
  CHECK(round_to<F16>(0.1) == 0x1.998p-4F);
  CHECK(round_to<F16>(-0x3p-24) == -0x3p-24F);
  CHECK(round_to<Bf16>(0x5p-133) == 0x5p-133F);
  CHECK(round_to<F16>(1e5) == std::numeric_limits<float>::infinity());
  CHECK(std::isnan(round_to<Bf16>(std::numeric_limits<double>::quiet_NaN())));
}

}  // namespace conform::backends
