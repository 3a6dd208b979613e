// Shrinks compiled programs that no oracle can judge: by their gradient, by their count of
// compilations, or under `laws` by their own steps.
#pragma once

#include "conformance/cases/probe.hpp"

namespace conform {

void investigate_program_laws(const Session& session, RunResult& run);

}  // namespace conform
