#include "conformance/diagnosis/formulas.hpp"

#include <fmt/format.h>

#include <cmath>

namespace conform {
namespace {

constexpr size_t kFewestExplained = 12;
constexpr u64 kStretchTried = 512;

// x * factor + addend, of a unit uniform or a standard normal x.
struct Formula {
  enum class Form { unfused, fused, weighted, from_top };

  double factor = 1;
  double addend = 0;
  double top = 0;  // a uniform's high bound
  DType input = DType::f64;
  DType arithmetic = DType::f64;
  Form form = Form::unfused;
  std::vector<std::string> departures;

  [[nodiscard]] double at(double exact) const {
    const auto rounded = [&](double value) { return round_to(arithmetic, value); };
    const double x = round_to(input, exact);
    switch (form) {
      case Form::fused:
        return rounded(std::fma(x, factor, addend));
      case Form::weighted:
        return rounded(rounded(rounded(1 - x) * addend) + rounded(x * top));
      case Form::from_top:
        return rounded(top - rounded(rounded(1 - x) * factor));
      default:
        return rounded(rounded(x * factor) + addend);
    }
  }
};

// Adds, for each formula, one with `change` made to it. An empty `text` is no departure.
void add_departure(std::vector<Formula>& all, size_t among, const std::string& text,
                   const std::function<void(Formula&)>& change) {
  for (size_t i = 0; i < among; ++i) {
    Formula other = all[i];
    change(other);
    if (!text.empty()) other.departures.push_back(text);
    all.push_back(std::move(other));
  }
}

// UNI-2, UNI-3
std::vector<Formula> uniform_formulas(const Call& call, DType working) {
  const auto rounded = [&](double value) { return round_to(call.dtype, round_to(working, value)); };
  const double low = rounded(call.low);
  const double high = rounded(call.high);
  std::vector<Formula> all{{rounded(high - low), low, high, DType::f64, working}};
  const auto with_span = [&](const char* text, double span) {
    add_departure(all, 1, text, [=](Formula& one) { one.factor = span; });
  };
  with_span("the span is not rounded", high - low);
  with_span("the span is taken before the bounds are rounded", rounded(call.high - call.low));
  add_departure(all, 1, "neither the bounds nor the span are rounded to " + name(call.dtype),
                [&](Formula& one) {
                  one.addend = round_to(working, call.low);
                  one.top = round_to(working, call.high);
                  one.factor = round_to(working, one.top - one.addend);
                });
  const size_t count = all.size();
  add_departure(all, count, "", [](Formula& one) { one.form = Formula::Form::fused; });
  add_departure(all, count, "the formula is (1 - x) * low + x * high",
                [](Formula& one) { one.form = Formula::Form::weighted; });
  add_departure(all, count, "the formula is high - (1 - x) * span",
                [](Formula& one) { one.form = Formula::Form::from_top; });
  return all;
}

// NRM-4
std::vector<Formula> normal_formulas(const Call& call, DType working) {
  std::vector<Formula> all{
      {round_to(working, call.std), round_to(working, call.mean), 0, working, working}};
  const std::string dtype = name(call.dtype);
  add_departure(all, all.size(), "the standard normal is rounded to " + dtype + " before scaling",
                [&](Formula& one) { one.input = call.dtype; });
  add_departure(all, all.size(), "mean and std are rounded to " + dtype, [&](Formula& one) {
    one.factor = round_to(call.dtype, one.factor);
    one.addend = round_to(call.dtype, one.addend);
  });
  add_departure(all, all.size(), "", [](Formula& one) { one.form = Formula::Form::fused; });
  return all;
}

double unscaled(const Answered& answered, u64 position) {
  const Profile& profile = answered.profile;
  const Call& call = answered.call;
  if (call.op == Op::normal) {
    const Call standard = sampler_call({Op::normal, DType::f32}, call.key, call.shape);
    return float_value(DType::f32, evaluate(profile, standard, {position, 1})[0]);
  }
  double unit = 0;
  profile.unit_uniform(profile, profile.locate(profile, call, position), call.dtype, {&unit, 1});
  return unit;
}

}  // namespace

std::optional<std::string> find_formula(const Answered& answered,
                                        std::span<const WrongElement> wrong) {
  const Call& call = answered.call;
  // A wider normal's own error would hide one of its scaling.
  const bool is_narrow_normal =
      call.op == Op::normal && width(call.dtype) == 16 && answered.profile.family == "torch";
  if ((call.op != Op::uniform && !is_narrow_normal) || wrong.size() < kFewestExplained) return {};
  const DType working = call.dtype == DType::f64 ? DType::f64 : DType::f32;
  auto all = is_narrow_normal ? normal_formulas(call, working) : uniform_formulas(call, working);
  const size_t count = all.size();
  for (const DType other : {call.dtype, DType::f64}) {
    if (other != working)
      add_departure(all, count, "the arithmetic is in " + name(other),
                    [=](Formula& one) { one.arithmetic = other; });
  }
  std::ranges::stable_sort(all, {}, [](const Formula& one) { return one.departures.size(); });

  // The right elements must come out too.
  std::vector<std::pair<double, u64>> received;
  for (const WrongElement& element : wrong.first(std::min<size_t>(wrong.size(), kStretchTried)))
    received.emplace_back(unscaled(answered, element.position), element.actual);
  const size_t wrong_ones = received.size();
  const JudgedOutput stretch = answered.output.from(wrong.front().position, kStretchTried);
  for (const auto& [range, offset] : stretch.pieces()) {
    for (u64 i = 0; i < range.count; ++i)
      received.emplace_back(unscaled(answered, range.first + i), stretch.data()[offset + i]);
  }
  // Now and then, a normal's own error decides a rounding.
  const size_t allowed = is_narrow_normal ? wrong_ones / 16 : 0;
  // With simple parameters, several may give the same values.
  std::vector<std::string> texts;
  size_t fewest = SIZE_MAX;
  for (const Formula& formula : all) {
    if (formula.departures.size() > fewest) break;
    const auto missed = std::ranges::count_if(received, [&](const auto& one) {
      return float_bits(call.dtype, formula.at(one.first)) != one.second;
    });
    if (static_cast<size_t>(missed) > allowed) continue;
    if (!formula.departures.empty()) {
      fewest = formula.departures.size();
      const std::string text = fmt::format("{}", fmt::join(formula.departures, ", and "));
      if (std::ranges::count(texts, text) == 0) texts.push_back(text);
      continue;
    }
    // The contract's own formula fits, so the fault is in the step after it (JAX-7).
    if (call.op == Op::uniform && std::ranges::all_of(wrong, [&](const WrongElement& element) {
          return answered.number(element.actual) < formula.addend;
        }))
      return "a result below `low` is not raised to `low`";
  }
  if (texts.empty()) return {};
  return fmt::format("{}", fmt::join(texts, ", or as if "));
}

}  // namespace conform
