#include "conformance/compare/screen/bounded.hpp"

#include <cmath>

#include "conformance/compare/screen/estimates.hpp"
#include "conformance/compare/vectorised.hpp"

namespace conform {
namespace {

// Every bound, with the error of its estimate, is less than this many reaches.
constexpr double kReachesPastBound = 16;

template <class Element>
[[gnu::always_inline]] inline Element element_at(const u8* bytes, u64 index) {
  Element element;
  std::memcpy(&element, bytes + index * sizeof element, sizeof element);
  return element;
}

template <DType kDType>
[[gnu::always_inline]] inline double number_at(const u8* bytes, u64 index) {
  if constexpr (kDType == DType::f64) return element_at<double>(bytes, index);
  if constexpr (kDType == DType::f32) return element_at<float>(bytes, index);
  const u32 bits = element_at<std::uint16_t>(bytes, index);
  if constexpr (kDType == DType::bf16) return std::bit_cast<float>(bits << 16);
  // An f16's fields, moved to an f32's places. An infinity becomes a NaN, which is always doubted.
  const u32 magnitude = bits & 0x7fff;
  const u32 special = magnitude >= 0x7c00 ? 0x7fc00000 : 0;
  return std::bit_cast<float>(bits >> 15 << 31 | magnitude << 13 | special) * 0x1p112F;
}

// rn_T, but for overflow: the sum's last place is the type's, so the adder does the rounding.
template <DType kDType>
[[gnu::always_inline]] inline double on_grid(double x) {
  if (width(kDType) > 16) return x;
  const double far =
      binade_of(x, exp2i(min_exponent(kDType))) * (1.5 * exp2i(53 - precision(kDType)));
  return (x + far) - far;
}

// Sets a flag for each element that is out of reach, or is a NaN, and says whether any is.
template <DType kDType>
bool flag_doubts(const Call& call, bool is_scaled, const Estimates& estimates, const u8* actual,
                 u64 count, u32* flags) {
  using Working = std::conditional_t<kDType == DType::f64, double, float>;
  return vectorised([=, value = estimates.value.data(), reach = estimates.reach.data(),
                     mean = static_cast<Working>(call.mean), std = static_cast<Working>(call.std)] {
    u32 any = 0;
    if (!is_scaled) {
      for (u64 i = 0; i < count; ++i)
        any |= flags[i] = std::abs(number_at<kDType>(actual, i) - value[i]) <= reach[i] ? 0 : 1;
      return any != 0;
    }
    // NRM-4. Each rounding keeps the order, so the outputs of two numbers within the bound have
    // only accepted outputs between them.
    const auto output = [=](double z) {
      return on_grid<kDType>(static_cast<Working>(z * std) + mean);
    };
    const double side = std::copysign(1.0, std);
    for (u64 i = 0; i < count; ++i) {
      const double x = number_at<kDType>(actual, i);
      const bool is_above_low = output(value[i] - side * reach[i]) <= x;
      const bool is_below_high = x <= output(value[i] + side * reach[i]);
      any |= flags[i] = is_above_low && is_below_high ? 0 : 1;
    }
    return any != 0;
  });
}

constexpr std::array kFlaggers{flag_doubts<DType::f16>, flag_doubts<DType::bf16>,
                               flag_doubts<DType::f32>, flag_doubts<DType::f64>};

}  // namespace

bool BoundedScreen::serves(const Profile& profile, const Call& call) {
  if (call.op == Op::normal && profile.normal_method == NormalMethod::box_muller) return true;
  return profile.family == "jax" && (call.op == Op::normal || name(call.op) == "exponential");
}

bool BoundedScreen::is_scaled() const {
  return call_->op == Op::normal && profile_->normal_method == NormalMethod::box_muller;
}

std::vector<u64> BoundedScreen::doubts(Range range, const Array& output) const {
  Estimates estimates;
  estimate(*profile_, *call_, normal_, range, estimates);
  Tile<u32> flags;
  const bool any = kFlaggers[static_cast<size_t>(output.dtype)](
      *call_, is_scaled(), estimates, &output.bytes[range.first * byte_size(output.dtype)],
      range.count, flags.data());
  std::vector<u64> positions;
  for (u64 i = 0; any && i < range.count; ++i) {
    if (flags[i] != 0) positions.push_back(range.first + i);
  }
  return positions;
}

Expectation BoundedScreen::rough(Range range, const Array& output, std::vector<u64>& near) const {
  Estimates estimates;
  estimate(*profile_, *call_, normal_, range, estimates);
  for (u64 i = 0; i < range.count; ++i) estimates.reach[i] *= kReachesPastBound;
  Tile<u32> is_far;
  kFlaggers[static_cast<size_t>(output.dtype)](*call_, is_scaled(), estimates,
                                               &output.bytes[range.first * byte_size(output.dtype)],
                                               range.count, is_far.data());
  Tile<u64> values;
  for (u64 i = 0; i < range.count; ++i) {
    const double z = estimates.value[i];
    values[i] = float_bits(output.dtype, is_scaled() ? z * call_->std + call_->mean : z);
    if (is_far[i] == 0) near.push_back(range.first + i);
  }
  const Array both(output.dtype, {range.count}, std::span(values).first(range.count));
  return {Expectation::Kind::interval, both, both, true};
}

Shares BoundedScreen::shares(Range range, const Array& output) const {
  // Another core has just written them, so they take as long to come as the estimates to make.
  for (u64 i = 0; i < range.count; i += 16)
    __builtin_prefetch(&output.bytes[(range.first + i) * sizeof(float)], 0, 2);
  Estimates estimates;
  estimate(*profile_, *call_, normal_, range, estimates);
  return vectorised([range, value = estimates.value.data(), reach = estimates.reach.data(),
                     actual = &output.bytes[range.first * sizeof(float)]] {
    // The cap keeps a NaN, or an error against a bound of 0, a number. Shares are never negative,
    // so their bits have their order.
    Tile<std::int32_t> shares;
    std::int32_t worst = 0;
    for (u64 i = 0; i < range.count; ++i) {
      const auto error = static_cast<float>(element_at<float>(actual, i) - value[i]);
      const float share = std::abs(error) / (static_cast<float>(reach[i]) + 0x1p-126F);
      shares[i] = std::bit_cast<std::int32_t>(float{share < 1e30F ? share : 1e30F});
      worst = shares[i] > worst ? shares[i] : worst;
    }
    const auto size = static_cast<std::int32_t>(range.count);
    std::int32_t index = 0;
    for (std::int32_t i = 0; i < size; ++i) {
      const std::int32_t candidate = i & -static_cast<std::int32_t>(shares[i] == worst);
      index = candidate > index ? candidate : index;
    }

    Shares found{std::bit_cast<float>(worst), range.first + index};
    u32 left = size;
    for (size_t bin = 0; bin < NormalErrors::kBins && left > 0; ++bin) {
      const auto edge = std::bit_cast<std::int32_t>((bin + 1.0F) / NormalErrors::kBins);
      u32 beyond = 0;
      for (u64 i = 0; i < range.count; ++i) beyond += shares[i] >= edge ? 1 : 0;
      found.histogram[bin] = std::exchange(left, beyond) - beyond;
    }
    found.histogram.back() = left;
    return found;
  });
}

}  // namespace conform
