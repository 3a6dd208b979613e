// Which parameters a failure needs, and from which values on.
#include <fmt/format.h>

#include "conformance/experiments/specimen.hpp"
#include "vectors/inputs/parameters.hpp"

namespace conform {
namespace {

using Answer = Specimen::Answer;
using Value = Parameter::Value;

void start_at_zero(Call& call) { call.int_high -= std::exchange(call.int_low, 0); }

class ParameterShrinker {
 public:
  ParameterShrinker(Specimen& specimen, const Parameter& parameter)
      : specimen_(specimen), parameter_(parameter) {}

  [[nodiscard]] bool is_default() const { return given() == parameter_.fallback; }
  Answer adopt(const Value& value) { return specimen_.adopt(with(value)); }

  void shrink() {
    if (const Value value = given(); const auto* real = std::get_if<double>(&value)) {
      shrink_real(*real);
    } else if (const auto* integer = std::get_if<Int>(&value)) {
      shrink_integer(*integer);
    }
  }

 private:
  [[nodiscard]] Value given() const { return parameter_.get(specimen_.call()); }
  [[nodiscard]] Request with(const Value& value) const {
    return with_parameters(specimen_.request(), [&](Call& call) { parameter_.set(call, value); });
  }
  bool surely_passes(const Value& value) { return specimen_.surely_passes(with(value)); }
  Answer test(const Value& value) { return specimen_.test(with(value)); }

  // `high` stands for the width if the range fails further up too.
  std::string noun() {
    const auto move_up = [](Call& call) {
      call.int_low += 5;
      call.int_high += 5;
    };
    const bool is_width =
        specimen_.call().op == Op::randint && specimen_.call().int_low == 0 &&
        parameter_.name == "high" &&
        specimen_.test(with_parameters(specimen_.request(), move_up)) == Answer::fails;
    return is_width ? "a width, `high` - `low`," : fmt::format("a `{}`", parameter_.name);
  }

  // `phrase` has what follows the parameter's name.
  template <class Number>
  void note(Condition phrase, const std::function<bool(Number)>& is_met) {
    phrase.factor = Factor::parameters;
    phrase.text = fmt::format("{} {}", noun(), phrase.text);
    specimen_.note(
        {phrase, [&parameter = parameter_, mine = specimen_.call(), is_met](const Request& other) {
           Call call = other.effective_call();
           if (mine.int_low == 0) start_at_zero(call);
           return call.op == mine.op && is_met(std::get<Number>(parameter.get(call)));
         }});
  }

  template <class Number>
  void note_not_default(const Condition& phrase) {
    note<Number>(phrase, [fallback = std::get<Number>(parameter_.fallback)](Number value) {
      return value != fallback;
    });
  }

  static Condition such_as(const std::string& value) {
    return {.text = "such as " + value, .is_example = true};
  }

