// The gate reaches a kernel only through keys, and nobody can find keys for the extreme 64-bit
// words. Here the words go in directly, on every target that this machine has.
#include "cpu/kernels.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <vector>

#include "catch.hpp"

namespace conform::backends::cpu {
namespace {

// Values on both sides of each power of two, of its complement, and of each eighth of a turn.
template <class Raw>
std::vector<Raw> extreme_values() {
  constexpr int kWidth = 8 * sizeof(Raw);
  std::vector<Raw> values = {0};
  for (int bit = 0; bit < kWidth; ++bit) {
    const Raw power = Raw{1} << bit;
    for (Raw eighth = 0; eighth < 8; ++eighth) {
      values.push_back((eighth << (kWidth - 3)) + power);
      values.push_back((eighth << (kWidth - 3)) - power);
    }
  }
  return values;
}

// The elements that the best target makes of `raws`, after checking that all the others agree.
template <class T, class Raw>
std::vector<T> sample(Profile profile, const Job& job, const std::vector<Raw>& raws) {
  constexpr size_t kTileElements = kTileWords * 4 / sizeof(Raw);
  std::vector<uint32_t> words;
  for (const uint64_t raw : raws) {
    if (sizeof(Raw) == 8) words.push_back(raw >> 32);
    words.push_back(raw);
  }
  const size_t tiles = words.size() / kTileWords + 1;
  words.resize(tiles * kTileWords);

  std::vector<T> best;
  for (const Target& target : supported_targets()) {
    std::vector<uint32_t> scratch = words;
    std::vector<T> out(tiles * kTileElements);
    for (size_t tile = 0; tile < tiles; ++tile) {
      target.sampler(profile, job.op, job.dtype)(job, &scratch[tile * kTileWords], kTileWords,
                                                 &out[tile * kTileElements]);
    }
    if (best.empty()) best = out;
    INFO(target.name);
    CHECK(std::ranges::mismatch(out, best).in1 == out.end());
  }
  return best;
}

long double positive_unit(uint32_t w) { return static_cast<float>(w) * 0x1p-32F + 0x1p-33F; }

long double positive_unit(uint64_t w) {
  return static_cast<double>(w >> 32) * 0x1p-32 + (static_cast<uint32_t>(w) * 0x1p-64 + 0x1p-65);
}

template <class W, class Raw>
void check_box_muller(conform_dtype dtype, long double strict) {
  const std::vector<Raw> extremes = extreme_values<Raw>();
  std::vector<Raw> raws;
  for (size_t i = 0; i < extremes.size(); ++i) {
    for (size_t j = i % 16; j < extremes.size(); j += 16) {
      raws.insert(raws.end(), {extremes[i], extremes[j]});
    }
  }
  const auto z = sample<W>(Profile::kTorchPhilox, {CONFORM_OP_NORMAL, dtype}, raws);
  size_t outside = 0;
  for (size_t i = 0; i < raws.size(); i += 2) {
    const long double radius = std::sqrt(-2 * std::log(positive_unit(raws[i])));
    const long double angle =
        2 * std::numbers::pi_v<W> * static_cast<W>(positive_unit(raws[i + 1]));
    outside += !(std::abs(z[i] - radius * std::cos(angle)) <= radius * strict);
    outside += !(std::abs(z[i + 1] - radius * std::sin(angle)) <= radius * strict);
  }
  CHECK(outside == 0);
}

// Holds the first term of JAX's bound alone. The C library's erf brackets the true quantile.
template <class W, class Raw>
void check_quantile(conform_dtype dtype, long double relative) {
  constexpr int kMantissa = std::numeric_limits<W>::digits - 1;
  const std::vector<Raw> raws = extreme_values<Raw>();
  const auto z = sample<W>(Profile::kJaxThreefry, {CONFORM_OP_NORMAL, dtype}, raws);
  size_t outside = 0;
  for (size_t i = 0; i < raws.size(); ++i) {
    const Raw steps = raws[i] >> (8 * sizeof(Raw) - kMantissa);
    const long double x = std::ldexp(steps + 0.25L, 1 - kMantissa) - 1;
    const auto excess = [&](long double factor) {
      const long double y = factor * std::abs(z[i]) / std::numbers::sqrt2_v<long double>;
      return y < 0.5 ? std::erf(y) - std::abs(x) : (1 - std::abs(x)) - std::erfc(y);
    };
    outside += !(z[i] * x > 0 && excess(1 - relative) <= 0 && excess(1 + relative) >= 0);
  }
  CHECK(outside == 0);
}

template <class Raw>
void check_remainders(conform_dtype dtype, uint64_t span) {
  std::vector<Raw> raws = extreme_values<Raw>();
  const Raw last_multiple = std::numeric_limits<Raw>::max() / span * span;
  raws.insert(raws.end(), {last_multiple, last_multiple - 1});
  const Job job = {.op = CONFORM_OP_RANDINT, .dtype = dtype, .span = span};
  const auto out = sample<Raw>(Profile::kTorchPhilox, job, raws);
  size_t wrong = 0;
  for (size_t i = 0; i < raws.size(); ++i) wrong += out[i] != raws[i] % span;
  INFO("span " << span);
  CHECK(wrong == 0);
}

}  // namespace

TEST_CASE("Box-Muller stays strict on extreme words") {
  check_box_muller<float, uint32_t>(CONFORM_F32, 0x1p-21L);
  check_box_muller<double, uint64_t>(CONFORM_F64, 0x1p-50L);
}

TEST_CASE("JAX's normal stays within its bound to the ends of its tails") {
  check_quantile<float, uint32_t>(CONFORM_F32, 0x1p-20L);
  check_quantile<double, uint64_t>(CONFORM_F64, 0x1p-47L);
}

TEST_CASE("randint's remainders are those of a division") {
  for (const uint64_t span : {1U, 3U, 641U, (1U << 28) - 1, 1U << 31}) {
    check_remainders<uint32_t>(CONFORM_U32, span);
    check_remainders<uint64_t>(CONFORM_U64, span);
  }
  for (const uint64_t span : {UINT64_MAX / 3, UINT64_MAX / 2, UINT64_MAX / 2 + 2, UINT64_MAX}) {
    check_remainders<uint64_t>(CONFORM_U64, span);
  }
}

}  // namespace conform::backends::cpu
