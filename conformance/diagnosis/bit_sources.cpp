#include "conformance/diagnosis/bit_sources.hpp"

#include <fmt/format.h>

#include <numbers>

namespace conform {
namespace {

// A match is on four leading bits of each of these, or on a remainder of at least one bit.
constexpr size_t kElementsTraced = 48;
constexpr double kFractionRoom = 1.0 / 16;
constexpr u64 kLongestTraced = u64{1} << 18;

// For each of some indices, the number that is to be traced.
template <class Number>
using Series = std::map<u64, Number>;

// Element `step * i + first` of the raw bits that the same key gives.
struct Source {
  const Array& bits;
  u64 step;
  u64 first;

  [[nodiscard]] u64 at(u64 index) const { return bits[step * index + first]; }
  [[nodiscard]] std::string text() const {
    return fmt::format("element {}i{} of bits-{}", step > 1 ? std::to_string(step) : "",
                       first > 0 ? fmt::format(" + {}", first) : "", name(bits.dtype));
  }
};

class Tracer {
 public:
  Tracer(const Profile& profile, const Call& call) {
    for (const u64 step : {1, 2, 4}) {
      for (const DType dtype : {DType::u32, DType::u64}) {
        const Call raw =
            sampler_call({Op::bits, dtype}, call.key, {step * element_count(call.shape)});
        if (profile.has(raw.feature()) && !refusal(profile, raw) && profile.in_scope(raw))
          draws_.emplace_back(step, evaluate(profile, raw));
      }
    }
  }

  // Where the leading bit of each fraction comes from.
  [[nodiscard]] std::string of_fractions(const Series<double>& fractions) const {
    return first_found([&](const Source& source) -> std::string {
      for (int bit = width(source.bits.dtype) - 1; bit >= 3; --bit) {
        for (const u64 flip : {u64{0}, UINT64_MAX}) {
          if (std::ranges::all_of(fractions, [&](const auto& one) {
                const u64 field = (source.at(one.first) ^ flip) << (63 - bit);
                return std::abs(std::remainder(static_cast<double>(field) * 0x1p-64 - one.second,
                                               1)) <= kFractionRoom;
              }))
            return fmt::format("{}bit {} of {}", flip != 0 ? "the complement of " : "", bit,
                               source.text());
        }
      }
      return "";
    });
  }

  // Which bits leave these remainders.
  [[nodiscard]] std::string of_remainders(const Series<Int>& remainders, Int range) const {
    return first_found([&](const Source& source) -> std::string {
      const int all = width(source.bits.dtype);
      for (int count = all; count >= 8; count /= 2) {
        for (const int lowest : {0, all - count}) {
          if (std::ranges::all_of(remainders, [&](const auto& one) {
                return low_bits(source.at(one.first) >> lowest, count) % range == one.second;
              }))
            return fmt::format("bits {} to {} of {}", lowest, lowest + count - 1, source.text());
        }
      }
      return "";
    });
  }

 private:
  [[nodiscard]] std::string first_found(
      const std::function<std::string(const Source&)>& find) const {
    for (const auto& [step, bits] : draws_) {
      for (u64 first = 0; first < step; ++first) {
        if (std::string found = find({bits, step, first}); !found.empty()) return found;
      }
    }
    return "";
  }

  std::vector<std::pair<u64, Array>> draws_;
};

// The uniforms that these elements of `output` stand for, by what they are to the sampler.
std::map<std::string, Series<double>> fractions_of(const Answered& answered, const Array& output,
                                                   std::span<const WrongElement> wrong) {
  const Call& call = answered.call;
  std::map<std::string, Series<double>> all;
  for (const WrongElement& element : wrong) {
    const u64 at = element.position;
    const double value = answered.number(output[at]);
    if (call.op == Op::bits) {
      all["element i"][at] = std::ldexp(static_cast<double>(output[at]), -width(call.dtype));
    } else if (call.op == Op::uniform) {
      all["element i"][at] = (value - call.low) / (call.high - call.low);
    } else if (call.op == Op::randint) {
      all["element i, as a share of the range,"][at] =
          (value - static_cast<double>(call.int_low) + 0.5) /
          static_cast<double>(call.int_high - call.int_low);
    } else if (call.op == Op::normal &&
               answered.profile.normal_method != NormalMethod::box_muller) {
      all["the uniform of element i"][at] =
          std::erfc((call.mean - value) / call.std / std::numbers::sqrt2) / 2;
    } else if (call.op == Op::normal && (at | 1) < output.size()) {
      const double x = (answered.number(output[at & ~u64{1}]) - call.mean) / call.std;
      const double y = (answered.number(output[at | 1]) - call.mean) / call.std;
      all["the radius's uniform in pair i"][at / 2] = std::exp(-(x * x + y * y) / 2);
      all["the angle's uniform in pair i"][at / 2] = std::atan2(y, x) / (2 * std::numbers::pi);
    }
  }
  return all;
}

Series<Int> remainders_of(const Call& call, const Array& output,
                          std::span<const WrongElement> wrong) {
  Series<Int> all;
  for (const WrongElement& element : wrong)
    all[element.position] = integer_value(call.dtype, output[element.position]) - call.int_low;
  return all;
}

}  // namespace

std::optional<Identity> find_bit_source(const Answered& answered,
                                        std::span<const WrongElement> wrong) {
  const Call& call = answered.call;
  const Array& actual = answered.output.data();
  if (!draws(call.op) || !call.batch_shape().empty() || wrong.size() < kElementsTraced ||
      actual.size() != element_count(call.shape) || actual.size() > kLongestTraced)
    return std::nullopt;
  wrong = wrong.first(kElementsTraced);
  const Tracer tracer(answered.profile, call);
  const Array right = evaluate(answered.profile, call);

  std::vector<std::string> claims;
  const auto claim = [&](const std::string& subject, const std::string& is,
                         const std::string& due) {
    if (!is.empty() && is != due)
      claims.push_back(fmt::format("{} is {}{}", subject, is, due.empty() ? "" : ", not " + due));
  };
  if (const Int range = call.int_high - call.int_low; call.op == Op::randint && range > 1) {
    claim("the number that is divided by the range",
          tracer.of_remainders(remainders_of(call, actual, wrong), range),
          tracer.of_remainders(remainders_of(call, right, wrong), range));
  }
  const auto due = fractions_of(answered, right, wrong);
  for (const auto& [what, fractions] : fractions_of(answered, actual, wrong)) {
    claim("the leading bit of " + what, tracer.of_fractions(fractions),
          tracer.of_fractions(due.at(what)));
  }
  if (claims.empty()) return std::nullopt;
  return Identity{"other-bits",
                  fmt::format("the values are made from other bits of the right stream: in {}, {}",
                              name(call.dtype), fmt::join(claims, "; "))};
}

}  // namespace conform
