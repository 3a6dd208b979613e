// Asks the backend more about the compiled programs that failed.
#pragma once

#include "conformance/cases/probe.hpp"

namespace conform {

// Gives findings to those failures, where there is an oracle.
void investigate_programs(const Session& session, RunResult& run);

}  // namespace conform
