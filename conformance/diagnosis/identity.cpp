#include "conformance/diagnosis/identity.hpp"

#include <fmt/format.h>

#include "conformance/diagnosis/bit_sources.hpp"
#include "conformance/diagnosis/displacement.hpp"
#include "conformance/diagnosis/formulas.hpp"
#include "conformance/diagnosis/misreadings.hpp"
#include "conformance/diagnosis/polar.hpp"
#include "vectors/encoding/hex.hpp"
#include "vectors/encoding/text.hpp"

namespace conform {
namespace {

using Found = std::optional<Identity>;

// Another call's values are claimed on so many bits, which also pay for the many that are tried.
constexpr u64 kBitsToMatch = 22;
// With fewer wrong elements, what they have in common could be chance.
constexpr size_t kFewestAlike = 24;
constexpr size_t kElementsTried = 48;
constexpr const char* kSomeBits = "some-bits";

class Identifier {
 public:
  Identifier(const Answered& answered, const Request& request, std::span<const WrongElement> wrong,
             const std::optional<Call>& earlier)
      : answered_(answered),
        request_(request),
        wrong_(wrong),
        earlier_(earlier),
        call_(answered.call),
        dtype_(answered.dtype()) {}

  [[nodiscard]] Identity identity() const {
    // The more particular goes first.
    for (const auto look :
         {&Identifier::unwritten,       &Identifier::flushed,         &Identifier::zero,
          &Identifier::excluded_bound,  &Identifier::not_finite,      &Identifier::constant,
          &Identifier::rearranged_bits, &Identifier::narrower,        &Identifier::another_call,
          &Identifier::displaced,       &Identifier::other_threshold, &Identifier::other_rounding,
          &Identifier::other_formula,   &Identifier::inaccurate,      &Identifier::out_of_range,
          &Identifier::other_rounds,    &Identifier::one_carry,       &Identifier::one_difference,
          &Identifier::some_bits,       &Identifier::masked,          &Identifier::affine,
          &Identifier::other_bits,      &Identifier::radius_or_angle}) {
      if (Found found = (this->*look)()) return *found;
    }
    return {kUnrelated, "the values are not near the right ones, nor those of a similar call: " +
                            example(worst())};
  }

 private:
  template <class Test>
  [[nodiscard]] bool all(const Test& test) const {
    return std::all_of(wrong_.begin(), wrong_.end(), test);
  }
  [[nodiscard]] double actual(const WrongElement& e) const { return answered_.number(e.actual); }
  [[nodiscard]] double right(const WrongElement& e) const { return answered_.number(e.right); }
  [[nodiscard]] bool all_close() const {
    return all([&](const WrongElement& e) { return is_close(answered_, e); });
  }
  [[nodiscard]] bool has_bits_to_match() const {
    const u64 each = all_close()                 ? 1
                     : call_.op == Op::bernoulli ? 0
                     : call_.op == Op::randint   ? std::bit_width(static_cast<u64>(std::max<Int>(
                                                     call_.int_high - call_.int_low - 1, 1))) -
                                                     1
                     : is_float(dtype_) ? precision(dtype_) - 2
                                        : width(dtype_);
    return each * std::min(wrong_.size(), kElementsTried) >= kBitsToMatch;
  }

  [[nodiscard]] const WrongElement& worst() const {
    if (!is_float(dtype_)) return wrong_.front();
    return *std::max_element(wrong_.begin(), wrong_.end(), [&](const auto& a, const auto& b) {
      return std::abs(actual(a) - right(a)) < std::abs(actual(b) - right(b));
    });
  }
  [[nodiscard]] std::string example(const WrongElement& e) const {
    return fmt::format("{} where {} is due", value_text(dtype_, e.actual),
                       value_text(dtype_, e.right));
  }

  [[nodiscard]] Found unwritten() const {
    const u64 fill = low_bits(kFillWord, width(dtype_));
    if (!all([&](const WrongElement& e) { return e.actual == fill; })) return {};
    return Identity{kNeverWritten, "elements were never written", Layer::layout};
  }

