// Conditions on a range as a whole: on its width, its place, or how its bounds relate.
#include <fmt/format.h>

#include "conformance/experiments/one_parameter.hpp"

namespace conform {
namespace {

using Answer = Specimen::Answer;

template <class Number>
class RangeShrinker {
 public:
  explicit RangeShrinker(Specimen& specimen)
      : specimen_(specimen),
        low_(operation(specimen.call().op).parameters[0]),
        high_(operation(specimen.call().op).parameters[1]) {}

  bool shrink() {
    if (note_order() || note_symmetry()) return true;
    const Number start = std::get<Number>(low_.fallback);
    const Number end = std::get<Number>(high_.fallback);
    if (low() != start && (kIsReal || adopt(start, start + width()) != Answer::fails))
      adopt(start, high());
    if (low() == start && goes_by_width()) {
      shrink_width(true);
      return true;
    }
    // One bound may be enough.
    if (low() == start || high() == end || (low() < end && adopt(low(), end) == Answer::fails))
      return false;
    if (note_fixed_width()) return true;
    const bool is_any_width = adopt(high() - (end - start), high()) == Answer::fails ||
                              adopt(low(), low() + (end - start)) == Answer::fails;
    shrink_place();
    if (!is_any_width && width() != end - start) shrink_width(false);
    return true;
  }

 private:
  static constexpr bool kIsReal = std::is_same_v<Number, double>;

  [[nodiscard]] Number low() const { return std::get<Number>(low_.get(specimen_.call())); }
  [[nodiscard]] Number high() const { return std::get<Number>(high_.get(specimen_.call())); }
  [[nodiscard]] Number width() const { return high() - low(); }
  [[nodiscard]] Request with(Number from, Number to) const {
    return with_parameters(specimen_.request(), [&](Call& call) {
      low_.set(call, from);
      high_.set(call, to);
    });
  }
  Answer test(Number from, Number to) { return specimen_.test(with(from, to)); }
  Answer adopt(Number from, Number to) { return specimen_.adopt(with(from, to)); }
  static std::string text(Number number) {
    if constexpr (kIsReal) {
      return fmt::to_string(number);
    } else {
      return amount_text(number);
    }
  }

  void note(const std::string& phrase, const std::function<bool(Number, Number)>& is_met,
            bool is_example = false) {
    specimen_.note(
        {{Factor::parameters, phrase, is_example},
         [&from = low_, &to = high_, op = specimen_.call().op, is_met](const Request& other) {
           return other.call.op == op && is_met(std::get<Number>(from.get(other.call)),
                                                std::get<Number>(to.get(other.call)));
         }});
  }

  // An empty range, or a reversed one.
  bool note_order() {
    const bool is_empty = low() == high();
    if (low() < high() || test(3, 7) != Answer::passes ||
        adopt(is_empty ? 3 : 7, 3) != Answer::fails)
      return false;
    note(fmt::format("a `{}` {} `{}`", low_.name, is_empty ? "equal to" : "above", high_.name),
         std::greater_equal());
    return true;
  }

  // A range around 0 can have a simpler formula.
  bool note_symmetry() {
    if (low() != -high() || low() == 0) return false;
    int failures = 0;
    for (const double size : {7.0, 3.0, 22.3, 100.7}) {
      const auto bound = static_cast<Number>(size);
      if (test(-bound, bound + 2) != Answer::passes || test(-bound - 2, bound) != Answer::passes)
        return false;
      failures += test(-bound, bound) == Answer::fails ? 1 : 0;
    }
    if (failures < 2) return false;
    note(fmt::format("a `{}` that is minus `{}`", low_.name, high_.name),
         [](Number from, Number to) { return from == -to; });
    return true;
  }

  // Of a range from the default `low`. Of reals, the bound is the simpler thing to name.
  bool goes_by_width() {
    const Number usual = std::get<Number>(high_.fallback) - std::get<Number>(low_.fallback);
    return !kIsReal && (width() <= usual || test(high() - usual, high()) != Answer::fails) &&
           (test(low() + 5, high() + 5) != Answer::passes ||
            test(low() - 5, high() - 5) == Answer::fails) &&
           test(low() - width(), low()) != Answer::passes;
  }

