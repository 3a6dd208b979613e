// Which findings on related keys are of one bug.
#pragma once

#include "conformance/results/failure.hpp"

namespace conform {

// Of a failure that has a finding: whether that is on two related keys, or on many.
bool is_of_related_keys(const Failure& failure);

// `related` is such a failure, and `other` is any that has a finding.
bool are_of_one_derivation(const Failure& related, const Failure& other);

}  // namespace conform