  // Each is 0 where a subnormal is due, or is off by as much as a few would come to.
  [[nodiscard]] Found flushed() const {
    if (!is_float(dtype_)) return {};
    const double least = exp2i(min_exponent(dtype_));
    const auto is_flushed = [&](const WrongElement& e) {
      return actual(e) == 0 && right(e) != 0 && std::abs(right(e)) < least;
    };
    // Any slip in rounding can make 0 of the least subnormal.
    if (std::ranges::none_of(wrong_, [&](const WrongElement& e) {
          return is_flushed(e) && std::abs(right(e)) > least * exp2i(1 - precision(dtype_));
        }))
      return {};
    if (all(is_flushed))
      return Identity{kFlushed, "subnormal values are flushed to zero", Layer::transform};
    if (!all([&](const WrongElement& e) { return std::abs(actual(e) - right(e)) <= 2 * least; }))
      return {};
    return Identity{kFlushed,
                    "subnormal numbers are flushed to zero, in the results and on the way to them",
                    Layer::transform};
  }

  [[nodiscard]] Found zero() const {
    if (call_.op == Op::bernoulli || call_.op == Op::key ||
        !all([&](const WrongElement& e) { return actual(e) == 0; }))
      return {};
    if (is_float(dtype_) && all([&](const WrongElement& e) { return right(e) == 0; }))
      return Identity{"sign-of-zero", "a zero has the wrong sign", Layer::transform};
    // An excluded bound that the dtype cannot hold wraps to 0, and comes in the place of low.
    if (excluded_bound() && call_.op == Op::randint && call_.int_high != 0 &&
        all([&](const WrongElement& e) { return integer_value(dtype_, e.right) == call_.int_low; }))
      return {};
    return Identity{kLeftZero, "elements are zero: " + example(worst())};
  }

  [[nodiscard]] Found excluded_bound() const {
    if (call_.op != Op::randint && call_.op != Op::uniform) return {};
    const u64 high = call_.op == Op::uniform
                         ? float_bits(dtype_, call_.high)
                         : low_bits(static_cast<u64>(call_.int_high), width(dtype_));
    if (!all([&](const WrongElement& e) { return e.actual == high; })) return {};
    return Identity{kExcludedBound,
                    "a value is the excluded bound, high: " + example(wrong_.front()),
                    Layer::transform};
  }

  [[nodiscard]] Found not_finite() const {
    if (!all([&](const WrongElement& e) { return !std::isfinite(actual(e)); })) return {};
    return Identity{kNotFinite, "values are not finite: " + example(wrong_.front())};
  }

  [[nodiscard]] Found constant() const {
    const u64 first = wrong_.front().actual;
    if (wrong_.size() < 4 || call_.op == Op::bernoulli || all_close() ||
        !all([&](const WrongElement& e) { return e.actual == first; }))
      return {};
    const bool is_low = call_.op == Op::randint
                            ? integer_value(dtype_, first) == call_.int_low
                            : call_.op == Op::uniform && first == float_bits(dtype_, call_.low);
    return Identity{kConstant, "every wrong element is " + value_text(dtype_, first) +
                                   (is_low ? ", which is low" : "")};
  }

  [[nodiscard]] Found rearranged_bits() const {
    const int bits = width(dtype_);
    if (is_float(dtype_) && all([&](const WrongElement& e) {
          return right(e) * actual(e) < 0 &&
                 is_close(answered_, {0, e.actual ^ u64{1} << (bits - 1), e.right});
        }) &&
        (bits > 16 || wrong_.size() > 1))
      return Identity{"sign-flipped", "values have the wrong sign: " + example(worst()),
                      Layer::transform};
    if (!has_bits_to_match()) return {};
    if (all([&](const WrongElement& e) {
          return e.actual == __builtin_bswap64(e.right) >> (64 - bits);
        }))
      return Identity{"bytes-swapped", "each value has its bytes in reverse order", Layer::bits};
    if (all([&](const WrongElement& e) {
          return e.actual == low_bits(e.right << bits / 2 | e.right >> bits / 2, bits);
        }))
      return Identity{"halves-swapped", "each value has its two halves swapped", Layer::bits};
    return {};
  }