  void shrink_real(double value) {
    const double fallback = std::get<double>(parameter_.fallback);
    const auto fails_at = [&](double other) { return adopt(other) == Answer::fails; };
    for (const double exact : {fallback + 2, fallback / 2 + 0.25, fallback - 2, 5.5}) {
      if (!fails_at(exact)) continue;
      const bool needs_sign = exact < 0 && fallback >= 0 && test(-exact) == Answer::passes &&
                              test(-0.7) == Answer::fails && test(exact - 3) == Answer::fails &&
                              surely_passes(0.7) && surely_passes(2.3) && surely_passes(5.1);
      if (!needs_sign && test(fallback + 3.25) == Answer::passes)
        return note_not_default<double>(such_as(fmt::to_string(exact)));
      return needs_sign
                 ? note<double>({.text = "below 0"}, [](double other) { return other < 0; })
                 : note_not_default<double>({.text = fmt::format("other than {}", fallback)});
    }
    // Under a fault of rounding, any one value can come out right.
    if (fails_at(fallback + 0.1) || fails_at(fallback + 0.7) || fails_at(fallback + 0.3))
      return note_not_default<double>(
          such_as(fmt::format("{}, which must be rounded", std::get<double>(given()))));

    // Towards 1, by powers of two.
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
    if (value < 0 && adopt(Int{-1}) == Answer::fails)
      return note<Int>({.text = "below 0"}, [](Int other) { return other < 0; });
    if (value * sign > 0 && note_limit(value * sign, std::max<Int>(fallback * sign, 0), sign))
      return;
    if (adopt(fallback + 3) != Answer::fails) adopt(fallback + 20);
    note_not_default<Int>(such_as(amount_text(std::get<Int>(given()))));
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
    const bool fails_there = adopt(sign * least) == Answer::fails;
    // It is a limit only if values on each side of it agree.
    int failures_above = 0;
    for (const Int above : {least + 1, least + 2, least + (failing - least) / 3, least + least / 3})
      failures_above += at(above) != Answer::passes ? 1 : 0;
    const auto fails_below = [&](Int below) {
      return below > passing && at(below) == Answer::fails;
    };
    if (!fails_there || (least == failing && at(2 * least + 1) != Answer::fails) ||
        failures_above < 3 || fails_below(least - 2) || fails_below(least - least / 3))
      return false;
    note<Int>(
        {.text = fmt::format("of {} or {}", amount_text(sign * least), sign < 0 ? "less" : "more")},
        [=](Int other) { return other * sign >= least; });
    return true;
  }

