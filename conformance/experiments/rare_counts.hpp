// From a count that takes millions of values to fail to its finding, where there is no oracle.
#pragma once

#include "conformance/experiments/study.hpp"

namespace conform {

// `values` is how many the case drew. Empty if twice as many do not show it again.
std::optional<Study> study_rare_count(Lab& lab, const Failure& failed, u64 values);

}  // namespace conform
