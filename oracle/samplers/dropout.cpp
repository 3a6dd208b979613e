// dropout: applied to ones. An element is 0 with probability p, and else 1 / (1 - p).
#include "core/sampling.hpp"

namespace conform::sampler_files {
namespace {

Distribution scaled_mask(const Call& call) {
  const long double p = call.p;
  const long double kept = p == 1 ? 0 : 1 / (1 - p);
  // The scale may come from a p that was rounded to the dtype, or to f32.
  const int bits = std::min(precision(call.dtype), precision(DType::f32));
  return {.kind = Distribution::Kind::mask,
          .least = p == 0 ? 1.0L : 0.0L,
          .greatest = kept,
          .cdf = [p](long double) { return p; },
          .margin = kept * kept * exp2i(1 - bits)};
}

}  // namespace

Operation dropout() {
  return {
      .op = Op{15},
      .name = "dropout",
      .parameters = {real_parameter("p", &Call::p)},
      .dtypes = float_dtypes(),
      .usual_dtype = DType::f32,
      .distribution = scaled_mask,
      .has_meaning = [](const Call& call) { return 0 <= call.p && call.p <= 1; },
      .hard_settings = [](DType) -> std::vector<Setting> {
        return {{"half", {0.5}}, {"tenth", {0.1}}, {"most", {0.875}},   {"seldom", {0x1p-10}},
                {"none", {0.0}}, {"all", {1.0}},   {"above-one", {1.5}}};
      },
      .rare_settings = {{"none", {0.0}}, {"tenth", {0.1}}},
      .randomise = [](Call& call, const auto& random) { call.p = 0.9 * random_fraction(random); }};
}

}  // namespace conform::sampler_files
