#include "conformance/experiments/one_parameter.hpp"

#include <fmt/format.h>

namespace conform {
namespace {

using Answer = Specimen::Answer;
using Value = Parameter::Value;

// Limits in code are powers of two, or have few digits. Any other is where a fault begins to show.
bool is_round_limit(Int number) {
  const auto is_round = [](Int one) {
    if ((one & (one - 1)) == 0) return true;
    while (one % 10 == 0) one /= 10;
    return one < 100;
  };
  return number < 1024 || is_round(number) || is_round(number - 1) || is_round(number + 1);
}

// A number with two digits at most, or a power of two.
std::optional<double> round_number_within(double one, double other) {
  const auto [least, greatest] = std::minmax(one, other);
  const double middle = (one + other) / 2;
  for (const double rounded :
       {std::stod(fmt::format("{:.2g}", middle)),
        std::copysign(std::exp2(std::round(std::log2(std::abs(middle)))), middle)}) {
    if (least <= rounded && rounded <= greatest) return rounded;
  }
  return std::nullopt;
}

class QuantityShrinker {
 public:
  QuantityShrinker(Specimen& specimen, const Quantity& quantity)
      : specimen_(specimen), parameter_(quantity.parameter), noun_(quantity.noun) {}

  void shrink() {
    const Value value = given();
    if (const auto* real = std::get_if<double>(&value)) return shrink_real(*real);
    if (const auto* integer = std::get_if<Int>(&value)) return shrink_integer(*integer);
    shrink_list(std::get<std::vector<double>>(value));
  }

 private:
  [[nodiscard]] Value given() const { return parameter_.get(specimen_.call()); }
  [[nodiscard]] Request with(const Value& value) const {
    return with_value(specimen_, parameter_, value);
  }
  Answer adopt(const Value& value) { return specimen_.adopt(with(value)); }
  Answer test(const Value& value) { return specimen_.test(with(value)); }
  bool surely_passes(const Value& value) { return specimen_.surely_passes(with(value)); }

  // `phrase` has what follows the noun.
  template <class Number>
  void note(Condition phrase, const std::function<bool(Number)>& is_met) {
    phrase.factor = Factor::parameters;
    phrase.text = fmt::format("{} {}", noun_, phrase.text);
    specimen_.note(
        {phrase, [get = parameter_.get, op = specimen_.call().op, is_met](const Request& other) {
           return other.call.op == op && is_met(std::get<Number>(get(other.effective_call())));
         }});
  }

  template <class Number>
  void note_not_default(const Condition& phrase) {
    note<Number>(phrase, [fallback = std::get<Number>(parameter_.fallback)](const Number& value) {
      return value != fallback;
    });
  }

  static Condition such_as(const std::string& value) {
    return {.text = "such as " + value, .is_example = true};
  }

  // What these values all do, leaving out those that cannot be asked.
  Answer answer_of_all(std::initializer_list<double> values) {
    std::set<Answer> answers;
    for (const double value : values) answers.insert(test(value));
    answers.erase(Answer::unknown);
    is_mixed_ |= answers.size() > 1;
    return answers.size() == 1 ? *answers.begin() : Answer::unknown;
  }

  void shrink_real(double value) {
    const double fallback = std::get<double>(parameter_.fallback);
    const auto fails_at = [&](double other) { return adopt(other) == Answer::fails; };
    const auto is_simpler = [&](std::initializer_list<double> values) {
      return std::ranges::any_of(values, fails_at);
    };
    const auto example = [&] { return fmt::to_string(std::get<double>(given())); };
    if (is_simpler({fallback + 2, fallback / 2 + 0.25, fallback - 2, 5.5, fallback + 0.25})) {
      if (!note_side() && !note_real_limit()) note_not_default<double>(such_as(example()));
      return;
    }
    if (note_real_limit()) return;
    // Under a fault of rounding, any one value can come out right.
    if (is_simpler({fallback + 0.1, fallback + 0.7, fallback + 0.3})) {
      const double round = std::round(std::get<double>(given()) * 32) / 32;
      return note_not_default<double>(
          such_as(example() + (test(round) == Answer::passes
                                   ? fmt::format(", and not one of few bits such as {}", round)
                                   : "")));
    }
    note_magnitude(value);
  }

