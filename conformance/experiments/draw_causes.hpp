// Gives a finding to each failure of a draw's law, where there is no oracle.
#pragma once

#include "conformance/experiments/lab.hpp"

namespace conform {

void investigate_draws(Lab& lab, RunResult& run);

}  // namespace conform
