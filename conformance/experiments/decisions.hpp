// Calls that were wrongly accepted, and calls that variants disagree on.
#pragma once

#include "conformance/experiments/lab.hpp"

namespace conform {

// Gives such failures their findings.
void investigate_decisions(Lab& lab, RunResult& run);

}  // namespace conform