  // A width of 1, say, may be taken for the default range.
  bool note_fixed_width() {
    const Number given = width();
    for (const Number from : {Number{2}, Number{-7}, Number{16}}) {
      if (test(from, from + given) == Answer::passes ||
          specimen_.fails_somehow(with(from, from + given + given / 2 + 1)))
        return false;
    }
    if (adopt(2, 2 + given) != Answer::fails) return false;
    const auto is_power = [&](Number times) {
      return !kIsReal && test(2, 2 + given * times) == Answer::fails;
    };
    if (is_power(2)) return false;
    note(fmt::format("a range whose width, `{}` - `{}`, is {}", high_.name, low_.name, text(given)),
         [=](Number from, Number to) { return to - from == given; });
    note(
        fmt::format("a `{}` such as 2, and not {}", low_.name,
                    text(std::get<Number>(low_.fallback))),
        [](Number, Number) { return true; }, true);
    return true;
  }

  // Moves the range towards 0. An integer overflows at the bound that is further out, and a tail
  // begins at the nearer one.
  void shrink_place() {
    if (test(low() - 1, high() - 1) == Answer::unknown &&
        test(low() + 1, high() + 1) == Answer::unknown)
      return;
    Quantity place = Quantity::of((low() + high() < 0) != kIsReal ? low_ : high_);
    place.parameter.set = [&from = low_, &to = high_, get = place.parameter.get](
                              Call& call, const Parameter::Value& value) {
      const Number shift = std::get<Number>(value) - std::get<Number>(get(call));
      from.set(call, std::get<Number>(from.get(call)) + shift);
      to.set(call, std::get<Number>(to.get(call)) + shift);
    };
    shrink_quantity(specimen_, place);
  }

  // A range that `may_slide` moves down where its dtype has no room above.
  void shrink_width(bool may_slide) {
    if constexpr (!kIsReal) {
      if (note_round_width()) return;
    }
    Parameter span{.type = low_.type,
                   .fallback = std::get<Number>(high_.fallback) - std::get<Number>(low_.fallback),
                   .get =
                       [&from = low_, &to = high_](const Call& call) {
                         return std::get<Number>(to.get(call)) - std::get<Number>(from.get(call));
                       },
                   .set =
                       [&from = low_, &to = high_, may_slide, start = low()](
                           Call& call, const Parameter::Value& value) {
                         Number end = start + std::get<Number>(value);
                         if constexpr (!kIsReal) {
                           if (may_slide) end = std::min(end, max_value(call.dtype) + 1);
                         }
                         from.set(call, kIsReal ? start : end - std::get<Number>(value));
                         to.set(call, end);
                       }};
    shrink_quantity(specimen_,
                    {std::move(span), fmt::format("a width, `{}` - `{}`,", high_.name, low_.name)});
  }

  // A power of two of values often has a path of its own.
  bool note_round_width() {
    const auto is_round = [](Int count) { return count > 0 && (count & (count - 1)) == 0; };
    // A bound at the end of the dtype may be clipped, and then a wider range is this one again.
    if (const Int end = max_value(specimen_.call().dtype) + 1;
        high() >= end && is_round(end - low()))
      adopt(low(), low() + (end - low()) / 2);
    const Int given = width();
    const auto at = [&](Int count) { return test(low(), low() + count); };
    if (!is_round(given) || given < 4 || at(given - 1) != Answer::passes ||
        at(given - given / 4) != Answer::passes ||
        specimen_.fails_somehow(with(low(), low() + given + 1)) ||
        // The dtype may have room only on the other side.
        specimen_.fails_somehow(with(low() - 1, low() + given)))
      return false;
    const auto least = pow2(static_cast<int>(
        least_failing(0, std::bit_width(static_cast<u64>(given - 1)), [&](Int bits) {
          return adopt(low(), low() + pow2(static_cast<int>(bits))) == Answer::fails;
        })));
    const bool is_only = least == given && at(2 * given) != Answer::fails;
    note(fmt::format("a range whose width, `high` - `low`, is {}",
                     is_only     ? amount_text(given)
                     : least > 4 ? fmt::format("a power of two from {} on", amount_text(least))
                                 : "a power of two"),
         [=](Int from, Int to) { return is_round(to - from); });
    return true;
  }

  Specimen& specimen_;
  const Parameter& low_;
  const Parameter& high_;
};

}  // namespace

bool shrink_range(Specimen& specimen) {
  const auto& parameters = operation(specimen.call().op).parameters;
  if (parameters.size() != 2 || !parameters[0].name.starts_with("low")) return false;
  return parameters[0].type == Parameter::Type::real ? RangeShrinker<double>(specimen).shrink()
                                                     : RangeShrinker<Int>(specimen).shrink();
}

}  // namespace conform
