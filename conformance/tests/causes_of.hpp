// Gates a model in this process, for its causes.
#pragma once

#include "catch.hpp"
#include "conformance/mutants/model.hpp"
#include "conformance/mutants/stand_in.hpp"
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

inline std::vector<Cause> causes_under_laws(Backend& backend,
                                            const std::vector<std::string>& filters) {
  static const Profile laws = profile_for(kLawsProfile, backend.describe());
  return causes_of(backend, filters, laws);
}

// The text of the one cause, which must have been studied.
inline std::string cause_under_laws(const Mutant& mutant, const std::vector<std::string>& filters) {
  ModelBackend backend(stand_in(), &mutant);
  const std::vector<Cause> causes = causes_under_laws(backend, filters);
  REQUIRE(causes.size() == 1);
  REQUIRE(causes.front().finding);
  return causes.front().text;
}

inline u64 scrambled(const Element& e) {
  return e.bits ^ (e.bits * 2654435761 >> 9 & 0x7fffff) ^ 0x400000;
}

}  // namespace conform