  [[nodiscard]] Found narrower() const {
    std::set<u64> distinct;
    for (const WrongElement& e : wrong_) distinct.insert(e.actual);
    if (!is_float(dtype_) || distinct.size() < kFewestAlike || !all_close()) return {};
    for (const DType narrow : {DType::bf16, DType::f16, DType::f32}) {
      if (precision(narrow) < precision(dtype_) && width(narrow) < width(dtype_) &&
          all([&](const WrongElement& e) { return round_to(narrow, actual(e)) == actual(e); }))
        return Identity{"narrow-precision",
                        fmt::format("the values have only the precision of {}: {}", name(narrow),
                                    example(worst())),
                        Layer::transform};
    }
    return {};
  }

  // Small errors are matched by many calls, so then the elements that are right must match too.
  [[nodiscard]] bool is_given_by(const Profile& profile, const Call& call) const {
    const auto some = wrong_.first(std::min(wrong_.size(), kElementsTried));
    const Expecter other = [&](Range range) {
      return expect(profile, call, range, {answered_.normal});
    };
    return std::all_of(some.begin(), some.end(),
                       [&](const WrongElement& e) {
                         // The other words of a key may be right, and must be the other call's too.
                         const u64 words = gives_keys(call_.op) && request_.windows.empty()
                                               ? profile.key_width
                                               : 1;
                         if (words == 1) return accepts(other({e.position, 1}), 0, e.actual);
                         const Range key{e.position / words * words, words};
                         return other(key).first.bytes == answered_.output.data().slice(key).bytes;
                       }) &&
           (!all_close() ||
            agreement(answered_.output.from(wrong_.front().position, kPieceSize), other).holds());
  }

  [[nodiscard]] Found another_call() const {
    if (!has_bits_to_match()) return {};
    Found found;
    Call matched;
    std::vector<std::string> texts;
    for (const Misreading& other : misreadings_of(answered_.profile, request_, earlier_)) {
      if ((found && other.id != found->id) || std::ranges::count(texts, other.text) > 0 ||
          other.call == matched || !is_given_by(answered_.profile, other.call))
        continue;
      found = {other.id, "", other.layer};
      texts.push_back(other.text);
      // Two ways to misread a view can give one key here, and not with other strides.
      if (draws(call_.op) && other.id != "key-view-misread") matched = other.call;
    }
    // Another element's values are also those of another counter, and another row's those of a key
    // that happens to be like its own. That is the longer way round.
    if (found && (found->id.starts_with("counter-") || found->id == "misread-key")) {
      Found moved = displaced();
      if (moved && (found->id != "misread-key" || moved->id == "other-key" ||
                    wrong_.size() < answered_.output.size() * 3 / 4))
        return moved;
    }
    // Another parameter would have changed more than a few values.
    if (found && found->id == kMisreadParameter && wrong_.size() * 64 < answered_.output.size()) {
      if (Found scaled = affine()) return scaled;
    }
    if (found) {
      found->text = fmt::format("the values are those of {}", fmt::join(texts, ", or of "));
      return found;
    }
    if (earlier_ && answered_.profile.has(earlier_->feature()) &&
        !refusal(answered_.profile, *earlier_) &&
        output_dtype(answered_.profile, *earlier_) == dtype_ &&
        whole_output(answered_.profile, *earlier_).count > wrong_.back().position &&
        is_given_by(answered_.profile, *earlier_))
      return Identity{"stale", "the values are those of the earlier call"};
    return {};
  }

  [[nodiscard]] Found displaced() const {
    return all_close() ? Found{} : find_displacement(answered_, wrong_);
  }

