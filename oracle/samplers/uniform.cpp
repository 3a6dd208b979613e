// uniform: a unit uniform, scaled.
#include "core/sampling.hpp"

namespace conform::sampler_files {
namespace {

std::vector<u64> scaled_bits(const Profile& profile, const Call& call, Fusing fusing,
                             std::vector<double> units) {
  profile.scale(call, fusing, units);
  std::vector<u64> bits(units.size());
  const DType dtype = call.dtype;
  for (size_t i = 0; i < bits.size(); ++i) bits[i] = float_bits(dtype, units[i]);
  return bits;
}

// UNI-3
Expectation both_forms(const Profile& profile, const Call& call, Range range,
                       Tolerance /*tolerance*/) {
  const std::vector<double> units = unit_uniforms(profile, call, range);
  const auto form = [&](Fusing fusing) {
    return Array(call.dtype, {range.count}, scaled_bits(profile, call, fusing, units));
  };
  Expectation expected{.first = form(Fusing::unfused), .zeros_equal = !profile.fixes_sign_of_zero};
  // On [0, 1) nothing is rounded, so there is no second form to work out.
  if (call.low == 0 && call.high == 1) return expected;
  Array fused = form(Fusing::fused);
  if (fused != expected.first) {
    expected.kind = Expectation::Kind::either;
    expected.second = std::move(fused);
  }
  return expected;
}

std::vector<Setting> uniform_settings(DType dtype) {
  const double ulp = exp2i(1 - precision(dtype));
  const double smallest_normal = exp2i(min_exponent(dtype));
  const double largest = largest_finite(dtype);
  // Above a tie of a 16-bit type, by less than an f32 can hold.
  const double past_tie = 1 + ulp / 2 + 0x1p-30;
  const auto bounds = [](const char* name, double low, double high) {
    return Setting{name, {low, high}};
  };
  return {bounds("unit", 0, 1),
          bounds("mixed-signs", -3, 5.5),
          bounds("symmetric", -1, 1),
          bounds("only-high", 0, 3),
          bounds("only-low", 0.25, 1),
          bounds("one-to-two", 1, 2),
          bounds("far-from-zero", 100, 101),
          bounds("negative", -7.25, -0.5),
          bounds("not-representable", 0.2, 0.7),
          bounds("rounded-span", -0.3, 1000.1),
          bounds("one-ulp-apart", 1, 1 + ulp),
          bounds("within-one-ulp", 1, 1 + ulp / 4),
          bounds("equal", 3, 3),
          bounds("both-zero", 0, 0),
          bounds("reversed", 2.5, -1),
          bounds("twice-rounded-low", past_tie, 3),
          bounds("twice-rounded-high", 0, past_tie),
          bounds("subnormal", smallest_normal / 64, smallest_normal * 0.75),
          bounds("underflowing", -smallest_normal, smallest_normal * 2),
          bounds("small", 1e-3, 4e-3),
          bounds("tiny", 0, smallest_normal * 0x1p20 * 3),
          bounds("vast", largest * -0.375, largest * 0.5),
          bounds("up-to-largest", largest / 2, largest)};
}

Distribution flat(const Call& call) {
  const double low = round_to(call.dtype, call.low);
  const double high = round_to(call.dtype, call.high);
  const long double span = 1.0L * high - low;
  const bool is_exact =
      low == call.low && high == call.high && round_to(call.dtype, high - low) == span;
  const long double scale = std::max(std::abs(low), std::abs(high));
  return {.least = low,
          .greatest = high,
          .cdf = [=](long double x) { return (x - low) / span; },
          .scale = scale,
          .margin = is_exact ? 0 : scale * exp2i(1 - precision(call.dtype))};
}

}  // namespace

Operation uniform() {
  return {.op = Op::uniform,
          .name = "uniform",
          .parameters = {real_parameter("low", &Call::low), real_parameter("high", &Call::high)},
          .dtypes = float_dtypes(),
          .usual_dtype = DType::f32,
          .main_dtypes = {DType::f32, DType::f64},
          .accuracy = Accuracy::either,
          .values =
              [](const Profile& profile, const Call& call, Range range, Fusing fusing) {
                return scaled_bits(profile, call, fusing, unit_uniforms(profile, call, range));
              },
          .expect = both_forms,
          .distribution = flat,
          .has_meaning =
              [](const Call& call) {
                const double span =
                    round_to(call.dtype, call.high) - round_to(call.dtype, call.low);
                return span >= exp2i(min_exponent(call.dtype)) &&
                       !is_subnormal(call.dtype, call.low) && !is_subnormal(call.dtype, call.high);
              },
          .hard_settings = uniform_settings,
          .rare_settings = {{"mixed-signs", {-3.0, 5.5}}},
          .randomise =
              [](Call& call, const auto& random) {
                call.low = random_number(random, call.dtype);
                call.high = call.low + std::abs(random_number(random, call.dtype));
              },
          .neighbours = [](const Call& call) -> std::vector<Named<Call>> {
            return {{"low", changed(call, &Call::low, call.low - 3)},
                    {"high", changed(call, &Call::high, call.high + 4.5)},
                    {"low-slightly", changed(call, &Call::low, call.low + 0x1p-20)},
                    {"high-in-f64-only", changed(call, &Call::high, call.high + 0x1p-40)},
                    {"op", changed(call, &Call::op, Op::normal)}};
          }};
}

}  // namespace conform::sampler_files