  Specimen& specimen_;
  const Parameter& parameter_;
};

// Defaults often have a path of their own.
void note_defaults(Specimen& specimen) {
  const Call call = specimen.call();
  std::vector<Call> others;
  if (draws(call.op)) {
    for (const auto& [label, set] : parameter_sets(specimen.profile, call.feature())) {
      if (!has_default_parameters(set) && others.size() < 3) others.push_back(set);
    }
  } else if (call.op != Op::split) {
    for (const Int value : {1, 7, 1000})
      others.push_back({.op = call.op, .seed = value, .value = value});
  }
  const auto passes = [&](const Call& other) {
    return specimen.test(with_parameters(specimen.request(), [&](Call& changed) {
      for (const Parameter& parameter : operation(call.op).parameters)
        parameter.set(changed, parameter.get(other));
    })) == Answer::passes;
  };
  if (others.empty() || !std::ranges::all_of(others, passes)) return;
  specimen.note(
      Factor::parameters,
      draws(call.op) ? "the default parameters"
                     : fmt::format("a `{}` of 0", operation(call.op).parameters.front().name),
      [](const Request& other) { return has_default_parameters(other.effective_call()); });
}

// True if it is enough that a range is empty, or reversed.
bool note_order_of_bounds(Specimen& specimen) {
  const Call call = specimen.call();
  if (call.op != Op::uniform && call.op != Op::randint) return false;
  const auto order = [](const Call& one) {
    return one.op == Op::uniform ? one.low <=> one.high : one.int_low <=> one.int_high;
  };
  const auto with_bounds = [&](int low, int high) {
    return with_parameters(specimen.request(), [&](Call& changed) {
      if (call.op == Op::uniform)
        std::tie(changed.low, changed.high) = std::pair(low, high);
      else
        std::tie(changed.int_low, changed.int_high) = std::pair(low, high);
    });
  };
  if (order(call) < 0 || specimen.test(with_bounds(3, 7)) != Answer::passes ||
      specimen.adopt(with_bounds(order(call) == 0 ? 3 : 7, 3)) != Answer::fails)
    return false;
  specimen.note(Factor::parameters,
                order(call) == 0 ? "a `low` equal to `high`" : "a `low` above `high`",
                [=](const Request& other) { return order(other.call) >= 0; });
  return true;
}

// True if it is enough that a range has a power of two of values: that often has a path of its own.
bool note_round_range(Specimen& specimen) {
  const auto width_of = [](const Call& call) { return call.int_high - call.int_low; };
  const auto is_round = [=](const Request& request) {
    const Int width = width_of(request.effective_call());
    return request.call.op == Op::randint && width > 0 && (width & (width - 1)) == 0;
  };
  const auto with_width = [&](Int width) {
    return with_parameters(specimen.request(),
                           [&](Call& call) { call.int_high = call.int_low + width; });
  };
  const Int width = width_of(specimen.call());
  if (!is_round(specimen.request()) || width < 4 ||
      specimen.test(with_width(width - 1)) != Answer::passes ||
      specimen.test(with_width(width - width / 4)) != Answer::passes ||
      specimen.test(with_width(width + 1)) == Answer::fails)
    return false;
  const bool others_fail = specimen.test(with_width(width / 2)) == Answer::fails ||
                           specimen.test(with_width(width * 2)) == Answer::fails;
  specimen.note(
      {{Factor::parameters, others_fail ? "a range whose width, `high` - `low`, is a power of two"
                                        : fmt::format("a range whose width, `high` - `low`, is {}",
                                                      amount_text(width))},
       is_round});
  if (specimen.call().int_low != 0) {
    specimen.note_example(
        Factor::parameters,
        fmt::format("a `low` such as {}, and not 0", amount_text(specimen.call().int_low)),
        [](const Request& other) { return other.call.int_low != 0; });
  }
  return true;
}

// A default beside a parameter that matters, such as a std of 1, may choose a path.
void note_default_beside(Specimen& specimen, const Parameter& parameter) {
  if (parameter.type != Parameter::Type::real || specimen.kept_words != 0) return;
  const double fallback = std::get<double>(parameter.fallback);
  for (const double step : {0.3, -0.45, 1.0}) {
    const Request other = with_parameters(
        specimen.request(), [&](Call& call) { parameter.set(call, fallback + step); });
    if (specimen.test(other) != Answer::passes) return;
  }
  specimen.note_example(Factor::parameters,
                        fmt::format("a `{}` such as the default, {}", parameter.name, fallback),
                        [](const Request&) { return true; });
}

}  // namespace

void shrink_parameters(Specimen& specimen) {
  const Op op = specimen.call().op;
  std::vector<const Parameter*> parameters;
  for (const Parameter& parameter : operation(op).parameters) {
    if (parameter.type != Parameter::Type::count) parameters.push_back(&parameter);
  }
  const auto adopt = [&](const std::function<void(Call&)>& change) {
    const Request changed = with_parameters(specimen.request(), change);
    return changed.effective_call() == specimen.call() ? Answer::fails : specimen.adopt(changed);
  };
  const Answer with_defaults = adopt([&](Call& call) {
    for (const Parameter* parameter : parameters) parameter->set(call, parameter->fallback);
  });
  // Values that few keys have may be wrong only under these parameters by chance.
  if (with_defaults == Answer::fails && specimen.kept_words == 0) note_defaults(specimen);
  if (with_defaults != Answer::passes || note_order_of_bounds(specimen)) return;

  // A range often matters by its width alone, and `high` then stands for that.
  if (op == Op::randint) adopt(start_at_zero);
  if (op == Op::randint && note_round_range(specimen)) return;
  for (const Parameter* parameter : parameters) {
    ParameterShrinker one(specimen, *parameter);
    if (!one.is_default()) one.adopt(parameter->fallback);
  }
  for (const Parameter* parameter : parameters) {
    ParameterShrinker one(specimen, *parameter);
    if (!one.is_default()) one.shrink();
  }
  const bool is_limit = std::ranges::none_of(specimen.needs(), [](const Need& need) {
    return need.condition.factor == Factor::parameters &&
           (need.condition.is_example || need.condition.is_tiny);
  });
  for (const Parameter* parameter : parameters) {
    if (is_limit && ParameterShrinker(specimen, *parameter).is_default())
      note_default_beside(specimen, *parameter);
  }
}

}  // namespace conform
