#include "conform/oracle/dtype.hpp"

#include <cmath>

#include "catch.hpp"

namespace conform {

TEST_CASE("16-bit floats have the values that their formats define") {
  CHECK(float_value(DType::f16, 0x3c00) == 1);
  CHECK(float_value(DType::f16, 0x7bff) == 65504);
  CHECK(float_value(DType::f16, 0x0001) == 0x1p-24);
  CHECK(float_value(DType::f16, 0xc500) == -5);
  CHECK(std::isinf(float_value(DType::f16, 0x7c00)));
  CHECK(std::isnan(float_value(DType::f16, 0x7e00)));
  CHECK(float_value(DType::bf16, 0x4049) == 3.140625);
  CHECK(float_bits(DType::f16, 65520) == 0x7c00);
  CHECK(float_bits(DType::f16, -1e300) == 0xfc00);
  CHECK(float_bits(DType::bf16, -1e-300) == 0x8000);
}

TEST_CASE("rounding to 16 bits is to nearest, ties to even, for every pair of neighbours") {
  for (const DType dtype : {DType::f16, DType::bf16}) {
    u64 wrong = 0;
    for (u64 bits = 0; std::isfinite(float_value(dtype, bits + 1)); ++bits) {
      const double value = float_value(dtype, bits);
      const double tie = (value + float_value(dtype, bits + 1)) / 2;
      const bool right = float_bits(dtype, value) == bits &&
                         float_bits(dtype, -value) == (bits | 0x8000) &&
                         float_bits(dtype, tie) == bits + bits % 2 &&
                         float_bits(dtype, std::nextafter(tie, 0)) == bits &&
                         float_bits(dtype, std::nextafter(tie, INFINITY)) == bits + 1;
      if (!right) ++wrong;
    }
    CHECK(wrong == 0);
  }
}

TEST_CASE("steps pass through zero") {
  CHECK(float_step(DType::f32, 0x00000001, -2) == 0x80000001);
  CHECK(float_step(DType::f16, 0x8000, 1) == 0x0001);
}

TEST_CASE("decimal text holds every integer below 2^127, and no other") {
  const std::string largest = "170141183460469231731687303715884105727";
  CHECK(decimal(*parse_decimal(largest)) == largest);
  CHECK(decimal(-pow2(63)) == "-9223372036854775808");
  CHECK(decimal(0) == "0");
  for (const char* bad :
       {"170141183460469231731687303715884105728", "", "-", "+1", "1.0", "1e3", " 1"}) {
    CHECK_FALSE(parse_decimal(bad).has_value());
  }
}

}  // namespace conform
