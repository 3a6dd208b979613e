// Makes two keys that have too much in common as simple as they can be.
#pragma once

#include "conformance/experiments/bond.hpp"

namespace conform {

// Returns the conditions that the steps which are left must meet.
std::vector<Condition> shrink_bond(Lab& lab, Bond& bond);

}  // namespace conform
