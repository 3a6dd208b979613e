// What is wrong with a shuffle, from permutations of one length.
#pragma once

#include "conformance/diagnosis/identity.hpp"

namespace conform {

// Their counts must be implausible.
Identity identify_shuffle(const std::vector<Array>& permutations);

}  // namespace conform
