// Which findings are of one bug.
#pragma once

#include "conformance/results/run_result.hpp"

namespace conform {

// Both failures have findings. Either order may hold where the other does not.
bool are_one_bug(const Profile* profile, const Failure& one, const Failure& other);

// The cases, which all have findings, in groups of one bug each.
std::vector<std::vector<size_t>> group_by_bug(const RunResult& run,
                                              const std::vector<size_t>& cases);

// With no oracle: a rule, and a glob of the rules that a fault which breaks it is apt to break too.
const std::multimap<std::string, std::string>& followers();
// Of two cases that have failed.
bool follows_from(const CaseResult& result, const CaseResult& root);

}  // namespace conform
