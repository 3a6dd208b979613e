// Two seeds, or two fold values, that give one key or one stream, where there is no oracle.
#pragma once

#include "conformance/experiments/lab.hpp"

namespace conform {

// Gives each failure that has a Clash its finding.
void investigate_clashes(Lab& lab, RunResult& run);

}  // namespace conform
