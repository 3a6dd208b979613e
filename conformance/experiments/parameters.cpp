// Which parameters a failure needs.
#include <fmt/format.h>

#include "conformance/experiments/one_parameter.hpp"
#include "vectors/inputs/parameters.hpp"

namespace conform {
namespace {

using Answer = Specimen::Answer;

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

// A default beside a parameter that matters, such as a std of 1, may choose a path.
void note_default_beside(Specimen& specimen, const Parameter& parameter) {
  if (parameter.type != Parameter::Type::real || specimen.kept_words != 0) return;
  const double fallback = std::get<double>(parameter.fallback);
  for (const double step : {0.3, -0.45, 1.0}) {
    const Request other = with_parameters(
        specimen.request(), [&](Call& call) { parameter.set(call, fallback + step); });
    if (specimen.test(other) != Answer::passes) return;
  }
  specimen.note_example(
      Factor::parameters,
      fmt::format("{} such as the default, {}", Quantity::of(parameter).noun, fallback),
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
  const auto set_defaults = [&](Call& call) {
    for (const Parameter* parameter : parameters) parameter->set(call, parameter->fallback);
  };
  Answer with_defaults = adopt(set_defaults);
  // Where one value in thousands is wrong, one draw can pass by chance.
  const Failure& failure = *specimen.seen().failure;
  const bool is_sparse = failure.evidence && specimen.has_other_keys() &&
                         failure.difference->wrong < 8 && failure.difference->compared > 1024;
  for (int turn = 0; is_sparse && turn < 6 && with_defaults == Answer::passes; ++turn)
    with_defaults = specimen.adopt(rekeyed(with_parameters(specimen.request(), set_defaults),
                                           specimen.kept_words, specimen.dice));
  // Values that few keys have may be wrong only under these parameters by chance.
  if (with_defaults == Answer::fails && specimen.kept_words == 0) note_defaults(specimen);
  if (with_defaults != Answer::passes || shrink_range(specimen)) return;

  const auto is_default = [&](const Parameter* parameter) {
    return parameter->get(specimen.call()) == parameter->fallback;
  };
  for (const Parameter* parameter : parameters) {
    if (!is_default(parameter))
      specimen.adopt(with_value(specimen, *parameter, parameter->fallback));
  }
  for (const Parameter* parameter : parameters) {
    if (!is_default(parameter)) shrink_quantity(specimen, Quantity::of(*parameter));
  }
  const bool is_limit = std::ranges::none_of(specimen.needs(), [](const Need& need) {
    return need.condition.factor == Factor::parameters &&
           (need.condition.is_example || need.condition.is_tiny);
  });
  for (const Parameter* parameter : parameters) {
    if (is_limit && is_default(parameter)) note_default_beside(specimen, *parameter);
  }
}

}  // namespace conform
