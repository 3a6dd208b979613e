// Judges one program on a backend.
#pragma once

#include "conformance/cases/probe.hpp"
#include "vectors/programs/program_file.hpp"

namespace conform {

Arguments random_arguments(Probe& probe, const Program& program);

// Runs the steps one by one, against the oracle if there is one, and returns their values.
std::map<std::string, Array> step_by_step(Probe& probe, const Program& program,
                                          const Arguments& arguments);

// A compiler may fuse the scaling that the single call did not.
bool differs_only_in_fusing(Probe& probe, const Call& call, const Array& alone,
                            const Array& output);

// After step_by_step, a backend with the trait `programs` runs the steps as one unit, first on
// other arguments, so that a baked input shows. If the two ways disagree, the failure carries the
// program, shrunk. Returns the steps' values.
std::map<std::string, Array> try_program(Probe& probe, const Program& program,
                                         const Arguments& arguments,
                                         const std::optional<Program>& after = {});
void try_program(Probe& probe, const Program& program);
// With no other arguments first, for a program of one large step.
void try_program_once(Probe& probe, const Program& program, const Arguments& arguments);
// As try_program, and the file's expected values must come out.
void try_program(Probe& probe, const ProgramFile& file);

}  // namespace conform
