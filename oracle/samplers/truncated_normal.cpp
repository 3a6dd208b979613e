// truncated_normal: a standard normal, given that it lies from lower to upper.
#include <boost/math/distributions/normal.hpp>

#include "core/distributions.hpp"

namespace conform::sampler_files {
namespace {

Distribution cut_normal(const Call& call) {
  const long double lower = rounded_parameter(call, "lower");
  const long double upper = rounded_parameter(call, "upper");
  // A difference of two small tails keeps its digits, and one of two numbers near 1 does not.
  const auto mass = [](long double from, long double to) {
    const boost::math::normal_distribution<long double, FarTails> normal;
    return from > 0 ? cdf(normal, -from) - cdf(normal, -to) : cdf(normal, to) - cdf(normal, from);
  };
  const long double whole = mass(lower, upper);
  // An inverse distribution function has only this share of the grid to work with.
  const long double coarser = exp2i(2 - precision(call.dtype)) / whole;
  return {.least = lower,
          .greatest = upper,
          .cdf = [=](long double x) { return mass(lower, x) / whole; },
          .tail = [=](long double x) { return mass(x, upper) / whole; },
          .scale = 1,
          .allowance = static_cast<double>(std::min(coarser, 0x1p-5L))};
}

}  // namespace

Operation truncated_normal() {
  return {.op = Op{10},
          .name = "truncated_normal",
          .parameters = {real_parameter("lower", -2.0), real_parameter("upper", 2.0)},
          .dtypes = float_dtypes(),
          .usual_dtype = DType::f32,
          .distribution = cut_normal,
          .has_meaning =
              [](const Call& call) {
                return rounded_parameter(call, "lower") < rounded_parameter(call, "upper");
              },
          .hard_settings = [](DType) -> std::vector<Setting> {
            return {{"two-sigma", {-2.0, 2.0}}, {"lopsided", {-0.5, 3.0}},
                    {"positive", {0.0, 100.0}}, {"hardly-cut", {-100.0, 100.0}},
                    {"narrow", {0.25, 0.5}},    {"near-tail", {1.5, 4.0}},
                    {"far-tail", {6.0, 10.0}},  {"far-left-tail", {-12.0, -9.0}},
                    {"empty", {1.0, 1.0}},      {"reversed", {1.0, -1.0}}};
          },
          .rare_settings = {{"near-tail", {1.5, 4.0}}},
          .randomise =
              [](Call& call, const auto& random) {
                const double lower = static_cast<double>(random() % 32) / 8 - 3;
                call.more = {{"lower", {lower}},
                             {"upper", {lower + static_cast<double>(8 + random() % 32) / 8}}};
              }};
}

}  // namespace conform::sampler_files
