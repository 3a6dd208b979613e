// normal: the exact standard normal, its bound, and the outputs that the two allow.
#include <boost/math/distributions/normal.hpp>
#include <boost/math/special_functions/erf.hpp>
#include <numbers>

#include "core/distributions.hpp"
#include "core/reals.hpp"

namespace conform {
namespace {

template <class Real>
Real pi() {
  if constexpr (std::is_same_v<Real, Exact>) {
    Exact value;
    mpfr_const_pi(value.backend().data(), MPFR_RNDN);
    return value;
  } else {
    return std::numbers::pi_v<Real>;
  }
}

template <class Real>
Real inverse_of_erf(double x) {
  namespace policies = boost::math::policies;
  using Policy = policies::policy<policies::promote_double<false>,
                                  policies::overflow_error<policies::ignore_error>,
                                  policies::domain_error<policies::ignore_error>>;
  return boost::math::erf_inv(Real{x}, Policy{});
}

// Newton's method. erf is concave towards x, so from 0 the steps shrink to the root.
template <>
Exact inverse_of_erf(double x) {
  const Exact half_root_pi = sqrt(pi<Exact>()) / 2;
  Exact y = 0;
  for (Exact step = 1; abs(step) > 0x1p-100 * abs(y);) {
    Exact value;
    mpfr_erf(value.backend().data(), y.backend().data(), MPFR_RNDN);
    step = (x - value) * half_root_pi * exp(y * y);
    y += step;
  }
  return y;
}

template <class Real>
Real sine_or_cosine(const Real& angle, bool sine) {
  using std::cos, std::sin;
  return sine ? sin(angle) : cos(angle);
}

// The C library takes longer to take quarter turns off a long double than for all else. For an
// angle within a turn, the first product and difference here are exact, so the rest rounds once.
template <>
long double sine_or_cosine(const long double& angle, bool sine) {
  constexpr long double kQuarterHigh = 0x1.921fb54442d18p0L;
  constexpr long double kQuarterLow = 0x1.1a62633145c06e0ep-54L;
  if (!(0 <= angle && angle < 7)) return sine ? std::sin(angle) : std::cos(angle);
  const int quarters = std::lround(static_cast<double>(angle) * 2 / std::numbers::pi);
  const long double rest = angle - quarters * kQuarterHigh - quarters * kQuarterLow;
  const int phase = quarters + (sine ? 0 : 1);
  const long double value = phase % 2 == 0 ? std::sin(rest) : std::cos(rest);
  return phase % 4 < 2 ? value : -value;
}

// Remembers the last radius, which the two elements of a pair share.
template <class Real>
class StandardNormal {
 public:
  StandardNormal(NormalMethod method, DType dtype, NormalClass normal)
      : method_(method), dtype_(dtype), normal_(normal) {}

  Reference<Real> operator()(const NormalInput& input) {
    return method_ == NormalMethod::box_muller ? box_muller(input) : inverse_erf(input.u);
  }

 private:
  // NRM-2, NRM-3
  Reference<Real> box_muller(const NormalInput& input) {
    using std::log, std::sqrt;
    if (input.u != u_) {
      u_ = input.u;
      radius_ = sqrt(0 - 2 * log(Real(u_)));
    }
    const Real z = radius_ * sine_or_cosine(Real(input.angle), input.sine);
    const double turn = input.angle_error;  // CUR-5
    if (dtype_ == DType::f64) return {z, radius_ * (0x1p-50 + turn)};
    if (normal_ == NormalClass::strict) return {z, radius_ * (0x1p-21 + turn)};
    return {z,
            radius_ * (0x1p-19 + turn) + (radius_ < 0x1p-10 ? Real(0x1p-10) : 0x1p-20 / radius_)};
  }

  // JAX-8, JAX-9
  [[nodiscard]] Reference<Real> inverse_erf(double x) const {
    using std::abs, std::exp, std::sqrt;
    const Real z = sqrt(Real(2)) * inverse_of_erf<Real>(x);
    if (width(dtype_) == 16) return {z, Real(2 * ulp_at(dtype_, static_cast<double>(z)))};
    const Real slope = sqrt(pi<Real>() / 2) * exp(z * z / 2) * std::abs(x);
    if (dtype_ == DType::f32)
      return {z, 0x1p-20 * abs(z) + std::min<Real>(0x1p-15, 0x1p-25 * slope)};
    return {z, 0x1p-47 * abs(z) + std::min<Real>(0x1p-29, 0x1p-54 * slope)};
  }

