// Laws of a compiled program beyond its outputs.
#pragma once

#include "conformance/cases/probe.hpp"

namespace conform {

// For the first output that is a sample of floats, if there is one.
std::optional<GradientRequest> gradient_of_sample(const Profile& profile, const Program& program);

// PRG-6, of a request that asks for the gradient of an output that is a sample of floats.
void require_constant_sample(Probe& probe, const ProgramRequest& request);

// PRG-4, of two runs of one program that differ in their keys, or else in their fold values.
void require_no_compilation(Probe& probe, const ProgramRequest& earlier, u64 compilations,
                            const ProgramRequest& request);
// Runs the program, and returns the backend's count so far. Skips a backend that does not count.
u64 compilations_after(Probe& probe, const ProgramRequest& request);

}  // namespace conform