  // Of bernoulli, which compares a unit uniform with p.
  [[nodiscard]] Found other_threshold() const {
    if (call_.op != Op::bernoulli) return {};
    const Profile& profile = answered_.profile;
    std::set<double> units;
    for (const WrongElement& e : wrong_) {
      double unit = 0;
      profile.unit_uniform(profile, profile.locate(profile, call_, e.position), call_.dtype,
                           {&unit, 1});
      if (e.actual != (1 ^ wrong_.front().right) ||
          std::abs(unit - call_.p) > exp2i(3 - precision(call_.dtype)))
        return {};
      units.insert(unit);
    }
    return Identity{"other-threshold",
                    fmt::format("a value is {} where its uniform is {} p, such as {}: p is rounded "
                                "in another way, or the comparison is another",
                                wrong_.front().actual,
                                units.contains(call_.p) ? "equal to" : "next to", *units.begin()),
                    Layer::transform};
  }

  [[nodiscard]] Found other_bits() const { return find_bit_source(answered_, wrong_); }

  [[nodiscard]] Found radius_or_angle() const {
    const auto blame = blame_radius_or_angle(answered_, wrong_);
    if (!blame) return {};
    return Identity{"radius-or-angle", *blame + ": " + example(worst()), Layer::transform};
  }

  [[nodiscard]] Found other_rounds() const {
    constexpr int kMostRounds = 24;
    Profile other = answered_.profile;
    for (other.block.rounds = 1; has_bits_to_match() && other.block.rounds <= kMostRounds;
         ++other.block.rounds) {
      if (is_given_by(other, call_))
        return Identity{"round-count",
                        fmt::format("the values are those of {} rounds, not {}", other.block.rounds,
                                    answered_.profile.block.rounds),
                        Layer::block};
    }
    return {};
  }

  [[nodiscard]] Found inaccurate() const {
    if (!is_float(dtype_)) return {};
    const auto close = std::count_if(wrong_.begin(), wrong_.end(),
                                     [&](const WrongElement& e) { return is_close(answered_, e); });
    if (static_cast<size_t>(close) < wrong_.size() - wrong_.size() / 8) return {};
    const auto are_all = [&](const auto& test) {
      return wrong_.size() >= kFewestAlike &&
             all([&](const WrongElement& e) { return test(actual(e), right(e)); });
    };
    // The direction can be another with other parameters.
    const char* way =
        are_all(std::greater()) ? "; in one draw, all are too high"
        : are_all(std::less())  ? "; in one draw, all are too low"
        : are_all([](double one, double other) { return std::abs(one) < std::abs(other); })
            ? "; in one draw, all are too near 0"
            : "";
    if (operation(call_.op).accuracy == Accuracy::bounded) {
      const auto blame = blame_radius_or_angle(answered_, wrong_);
      return Identity{kInaccurate,
                      "values are near the right ones, but outside their error bound: " +
                          example(worst()) + way + (blame ? "; " + *blame : ""),
                      Layer::transform};
    }
    constexpr Int kMostUlps = 1024;
    const Int steps = float_rank(dtype_, worst().actual) - float_rank(dtype_, worst().right);
    return Identity{kInaccurate,
                    fmt::format("values are near the right ones: {}{}{}", example(worst()),
                                std::max(steps, -steps) <= kMostUlps
                                    ? fmt::format(", {} ulp away", decimal(std::max(steps, -steps)))
                                    : "",
                                way),
                    Layer::transform};
  }

