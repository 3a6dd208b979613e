// Permutations that are not evenly likely, where there is no oracle.
#pragma once

#include "conformance/experiments/lab.hpp"

namespace conform {

// Gives such failures their findings.
void investigate_shuffles(Lab& lab, RunResult& run);

}  // namespace conform
