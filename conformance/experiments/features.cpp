// Which operations and dtypes a failure needs.
#include <fmt/format.h>

#include "conformance/experiments/specimen.hpp"
#include "vectors/inputs/parameters.hpp"

namespace conform {

std::string features_text(const std::set<Feature>& wrong, const std::set<Feature>& right) {
  std::vector<std::string> names;
  for (const Feature feature : wrong) {
    const bool is_whole = std::ranges::count(right, feature.op, &Feature::op) == 0;
    std::string text = is_whole ? name(feature.op) : name(feature);
    if (names.empty() || names.back() != text) names.push_back(std::move(text));
  }
  return fmt::format("{}", fmt::join(names, " or "));
}

FeaturesNeeded features_needed(Specimen& specimen, Vary vary) {
  constexpr u64 kLargestTried = u64{1} << 17;
  const Call call = specimen.call();
  if (!draws(call.op) || specimen.is_costly() || specimen.elements() > kLargestTried) return {};
  FeaturesNeeded needed;
  // Says which of the features fail too, if any passes.
  const auto note = [&](const char* what, const std::string& own,
                        const std::vector<Named<Feature>>& others) {
    std::vector<std::string> failing{own};
    bool any_passes = false;
    for (const auto& [label, feature] : others) {
      Request other = specimen.request();
      if (feature.op != call.op) other.call = sampler_call(feature, other.call.key, call.shape);
      other.call.dtype = feature.dtype;
      const Specimen::Answer answer = specimen.test(other);
      if (answer == Specimen::Answer::fails) failing.push_back(label);
      if (answer != Specimen::Answer::unknown && feature.op == call.op)
        (answer == Specimen::Answer::passes ? needed.right_dtypes : needed.wrong_dtypes)
            .insert(feature.dtype);
      any_passes |= answer == Specimen::Answer::passes;
    }
    if (any_passes)
      needed.conditions.push_back(fmt::format("the {} {}", what, fmt::join(failing, " or ")));
  };
  std::vector<Named<Feature>> ops;
  std::vector<Named<Feature>> dtypes;
  for (const Feature feature : samplers(specimen.profile)) {
    if (feature.op == call.op && feature.dtype != call.dtype)
      dtypes.push_back({name(feature.dtype), feature});
    // One dtype of each other operation: the first that is as wide.
    if (feature.op != call.op && width(feature.dtype) == width(call.dtype) &&
        (ops.empty() || ops.back().value.op != feature.op))
      ops.push_back({name(feature.op), feature});
  }
  if (vary == Vary::operations_too && has_default_parameters(call))
    note("operation", name(call.op), ops);
  note("dtype", name(call.dtype), dtypes);
  needed.wrong_dtypes.insert(call.dtype);
  if (needed.right_dtypes.empty()) needed.wrong_dtypes.clear();
  return needed;
}

}  // namespace conform
