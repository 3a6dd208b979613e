// Tests a known wrong implementation by what it foretells.
#pragma once

#include "conformance/experiments/lab.hpp"
#include "conformance/mutants/mutant.hpp"

namespace conform {

// Whether it gives the backend's replies to `failing` with other keys and parameters. Once it is
// proved to be there, wrong values of another kind are taken for another bug's, and only a right
// reply tells against it. A fault in few values is given draws that are as long as can be afforded.
bool foretells(Lab& lab, const Mutant& mutant, bool is_proved, Request failing,
               bool is_in_few_values);

}  // namespace conform