  NormalMethod method_;
  DType dtype_;
  NormalClass normal_;
  double u_ = 1;
  Real radius_ = 0;
};

// rn_W(a + b) of the exact sum. Rounding to Real first can land on a tie of the working type; the
// part that was lost then decides.
template <class Working, class Real>
Working round_sum(const Real& a, const Real& b) {
  const Real sum = a + b;
  const auto nearest = rounded<Working>(sum);
  const Real away = sum - nearest;
  const Real beyond = sum + away;
  const auto other = rounded<Working>(beyond);
  if (away == 0 || beyond != other) return nearest;
  const Real part_of_b = sum - a;
  const Real lost = (a - (sum - part_of_b)) + (b - part_of_b);
  return lost != 0 && (lost > 0) == (away > 0) ? other : nearest;
}

// NRM-4: the `out` formula at the real number z, before rn_T.
template <class Working, class Real>
Working scaled(const Real& z, const Call& call, Fusing fusing) {
  const auto mean = static_cast<Working>(call.mean);
  const Real product = z * static_cast<Working>(call.std);
  if (fusing == Fusing::fused) return round_sum<Working, Real>(product, mean);
  return rounded<Working>(product) + mean;
}

// NRM-4
template <class Working, class Real>
std::pair<u64, u64> scaled_interval(const Real& least, const Real& greatest, const Call& call) {
  Working a = scaled<Working>(least, call, Fusing::unfused);
  Working b = scaled<Working>(greatest, call, Fusing::unfused);
  // With nothing to add, the two forms are one.
  if (call.mean != 0) {
    std::tie(a, b) = std::minmax({a, b, scaled<Working>(least, call, Fusing::fused),
                                  scaled<Working>(greatest, call, Fusing::fused)});
  }
  return {float_bits(call.dtype, std::min(a, b)), float_bits(call.dtype, std::max(a, b))};
}

template <class Real>
void fill_references(StandardNormal<Real> standard, std::span<const NormalInput> inputs,
                     std::span<NormalReference> out) {
  for (size_t i = 0; i < inputs.size(); ++i) {
    const auto [z, bound] = standard(inputs[i]);
    out[i] = {z, bound};
  }
}

template <class Working, class Real>
void fill_outputs(NormalMethod method, const Call& call, Fusing fusing,
                  std::span<const NormalInput> inputs, std::span<u64> out) {
  StandardNormal<Real> standard(method, call.dtype, NormalClass::strict);
  for (size_t i = 0; i < inputs.size(); ++i) {
    const Real z = static_cast<Working>(standard(inputs[i]).value);
    out[i] = float_bits(call.dtype, scaled<Working>(z, call, fusing));
  }
}

std::vector<NormalInput> normal_inputs(const Profile& profile, const Call& call, Range range) {
  return gather<NormalInput>(profile, call, range, profile.normal_input, call.dtype);
}

std::vector<Setting> normal_settings(DType dtype) {
  return {{"standard", {0.0, 1.0}},
          {"shifted-and-scaled", {-7.25, 0.3}},
          {"only-mean", {3.0, 1.0}},
          {"only-std", {0.0, 2.5}},
          {"not-representable", {0.1, 1.7}},
          {"zero-std", {1.5, 0.0}},
          {"negative-std", {0.5, -2.0}},
          {"far-mean", {1000.1, 0.7}},
          {"subnormal", {0.0, exp2i(min_exponent(dtype))}},
          {"vast", {0.0, largest_finite(dtype) / 16}}};
}

}  // namespace

void normal_references(NormalMethod method, DType dtype, NormalClass normal,
                       std::span<const NormalInput> inputs, std::span<NormalReference> out) {
  if (dtype == DType::f64)
    return fill_references<long double>({method, dtype, normal}, inputs, out);
  fill_references<double>({method, dtype, normal}, inputs, out);
}

void normal_intervals(NormalMethod method, const Call& call, Tolerance tolerance,
                      std::span<const NormalInput> inputs, std::span<u64> low,
                      std::span<u64> high) {
  in_reals(call.dtype, tolerance,
           [&]<class Working, class Real>(Working, const Real&, double share) {
             StandardNormal<Real> standard(method, call.dtype, tolerance.normal);
             for (size_t i = 0; i < inputs.size(); ++i) {
               const auto [z, bound] = standard(inputs[i]);
               const Real least = z - bound * share;
               const Real greatest = z + bound * share;
               std::tie(low[i], high[i]) = method == NormalMethod::box_muller
                                               ? scaled_interval<Working>(least, greatest, call)
                                               : inner_interval(least, greatest, call.dtype);
             }
           });
}

void normal_outputs(NormalMethod method, const Call& call, Fusing fusing,
                    std::span<const NormalInput> inputs, std::span<u64> out) {
  if (call.dtype == DType::f64) {
    return fill_outputs<double, long double>(method, call, fusing, inputs, out);
  }
  fill_outputs<float, double>(method, call, fusing, inputs, out);
}

namespace sampler_files {

Operation normal() {
  return {.op = Op::normal,
          .name = "normal",
          .parameters = {real_parameter("mean", &Call::mean), real_parameter("std", &Call::std)},
          .dtypes = float_dtypes(),
          .usual_dtype = DType::f32,
          .main_dtypes = {DType::f32, DType::f64},
          .accuracy = Accuracy::bounded,
          .values =
              [](const Profile& profile, const Call& call, Range range, Fusing fusing) {
                std::vector<u64> bits(range.count);
                normal_outputs(profile.normal_method, call, fusing,
                               normal_inputs(profile, call, range), bits);
                return bits;
              },
          .expect =
              [](const Profile& profile, const Call& call, Range range, Tolerance tolerance) {
                std::vector<u64> low(range.count);
                std::vector<u64> high(range.count);
                normal_intervals(profile.normal_method, call, tolerance,
                                 normal_inputs(profile, call, range), low, high);
                return interval_of(call.dtype, low, high);
              },
          .distribution =
              [](const Call& call) {
                return following(
                    boost::math::normal_distribution<long double, FarTails>(call.mean, call.std),
                    {.scale = std::max(std::abs(call.mean), call.std)});
              },
          .has_meaning =
              [](const Call& call) { return call.std >= 64 * exp2i(min_exponent(call.dtype)); },
          .hard_settings = normal_settings,
          .rare_settings = {{"shifted-and-scaled", {-7.25, 0.3}}},
          .randomise =
              [](Call& call, const auto& random) {
                call.mean = random_number(random, call.dtype);
                call.std = std::abs(random_number(random, call.dtype));
              },
          .neighbours = [](const Call& call) -> std::vector<Named<Call>> {
            return {{"mean", changed(call, &Call::mean, call.mean + 0.5)},
                    {"std", changed(call, &Call::std, call.std * 1.5)},
                    {"std-in-f64-only", changed(call, &Call::std, call.std + 0x1p-40)},
                    {"op", changed(call, &Call::op, Op::uniform)}};
          }};
}

}  // namespace sampler_files
}  // namespace conform
