// gamma: the gamma distribution with shape a and scale 1.
#include <boost/math/distributions/gamma.hpp>

#include "core/distributions.hpp"

namespace conform::sampler_files {

Operation gamma() {
  return {.op = Op{14},
          .name = "gamma",
          .parameters = {real_parameter("a", 2.0)},
          .dtypes = float_dtypes(),
          .usual_dtype = DType::f32,
          .distribution =
              [](const Call& call) {
                const long double a = rounded_parameter(call, "a");
                // Past `greatest` lies less than 2^-1100.
                return following(boost::math::gamma_distribution<long double, FarTails>(a),
                                 {.least = 0, .greatest = a + 64 * std::sqrt(a) + 1000});
              },
          .has_meaning = [](const Call& call) { return rounded_parameter(call, "a") > 0; },
          // Libraries change their method at 1.
          .hard_settings = [](DType) -> std::vector<Setting> {
            return {{"two", {2.0}},          {"half", {0.5}}, {"small", {0.0625}},
                    {"below-one", {0.9375}}, {"one", {1.0}},  {"above-one", {1.0625}},
                    {"large", {200.0}},      {"zero", {0.0}}, {"negative", {-1.0}}};
          },
          .rare_settings = {{"half", {0.5}}},
          .randomise =
              [](Call& call, const auto& random) {
                call.more["a"] = {std::exp2(8 * random_fraction(random) - 3)};
              }};
}

}  // namespace conform::sampler_files
