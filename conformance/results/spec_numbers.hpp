// Which numbered rules of docs/spec/ a failure is to be looked up in.
#pragma once

#include "conformance/results/failure.hpp"

namespace conform {

// For each operation, the numbers that define its values, in any profile.
const std::map<std::string, std::vector<std::string>>& defining_numbers();

// Those that define wrong values, and then those of `tested`, the numbers of the case's rule, that
// are not of another profile or operation.
std::vector<std::string> spec_numbers(const std::string& profile,
                                      const std::vector<std::string>& tested,
                                      const Failure& failure);

}  // namespace conform
