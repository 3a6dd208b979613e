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
  const auto [first, end] = profiles.equal_range(number.substr(0, number.find('-')));
  return first == end || std::any_of(first, end, [&](const auto& one) {
           return glob_matches(one.second, profile);
         });
}

}  // namespace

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

std::vector<std::string> spec_numbers(const std::string& profile,
                                      const std::vector<std::string>& tested,
                                      const Failure& failure) {
  std::vector<std::string> numbers;
  std::vector<std::string> rest = tested;
  if (failure.symptom == Symptom::wrong_values && failure.kind.feature) {
    for (const auto& [op, defining] : defining_numbers()) {
      if (op == name(failure.kind.feature->op)) numbers = defining;
      for (const std::string& number : defining) std::erase(rest, number);
    }
  }
  numbers.insert(numbers.end(), rest.begin(), rest.end());
  std::erase_if(numbers,
                [&](const std::string& number) { return !is_of_profile(number, profile); });
  return numbers.empty() ? tested : numbers;
}

}  // namespace conform
