// From many keys whose values depend on each other to a finding, where there is no oracle.
#pragma once

#include "conformance/experiments/lab.hpp"

namespace conform {

// Empty if no part of the cohort shows it by itself.
std::optional<Finding> study_cohort(Lab& lab, const Cohort& cohort);

}  // namespace conform
