// Which numbered rules of docs/spec/ a failure is to be looked up in.
#pragma once

#include "conformance/results/run_result.hpp"

namespace conform {

// Those that its cause points to, if that is given; those that define its wrong values; and those
// that its rule tests. None is of another profile or operation, unless there is no other.
std::vector<std::string> spec_numbers(const RunResult& run, const CaseResult& failed,
                                      const Cause* cause = nullptr);

}  // namespace conform
