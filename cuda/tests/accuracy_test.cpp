#include <bit>
#include <limits>
#include <random>

#include "catch.hpp"
#include "planning/launch.hpp"
#include "tools/sweep.hpp"

namespace conform::gpu::testing {
namespace {

// A sample of all words, and the ends of the range, where the radius is largest and smallest.
template <class Measure>
double worst_of_sample(Measure measure) {
  Worst worst{};
  Sweep<Measure>{measure, &worst}({.first = 0, .step = 40009});
  for (uint32_t word = 0; word < 4096; ++word) {
    worst = worse_of(worse_of(worst, {measure(word), word}), {measure(~word), ~word});
  }
  return worst.value;
}

// Only rn_f32(word) matters, so the words that are f32 values, and the last, stand for all 2^32.
template <class Measure>
double worst_of_all(Measure measure) {
  Worst worst{measure(UINT32_MAX), UINT32_MAX};
  for (uint64_t word = 0; word <= UINT32_MAX; word += std::bit_floor(word >> 23 | 1)) {
    worst = worse_of(worst, {measure(low_half(word)), low_half(word)});
  }
  return worst.value;
}

template <class Math, class Bound>
double share_of_bound() {
  return worst_of_sample(RadiusShare<Math, Bound>{worst_of_sample(DirectionError<Math>{})});
}

struct NanSine : StrictMath {
  static Point<float> cos_sin(float angle) { return {StrictMath::cos_sin(angle).x, NAN}; }
};

}  // namespace

TEST_CASE("strict f32 normals keep the strict bound against the C library's f64") {
  CHECK(share_of_bound<StrictMath, StrictBound>() < 0.75);
}

TEST_CASE("strict f32 normals keep the strict bound for every pair of words", "[.exhaustive]") {
  const double direction_error = worst_of_all(DirectionError<StrictMath>{});
  CHECK(worst_of_all(RadiusShare<StrictMath, StrictBound>{direction_error}) < 0.54);
}

TEST_CASE("the model of the intrinsics keeps the fast bound, uses most of it, and is not strict") {
  const double share = share_of_bound<FastMath, FastBound>();
  CHECK(share < 1);
  CHECK(share > 0.5);
  CHECK(share_of_bound<FastMath, StrictBound>() > 1);
}

TEST_CASE("a sweep does not overlook NaN") {
  CHECK(std::isinf(worst_of_sample(DirectionError<NanSine>{})));
}

TEST_CASE("strict f64 normals keep the strict bound against the C library's long double") {
  STATIC_REQUIRE(std::numeric_limits<long double>::digits >= 64);
  std::mt19937_64 random(2);
  // Crowds the samples towards both ends of (0, 1].
  const auto unit = [&](uint32_t kind) {
    uint64_t bits = random();
    if (kind != 0) bits >>= random() % 64;
    if (kind == 2) bits = ~bits;
    return positive_unit(high_half(bits), low_half(bits));
  };
  Worst worst{};
  for (uint32_t sample = 0; sample < 90000; ++sample) {
    const double radius_unit = unit(sample % 3);
    const double angle_unit = unit(sample / 3 % 3);
    const Point<double> z = box_muller<StrictMath>(radius_unit, angle_unit);
    const long double radius = std::sqrt(-2 * std::log(static_cast<long double>(radius_unit)));
    const long double angle = 0x1.921fb54442d18p2 * angle_unit;
    for (const long double error :
         {z.x - radius * std::cos(angle), z.y - radius * std::sin(angle)}) {
      if (error != 0) worst = worse_of(worst, {double(std::fabs(error) / radius), sample});
    }
  }
  INFO("at sample " << worst.word);
  CHECK(worst.value < 0.75 * 0x1p-50);
}

}  // namespace conform::gpu::testing
