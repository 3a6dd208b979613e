#pragma once

#include "conformance/results/run_result.hpp"
#include "harness/cli/target.hpp"

namespace conform::cli {

// Saves each shrunk program in `folder`, and makes its failure's replay command run that file.
// So too each minimal call that add_minimal_calls found too long for a command.
void save_programs(RunResult& run, const std::string& folder, const Target& target,
                   const std::string& program);
void add_save_programs_flag(Command& command, std::string& folder);

}  // namespace conform::cli
