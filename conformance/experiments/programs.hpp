// Asks the backend more about the compiled programs that failed.
#pragma once

#include "conformance/cases/probe.hpp"

namespace conform {

// Gives findings to those failures, where there is an oracle.
void investigate_programs(const Session& session, RunResult& run);

// Whose runs may have spoilt a failing one, by the condition that this would be: the same program,
// and the one that its case compiled first.
std::vector<Named<Program>> earlier_programs(const Profile& profile, const Failure& failed);
// It has no text, and needs only a compiled program.
Finding program_finding(const ProgramRequest& request, const Failure& seen,
                        const std::optional<ProgramRequest>& earlier);
// Makes the finding of a call one of this program of that call.
void as_one_step(Finding& finding, const ProgramRequest& program);

}  // namespace conform
