#include <random>

#include "catch.hpp"
#include "planning/launch.hpp"
#include "tests/random123_stream.hpp"

namespace conform::gpu::testing {
namespace {

using WordList = std::array<uint32_t, 4>;

WordList listed(Words x) { return {x.w0, x.w1, x.w2, x.w3}; }

}  // namespace

TEST_CASE("Philox gives Random123's published answers") {
  CHECK(listed(philox(0, 0, {0, 0, 0, 0})) ==
        WordList{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8});
  CHECK(listed(philox(~0U, ~0U, {~0U, ~0U, ~0U, ~0U})) ==
        WordList{0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd});
  CHECK(listed(philox(0xa4093822, 0x299f31d0, {0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344})) ==
        WordList{0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1});
}

TEST_CASE("the 10000th word is the one that C++26 requires of std::philox4x32") {
  CHECK(block_of({20111115, 0}, 2499).w3 == 1955073260);
}

TEST_CASE("a key's counter carries at 2^32 and wraps at 2^64") {
  const uint64_t offset = GENERATE(uint64_t{UINT32_MAX}, UINT64_MAX);
  const auto expected = reference_block({0x0123456789abcdef, offset + 1}, 0);
  CHECK(listed(block_of({0x0123456789abcdef, offset}, 1)) ==
        WordList{expected[0], expected[1], expected[2], expected[3]});
}

TEMPLATE_TEST_CASE("a Divisor agrees with the division operator", "", uint32_t, uint64_t) {
  constexpr TestType most = ~TestType{0};
  std::vector<TestType> values{1, 2, 3, 7, 100, most / 3, most / 2, most / 2 + 1, most - 1, most};
  std::mt19937_64 random(1);
  for (size_t shift = 0; shift < 8 * sizeof(TestType); ++shift) {
    values.push_back(static_cast<TestType>(random()) >> shift | 1);
    values.push_back(TestType{1} << shift);
  }
  for (const TestType d : values) {
    const TestType last_multiple = most / d * d;
    std::vector<TestType> numerators = values;
    numerators.insert(numerators.end(), {0, d - 1, last_multiple - 1, last_multiple});
    for (const TestType n : numerators) {
      const auto [whole, rest] = Divisor<TestType>(d).divide(n);
      if (whole != n / d || rest != n % d) FAIL(n << " / " << d);
    }
  }
  CHECK(Divisor<TestType>().divide(most).quotient == most);
}

TEST_CASE("the 16-bit formats have IEEE 754's landmarks") {
  CHECK(F16::decode(0x0001) == 0x1p-24F);
  CHECK(F16::decode(0x0400) == 0x1p-14F);
  CHECK(F16::decode(0xbc00) == -1.0F);
  CHECK(F16::decode(0x7bff) == 65504.0F);
  CHECK(F16::encode(65519.0F) == 0x7bff);
  CHECK(F16::encode(65520.0F) == 0x7c00);
  CHECK(std::isinf(F16::decode(0x7c00)));
  CHECK(std::isnan(F16::decode(F16::encode(NAN))));
  CHECK(BF16::decode(0x3f80) == 1.0F);
  CHECK(BF16::encode(0x1.ffp127F) == 0x7f80);
  CHECK(std::isnan(BF16::decode(BF16::encode(NAN))));
}

TEMPLATE_TEST_CASE("a 16-bit format rounds around each midpoint to nearest-even", "", F16, BF16) {
  int below = 0;
  for (; std::isfinite(TestType::decode(below + 1)); ++below) {
    const float low = TestType::decode(below);
    const float middle = low + (TestType::decode(below + 1) - low) / 2;
    if (TestType::encode(-low) != (0x8000 | below) ||
        TestType::encode(std::nextafter(middle, 0.0F)) != below ||
        TestType::encode(middle) != below + below % 2 ||
        TestType::encode(std::nextafter(middle, INFINITY)) != below + 1) {
      FAIL("above the pattern " << below);
    }
  }
  CHECK(below >= 0x7bff);
}

TEST_CASE("the host refuses a vector store that would fault on a GPU") {
  alignas(kChunkBytes) std::array<char, 32> bytes{};
  CHECK_THROWS_WITH(store_chunk(bytes.data() + 8, {}), containing("misaligned"));
}

}  // namespace conform::gpu::testing