  // Of a 16-bit uniform, whose last rounding is from a number that the oracle has.
  [[nodiscard]] Found other_rounding() const {
    if (call_.op != Op::uniform || width(dtype_) != 16 || wrong_.size() < 8) return {};
    const Profile& profile = answered_.profile;
    const auto unrounded = [&](const WrongElement& e) {
      double value = 0;
      profile.unit_uniform(profile, profile.locate(profile, call_, e.position), dtype_,
                           {&value, 1});
      profile.scale(call_, Fusing::unfused, {&value, 1});
      return value;
    };
    const auto is_neighbour = [&](const WrongElement& e) {
      return e.actual == float_step(dtype_, e.right, unrounded(e) > right(e) ? 1 : -1);
    };
    if (!all(is_neighbour)) return {};
    const bool is_inward =
        all([&](const WrongElement& e) { return std::abs(actual(e)) < std::abs(unrounded(e)); });
    if (all([&](const WrongElement& e) { return actual(e) + right(e) == 2 * unrounded(e); }))
      return Identity{kInaccurate, "ties are not rounded to even: " + example(worst()),
                      Layer::transform};
    if (!is_inward) return {};
    return Identity{kInaccurate,
                    "values are cut short, and not rounded to nearest: " + example(worst()),
                    Layer::transform};
  }

  [[nodiscard]] Found other_formula() const {
    const auto formula = find_formula(answered_, wrong_);
    if (!formula) return {};
    return Identity{kInaccurate, fmt::format("values are as if {}: {}", *formula, example(worst())),
                    Layer::transform};
  }

  [[nodiscard]] Found out_of_range() const {
    const auto found = std::find_if(wrong_.begin(), wrong_.end(), [&](const WrongElement& e) {
      return is_out_of_range(answered_, e.actual);
    });
    if (found == wrong_.end()) return {};
    const bool is_bound =
        call_.op == Op::randint && integer_value(dtype_, found->actual) == call_.int_high;
    return Identity{
        kOutOfRange,
        fmt::format("values leave the sampler's range: {} gives {}{}", parameters_text(call_),
                    value_text(dtype_, found->actual), is_bound ? ", the excluded bound" : "")};
  }

  [[nodiscard]] Found some_bits() const {
    u64 differing = 0;
    u64 set = 0;
    u64 clear = 0;
    for (const WrongElement& e : wrong_) {
      differing |= e.actual ^ e.right;
      set |= e.actual;
      clear |= ~e.actual;
    }
    const bool all_vary = call_.op == Op::bits || gives_keys(call_.op);
    const int agreeing = width(dtype_) - std::popcount(differing);
    if (!all_vary || agreeing * wrong_.size() < 2 * kBitsToMatch || wrong_.size() < 8) return {};
    const char* how = (set & differing) == 0     ? ", which are 0"
                      : (clear & differing) == 0 ? ", which are 1"
                                                 : "";
    return Identity{kSomeBits,
                    fmt::format("values are right but for bits {}{}", bits_text(differing), how),
                    Layer::bits};
  }

  // Of randint: a mask would serve only if the width were a power of two.
  [[nodiscard]] Found masked() const {
    if (call_.op != Op::randint || wrong_.size() < kFewestAlike) return {};
    const auto mask = static_cast<u64>(call_.int_high - call_.int_low - 1);
    const auto is_within = [&](u64 bits) {
      return (static_cast<u64>(integer_value(dtype_, bits) - call_.int_low) & ~mask) == 0;
    };
    const auto rightly =
        std::ranges::count_if(wrong_, [&](const WrongElement& e) { return is_within(e.right); });
    if (wrong_.size() - rightly < kFewestAlike ||
        static_cast<size_t>(rightly) > wrong_.size() / 2 ||
        !all([&](const WrongElement& e) { return is_within(e.actual); }))
      return {};
    return Identity{
        kSomeBits,
        fmt::format("each value, less `low`, has only bits that the width less 1 has, as "
                    "if the width were taken for a power of two: {}",
                    example(worst())),
        Layer::transform};
  }