  // True if any value but the default fails, or any on one side of it or of 0.
  bool note_side() {
    const double fallback = std::get<double>(parameter_.fallback);
    const double value = std::get<double>(given());
    if (value < 0 && fallback >= 0 && test(-value) == Answer::passes &&
        test(-0.7) == Answer::fails && test(value - 3) == Answer::fails && surely_passes(0.7) &&
        surely_passes(2.3) && surely_passes(5.1)) {
      note<double>({.text = "below 0"}, [](double other) { return other < 0; });
      return true;
    }
    const double way = value < fallback ? -1 : 1;
    const auto side = [&](double sign) {
      return answer_of_all(
          {fallback + sign * 0.1875, fallback + sign * 0.375, fallback + sign * 3.25});
    };
    if (side(way) != Answer::fails) return false;
    if (side(-way) != Answer::passes) {
      if (!is_mixed_) note_not_default<double>({.text = fmt::format("other than {}", fallback)});
      return !is_mixed_;
    }
    note<double>({.text = fmt::format("{} {}", way < 0 ? "below" : "above", fallback)},
                 [=](double other) { return (other - fallback) * way > 0; });
    return true;
  }

  // A method that changes at a round number.
  bool note_real_limit() {
    constexpr int kHalvings = 15;
    const double fallback = std::get<double>(parameter_.fallback);
    const double value = std::get<double>(given());
    if (specimen_.is_costly() || !(std::abs(value) < 0x1p20) ||
        (value != 0 && std::abs(value) < 0x1p-20))
      return false;
    double passing = fallback;
    double failing = value;
    for (int turn = 0, fine = 0; fine < kHalvings && turn < 3 * kHalvings; ++turn) {
      const bool is_near =
          std::abs(failing - passing) <= std::max(std::abs(failing), std::abs(passing)) / 2;
      if (is_near && ++fine > kHalvings / 2 && !round_number_within(passing, failing)) return false;
      const double middle = passing * failing > 0 && !is_near
                                ? std::copysign(std::sqrt(passing * failing), failing)
                                : (passing + failing) / 2;
      const Answer answer = test(middle);
      if (answer == Answer::unknown) return false;
      (answer == Answer::fails ? failing : passing) = middle;
    }
    const auto limit = round_number_within(passing, failing);
    if (!limit || *limit == 0) return false;
    const double way = value < fallback ? -1 : 1;
    const double step = way * std::abs(*limit);
    if (answer_of_all({*limit + step / 16, *limit + step * 0.3, *limit + step * 0.7}) !=
            Answer::fails ||
        answer_of_all({*limit - step / 16, *limit + (fallback - *limit) * 0.3,
                       *limit + (fallback - *limit) * 0.7}) != Answer::passes)
      return false;
    note<double>({.text = test(*limit) == Answer::fails
                              ? fmt::format("of {} or {}", *limit, way < 0 ? "less" : "more")
                              : fmt::format("{} {}", way < 0 ? "below" : "above", *limit)},
                 [=](double other) { return (other - *limit) * way >= 0; });
    return true;
  }

  // Towards 1, by powers of two.
  void note_magnitude(double value) {
    const double sign = std::copysign(1.0, value);
    const int exponent = value == 0 ? 0 : std::ilogb(value);
    const int way = exponent < 0 ? -1 : 1;
    const auto power = [&](Int steps) {
      return sign * std::ldexp(1.0, way * static_cast<int>(steps));
    };
    if (std::abs(exponent) < 3 || test(power(std::abs(exponent))) != Answer::fails)
      return note_not_default<double>(such_as(fmt::to_string(value)));
    const Int steps = least_failing(0, std::abs(exponent),
                                    [&](Int tried) { return test(power(tried)) == Answer::fails; });
    // The value stays as it is, since at its limit a fault shows in few elements.
    const double passing = std::abs(power(steps - 1));
    note<double>({.text = fmt::format("of about 2^{} or {}", way * static_cast<int>(steps),
                                      way < 0 ? "nearer 0" : "further from 0"),
                  .is_example = !surely_passes(power(std::max<Int>(steps - 3, 0))),
                  .is_tiny = way < 0},
                 [=](double other) {
                   return way < 0 ? std::abs(other) < passing * 64 : std::abs(other) > passing / 64;
                 });
  }

