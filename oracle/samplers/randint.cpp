// randint: an integer from low up to, but not including, high.
#include "core/sampling.hpp"

namespace conform::sampler_files {
namespace {

std::vector<Setting> randint_settings(DType dtype) {
  const Int min = min_value(dtype);
  const Int end = max_value(dtype) + 1;
  const auto range = [](const char* name, Int low, Int high) { return Setting{name, {low, high}}; };
  return {range("hundred", 0, 100),
          range("offset", 17, 120),
          range("one-value", 5, 6),
          range("two-values", 0, 2),
          range("power-of-two", 3, 67),
          range("around-zero", -5, 6),
          range("negative", -100, -3),
          range("whole-type", min, end),
          range("all-but-last", min, end - 1),
          range("all-but-first", min + 1, end),
          range("lower-half", min, (min + end) / 2),
          range("upper-half", (min + end) / 2, end),
          range("three-quarters", min, min + (end - min) / 4 * 3),
          range("first-values", min, min + 7),
          range("last-values", end - 7, end),
          range("256", 0, 256),
          range("2^16", 0, pow2(16)),
          range("2^16+1", 0, pow2(16) + 1),
          range("past-f32", pow2(24), pow2(24) + 2),
          range("2^28-1", 1, pow2(28)),
          range("2^28", 1, pow2(28) + 1),
          range("2^28+1", 0, pow2(28) + 1),
          range("2^32", 0, pow2(32)),
          range("2^32+1", 0, pow2(32) + 1),
          range("past-f64", pow2(53), pow2(53) + 3),
          range("2^63+1", min, min + pow2(63) + 1),
          range("empty", 10, 10),
          range("reversed", 10, 3),
          range("below-type", min - 1, min + 9),
          range("above-type", end - 9, end + 1)};
}

void random_range(Call& call, const std::function<u64()>& random) {
  const DType dtype = call.dtype;
  call.int_low = min_value(dtype) + random() % pow2(width(dtype));
  const int bits = static_cast<int>(random() % width(dtype)) + 1;
  call.int_high = std::min(call.int_low + low_bits(random(), bits) + 1, max_value(dtype));
}

// The allowance lets through a modulo of 16 bits for up to 256 values, and of 32 for up to 2^24.
Distribution equally_likely(const Call& call) {
  const auto least = static_cast<long double>(call.int_low);
  const auto count = static_cast<long double>(call.int_high - call.int_low);
  const auto allowance = static_cast<double>(std::min(count, 256.0L) * 0x1p-16L);
  return {.kind = Distribution::Kind::discrete,
          .least = least,
          .greatest = static_cast<long double>(call.int_high - 1),
          .cdf = [=](long double x) { return (x - least + 1) / count; },
          .allowance = allowance,
          .allowance_for_a_value = static_cast<double>(allowance / count)};
}

}  // namespace

Operation randint() {
  return {.op = Op::randint,
          .name = "randint",
          .parameters = {integer_parameter("low", &Call::int_low, "int_low"),
                         integer_parameter("high", &Call::int_high, "int_high")},
          .dtypes = integer_dtypes(),
          .usual_dtype = DType::i32,
          .main_dtypes = {DType::i32},
          .values = [](const Profile& profile, const Call& call, Range range,
                       Fusing) { return gather<u64>(profile, call, range, profile.randint, call); },
          .distribution = equally_likely,
          .has_meaning =
              [](const Call& call) {
                return min_value(call.dtype) <= call.int_low && call.int_low < call.int_high &&
                       call.int_high <= max_value(call.dtype) + 1;
              },
          .hard_settings = randint_settings,
          .rare_settings = {{"offset", {Int{17}, Int{120}}}},
          .randomise = random_range,
          .neighbours = [](const Call& call) -> std::vector<Named<Call>> {
            return {{"low", changed(call, &Call::int_low, call.int_low + 1)},
                    {"high", changed(call, &Call::int_high, call.int_high - 1)},
                    {"op", changed(call, &Call::op, Op::bits)}};
          }};
}

}  // namespace conform::sampler_files