  // Each integer is off by the same power of two.
  [[nodiscard]] Found one_carry() const {
    if (call_.op != Op::bits && !gives_keys(call_.op)) return {};
    const int bits = width(dtype_);
    const auto distance = [&](const WrongElement& e) {
      return std::min(low_bits(e.actual - e.right, bits), low_bits(e.right - e.actual, bits));
    };
    const u64 first = distance(wrong_.front());
    // Of a wrong value's bits, this many go to choosing the power and its sign.
    const u64 chosen = std::bit_width(static_cast<unsigned>(bits));
    if (!std::has_single_bit(first) || bits * wrong_.size() < kBitsToMatch + chosen ||
        !all([&](const WrongElement& e) { return distance(e) == first; }))
      return {};
    // Among many, a carry would have gone on into the next bit.
    if (wrong_.size() >= 8 &&
        all([&](const WrongElement& e) { return (e.actual ^ e.right) == first; }))
      return {};
    const int bit = std::countr_zero(first);
    return Identity{
        kSomeBits,
        fmt::format("values are off by exactly {}, as if bit {} gained or lost a carry: {}",
                    amount_text(first), bit, example(wrong_.front()))};
  }

  // Each integer is off by the same amount, which is no power of two.
  [[nodiscard]] Found one_difference() const {
    if (call_.op != Op::bits && !gives_keys(call_.op)) return {};
    const int bits = width(dtype_);
    const auto excess = [&](const WrongElement& e) { return low_bits(e.actual - e.right, bits); };
    const u64 first = excess(wrong_.front());
    const u64 size = std::min(first, low_bits(-first, bits));
    // One word alone may as well be a small number in place of 0.
    if (std::has_single_bit(size) || (wrong_.size() == 1 && size > 255) ||
        bits * wrong_.size() < kBitsToMatch + std::bit_width(size) + 1 ||
        !all([&](const WrongElement& e) { return excess(e) == first; }))
      return {};
    const u64 words = answered_.profile.key_width;
    const u64 word = wrong_.front().position % words;
    const bool is_one_word = gives_keys(call_.op) &&
                             all([&](const WrongElement& e) { return e.position % words == word; });
    return Identity{
        kSomeBits,
        fmt::format(
            "{} is {} too {}: {}",
            is_one_word ? fmt::format("word {} of each wrong key", word) : "each wrong value",
            amount_text(size), size == first ? "high" : "low", example(wrong_.front()))};
  }

  [[nodiscard]] Found affine() const {
    if (wrong_.size() < 8 || gives_keys(call_.op) || call_.op == Op::bernoulli) return {};
    const auto by_right = [&](const auto& a, const auto& b) { return right(a) < right(b); };
    const auto least = std::min_element(wrong_.begin(), wrong_.end(), by_right);
    const auto greatest = std::max_element(wrong_.begin(), wrong_.end(), by_right);
    const double span = right(*greatest) - right(*least);
    const double slope = (actual(*greatest) - actual(*least)) / span;
    const double shift = actual(*least) - slope * right(*least);
    const double room =
        std::abs(slope) * span * (is_float(dtype_) && width(dtype_) == 16 ? 0x1p-6 : 0x1p-16);
    const auto inside = std::count_if(wrong_.begin(), wrong_.end(), [&](const auto& e) {
      return by_right(*least, e) && by_right(e, *greatest);
    });
    if (inside < 6 || !all([&](const WrongElement& e) {
          return std::abs(slope * right(e) + shift - actual(e)) <= room;
        }))
      return {};
    return Identity{"scaled",
                    fmt::format("each value is the right one times {:.6g}, plus {:.6g}", slope,
                                std::abs(shift) <= room ? 0 : shift),
                    Layer::transform};
  }

  const Answered& answered_;
  const Request& request_;
  std::span<const WrongElement> wrong_;
  const std::optional<Call>& earlier_;
  const Call& call_;
  DType dtype_;
};

}  // namespace

Identity identify(const Answered& answered, const Request& request,
                  std::span<const WrongElement> wrong, const std::optional<Call>& earlier) {
  if (wrong.empty())
    return {"mixed-fusing", "one call mixes the fused and the unfused form", Layer::transform};
  return Identifier(answered, request, wrong, earlier).identity();
}

}  // namespace conform
