#include "conformance/results/spec_numbers.hpp"

#include "conformance/results/globs.hpp"

namespace conform {
namespace {

bool is_of_profile(const std::string& number, const std::string& profile) {
  // A number that starts in any other way holds for all.
  static const std::multimap<std::string, std::string> profiles{
      {"KEY", "torch-*"},  {"FLD", "torch-*"},  {"SPL", "torch-*"},  {"RAW", "torch-*"},
      {"UNI", "torch-*"},  {"NRM", "torch-*"},  {"INT", "torch-*"},  {"SEQ", "torch-*"},
      {"JAX", "jax-*"},    {"LEG", "*-legacy"}, {"CUR", "curand-*"}, {"RND", "random123-*"},
      {"TRI", "triton-*"}, {"XLA", "xla-*"},    {"STR", "curand-*"}, {"STR", "random123-*"},
      {"STR", "triton-*"}, {"STR", "xla-*"}};
  if (number.starts_with("BLK"))
    return glob_matches(number == "BLK-1" ? "*philox*" : "*threefry*", profile);
  const auto [first, end] = profiles.equal_range(number.substr(0, number.find('-')));
  return first == end || std::any_of(first, end, [&](const auto& one) {
           return glob_matches(one.second, profile);
         });
}

// For each operation, the numbers that define its values, in any profile.
const std::map<std::string, std::vector<std::string>>& defining_numbers() {
  static const std::map<std::string, std::vector<std::string>> all{
      {"key", {"KEY-3", "JAX-2", "STR-1"}},
      {"fold_in", {"FLD-1", "JAX-3"}},
      {"split", {"SPL-1", "JAX-4", "LEG-3"}},
      {"bits",
       {"RAW-1", "RAW-2", "INT-1", "JAX-5", "LEG-2", "RND-2", "CUR-1", "TRI-1", "XLA-2", "XLA-3"}},
      {"uniform", {"UNI-1", "UNI-2", "UNI-3", "UNI-4", "JAX-6", "JAX-7", "CUR-2", "TRI-2"}},
      {"normal",
       {"NRM-1", "NRM-2", "NRM-4", "JAX-8", "JAX-9", "CUR-3", "CUR-4", "CUR-5", "TRI-3", "TRI-4"}},
      {"randint", {"INT-2", "JAX-10"}},
      {"bernoulli", {"JAX-11"}},
      {"exponential", {"JAX-14"}}};
  return all;
}

std::vector<std::string> numbers_of(const Cause& cause, const std::string& profile) {
  std::vector<std::string> numbers;
  if (cause.id == kRace || cause.id == kHiddenState) return {"GEN-3"};
  if (cause.layer == Layer::block) numbers = {"BLK-1", "BLK-2"};
  const Profile* oracle = find_oracle_profile(profile);
  // With no oracle, the rule names the law that is broken, whatever that takes.
  if (!cause.finding || oracle == nullptr) return numbers;
  const char* batching = gives_keys(cause.finding->op)        ? "BAT-5"
                         : oracle->batching == Batching::vmap ? "BAT-4"
                                                              : "BAT-3";
  const std::map<Factor, std::string> of_factor{
      {Factor::carry, "KEY-2"},  {Factor::keys, batching},    {Factor::size, "GEN-6"},
      {Factor::tail, "GEN-6"},   {Factor::key_view, "GEN-7"}, {Factor::output_view, "GEN-7"},
      {Factor::replay, "GEN-8"}, {Factor::variant, "GEN-9"},  {Factor::program, "PRG-2"}};
  for (const Condition& condition : cause.finding->conditions) {
    if (of_factor.contains(condition.factor)) numbers.push_back(of_factor.at(condition.factor));
  }
  return numbers;
}

}  // namespace

std::vector<std::string> spec_numbers(const RunResult& run, const CaseResult& failed,
                                      const Cause* cause) {
  const auto rule = std::ranges::find(run.rules, failed.rule, &RuleText::id);
  std::vector<std::string> tested;
  if (rule != run.rules.end()) tested = rule->spec;
  std::vector<std::string> all =
      cause != nullptr ? numbers_of(*cause, run.profile) : std::vector<std::string>{};
  std::vector<std::string> rest = tested;
  const Failure& failure = *failed.failure;
  for (const auto& [op, defining] : defining_numbers()) {
    if (!failure.kind.feature) break;
    if (op != name(failure.kind.feature->op)) {
      for (const std::string& number : defining) std::erase(rest, number);
    } else if (failure.symptom == Symptom::wrong_values) {
      all.insert(all.end(), defining.begin(), defining.end());
    }
  }
  all.insert(all.end(), rest.begin(), rest.end());
  std::vector<std::string> numbers;
  for (std::string& number : all) {
    if (is_of_profile(number, run.profile) && std::ranges::count(numbers, number) == 0)
      numbers.push_back(std::move(number));
  }
  return numbers.empty() ? tested : numbers;
}

}  // namespace conform
