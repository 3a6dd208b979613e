// Where there is no oracle, a reply that is not the same again breaks every law that compares two.
#pragma once

#include "conformance/experiments/unsteady.hpp"

namespace conform {

// Finds out why the cases of repeatability failed, and gives the same finding to the other
// comparisons of their operations.
void investigate_repeatability(Lab& lab, RunResult& run, const std::function<Rerun(size_t)>& rerun);

}  // namespace conform