  void shrink_integer(Int value) {
    const Int fallback = std::get<Int>(parameter_.fallback);
    if (adopt(fallback + 1) == Answer::fails)
      return note_not_default<Int>({.text = "other than " + decimal(fallback)});
    const Int sign = value < fallback ? -1 : 1;
    if (value < 0 && adopt(Int{-1}) == Answer::fails) return note_integers_from(1, -1);
    if (value * sign > 0 && note_limit(value * sign, std::max<Int>(fallback * sign, 0), sign))
      return;
    if (adopt(fallback + 3) != Answer::fails) adopt(fallback + 20);
    // Its highest bit may be only one way to be past some limit.
    if (const Int now = std::get<Int>(given()); now > pow2(16) && now < pow2(64)) {
      const int top = std::bit_width(static_cast<u64>(now)) - 1;
      const Int rest = now - pow2(top);
      for (const int bit : {8, 16, 31, 32, 53}) {
        if (bit < top && rest < pow2(bit) && adopt(pow2(bit) + rest) == Answer::fails) break;
      }
    }
    if (note_one_value(std::get<Int>(given()))) return;
    note_not_default<Int>(such_as(amount_text(std::get<Int>(given())) + magnitudes_text()));
  }

  // Where some positive values fail and others do not, they may all be of middling size.
  std::string magnitudes_text() {
    if (specimen_.is_costly() || std::get<Int>(given()) <= 0) return "";
    std::set<int> failing{
        static_cast<int>(std::bit_width(static_cast<u64>(std::get<Int>(given()))))};
    std::set<int> passing;
    for (int bits = 4; bits <= 64; ++bits) {
      const Answer answer = test(specimen_.dice.within({pow2(bits - 1) + 1, pow2(bits) - 1}));
      if (answer != Answer::unknown) (answer == Answer::fails ? failing : passing).insert(bits);
    }
    const int least = *failing.begin();
    const int most = *failing.rbegin();
    const auto passes_beyond =
        std::ranges::count_if(passing, [&](int bits) { return bits > most; });
    // A narrow band is telling by itself, and a wide one if most of it fails.
    if (passes_beyond < 8 || (most - least > 1 && 2 * std::ssize(failing) <= most - least) ||
        failing.size() < 2)
      return "";
    return fmt::format(" (of one tried in each octave, only some from 2^{} to 2^{} fail)",
                       least - 1, most);
  }

  // A slip of one in a comparison leaves one value wrong.
  bool note_one_value(Int value) {
    const auto others = {value - 1, value + 1, value - 2, value + 2,
                         value / 2, 2 * value, 3 * value, value + 256};
    if (std::ranges::any_of(
            others, [&](Int other) { return other != value && test(other) == Answer::fails; }))
      return false;
    if (test(value - 1) == Answer::unknown || test(value + 1) == Answer::unknown) return false;
    note_not_default<Int>(such_as(amount_text(value) + ", and not one beside it"));
    return true;
  }

  // The magnitudes with this sign fail from `least` on. A narrower type's path also has an end.
  void note_integers_from(Int least, Int sign) {
    // A round number is often right where its neighbours are not.
    const auto passes_at = [&](Int magnitude) {
      return test(sign * magnitude) == Answer::passes &&
             test(sign * (magnitude + magnitude / 7 + 1)) != Answer::fails;
    };
    std::optional<Int> end;
    for (const int bits : {8, 12, 16, 24, 31, 32, 40, 53, 62}) {
      const Int beyond = pow2(bits) + pow2(bits) / 7;
      if (end || specimen_.is_costly() || beyond <= 2 * least || !passes_at(beyond) ||
          !passes_at(beyond + beyond / 3))
        continue;
      end = least_failing(least, beyond, passes_at);
    }
    if (end && (*end < least + 8 || !is_round_limit(*end) || passes_at(least + (*end - least) / 3)))
      end.reset();
    const std::string from = amount_text(sign * least);
    note<Int>(
        {.text = end         ? fmt::format("from {} to {}", sign > 0 ? from : amount_text(1 - *end),
                                   sign > 0 ? amount_text(*end - 1) : from)
                         : sign > 0 ? fmt::format("of {} or more", from)
                 : least > 1 ? fmt::format("of {} or less", from)
                             : "below 0"},
        [=](Int other) { return other * sign >= least && other * sign < end.value_or(pow2(65)); });
  }

