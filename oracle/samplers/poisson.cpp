// poisson: a count with mean lam.
#include <boost/math/distributions/poisson.hpp>

#include "core/distributions.hpp"

namespace conform::sampler_files {
namespace {

Distribution counts(const Call& call) {
  const double lam = call.more.at("lam").at(0);
  if (lam == 0) return {Distribution::Kind::discrete, 0, 0};
  // Rejection in f32 compares logarithms whose errors grow with lam.
  return following(boost::math::poisson_distribution<long double, FarTails>(lam),
                   {.kind = Distribution::Kind::discrete,
                    .least = 0,
                    .greatest = std::floor(lam + 64 * std::sqrt(lam) + 200),
                    .allowance = 0x1p-20 * std::max(lam, 1.0)});
}

}  // namespace

Operation poisson() {
  return {.op = Op{13},
          .name = "poisson",
          .parameters = {real_parameter("lam", 3.0)},
          .dtypes = {DType::i32, DType::i64},
          .usual_dtype = DType::i32,
          .distribution = counts,
          .has_meaning = [](const Call& call) { return call.more.at("lam").at(0) >= 0; },
          // Libraries change their method at 10, 12, 64 or 4000.
          .hard_settings = [](DType) -> std::vector<Setting> {
            return {
                {"three", {3.0}},     {"below-one", {0.25}},        {"zero", {0.0}},
                {"small", {0x1p-10}}, {"below-ten", {9.75}},        {"ten", {10.0}},
                {"thirty", {30.5}},   {"past-exp-of-f32", {120.0}}, {"past-exp-of-f64", {800.0}},
                {"large", {5000.0}},  {"negative", {-1.0}}};
          },
          .rare_settings = {{"past-exp-of-f32", {120.0}}},
          .randomise =
              [](Call& call, const auto& random) {
                call.more["lam"] = {std::exp2(12 * random_fraction(random) - 3)};
              }};
}

}  // namespace conform::sampler_files
