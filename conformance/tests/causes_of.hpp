// Gates a model in this process, for its causes.
#pragma once

#include "catch.hpp"
#include "conformance/mutants/model.hpp"
#include "conformance/rules/registry.hpp"
#include "conformance/run/runner.hpp"

namespace conform {

inline const Profile& torch() { return *find_oracle_profile(kDefaultProfile); }

inline std::vector<Cause> causes_of(Backend& backend, const std::vector<std::string>& filters,
                                    const Profile& profile = torch()) {
  static std::map<const Profile*, std::vector<Case>> cases;
  if (!cases.contains(&profile)) cases[&profile] = all_cases(profile, {});
  RunOptions options;
  options.selection.filters = filters;
  return run_cases(backend, profile, cases[&profile], options).causes;
}

inline Cause only_cause(const Mutant& mutant, const std::string& filter,
                        const Profile& profile = torch()) {
  ModelBackend backend(profile, &mutant);
  const std::vector<Cause> causes = causes_of(backend, {filter}, profile);
  REQUIRE(causes.size() == 1);
  return causes.front();
}

inline u64 scrambled(const Element& e) {
  return e.bits ^ (e.bits * 2654435761 >> 9 & 0x7fffff) ^ 0x400000;
}

}  // namespace conform