  // Of the magnitudes with this sign, between one that passes and one that fails.
  bool note_limit(Int failing, Int passing, Int sign) {
    const auto at = [&](Int magnitude) { return test(sign * magnitude); };
    // Round numbers are often right under a fault of division, so each has a neighbour.
    const auto fails_near = [&](Int magnitude) {
      return at(magnitude) == Answer::fails ||
             (magnitude > passing + 8 && at(magnitude - magnitude / 7) == Answer::fails);
    };
    const Int least = least_failing(passing, failing, fails_near);
    // Where a fault only begins to show, it shows in few values, so the value stays as it is.
    if (!is_round_limit(least)) {
      const auto fails_within = [&](Int from) {
        return at(from + from / 3) == Answer::fails || at(from + from / 7 * 5) == Answer::fails;
      };
      const int exponent = std::bit_width(static_cast<u64>(least)) - 1;
      if (fails_within(least / 16) || fails_within(least / 256)) return false;
      note<Int>({.text = fmt::format("such as {}, and not one that is far short of {}2^{}{}",
                                     amount_text(sign * failing), sign < 0 ? "-" : "", exponent,
                                     magnitudes_text()),
                 .is_example = true},
                [=](Int other) { return other * sign >= least / 16; });
      return true;
    }
    const bool fails_there = adopt(sign * least) == Answer::fails;
    // It is a limit only if values on each side of it agree.
    int failures_above = 0;
    for (const Int above : {least + 1, least + 2, least + (failing - least) / 3, least + least / 3})
      failures_above += at(above) != Answer::passes ? 1 : 0;
    const auto fails_below = [&](Int below) {
      return below > passing && at(below) == Answer::fails;
    };
    if (!fails_there || (least == failing && at(2 * least - 1) != Answer::fails) ||
        failures_above < 3 || fails_below(least - 2) || fails_below(least - least / 3))
      return false;
    // Where only some values fail, a round number can pass for a limit by chance.
    for (int turn = 0; turn < 16 && least > 16 && !specimen_.is_costly(); ++turn) {
      if (const Int below = specimen_.dice.within({least / 2, least - 2}); fails_below(below))
        return adopt(sign * below) == Answer::fails && note_limit(below, passing, sign);
    }
    note_integers_from(least, sign);
    return true;
  }

  // To as few of its first numbers as fail.
  void shrink_list(std::vector<double> list) {
    const size_t failing = list.size();
    const auto least = least_failing(1, failing, [&](Int count) {
      return adopt(std::vector(list.begin(), list.begin() + static_cast<std::ptrdiff_t>(count))) ==
             Answer::fails;
    });
    list.resize(static_cast<size_t>(least));
    note_not_default<std::vector<double>>(
        such_as(list.size() <= 8 ? fmt::format("[{}]", fmt::join(list, ", "))
                                 : fmt::format("these, of which there are {}", list.size())));
  }

  Specimen& specimen_;
  const Parameter& parameter_;
  const std::string& noun_;
  bool is_mixed_ = false;
};

}  // namespace

Quantity Quantity::of(const Parameter& parameter) {
  const bool has_vowel =
      std::string_view("aeiou").find(parameter.name.front()) != std::string_view::npos;
  return {parameter, fmt::format("{}`{}`",
                                 parameter.type == Parameter::Type::reals ? ""
                                 : has_vowel                              ? "an "
                                                                          : "a ",
                                 parameter.name)};
}

Request with_value(const Specimen& specimen, const Parameter& parameter, const Value& value) {
  return with_parameters(specimen.request(), [&](Call& call) { parameter.set(call, value); });
}

void shrink_quantity(Specimen& specimen, const Quantity& quantity) {
  QuantityShrinker(specimen, quantity).shrink();
}

}  // namespace conform
