#include "harness/cli/saved_programs.hpp"

#include <fmt/format.h>

#include "conformance/cases/request_file.hpp"
#include "harness/cli/flags/selection.hpp"
#include "harness/cli/terminal.hpp"

namespace conform::cli {

void save_programs(RunResult& run, const std::string& folder, const Target& target,
                   const std::string& program) {
  // Named by content, so that no other file is ever replaced.
  const auto save = [&](const char* kind, const std::string& text) {
    std::string file = fmt::format("{}/{}-{}.json", folder, kind, sha256(text).substr(0, 12));
    write_file(file, text);
    return file;
  };
  const Profile* profile = find_oracle_profile(run.profile);
  try {
    for (CaseResult& result : run.cases) {
      if (!is_failure(result.outcome) || result.failure->program.empty()) continue;
      result.failure->saved =
          target.command_line({program, "program", "run", save("program", result.failure->program)},
                              selection_words({.variant = run.selection.variant}));
    }
    for (const Cause& cause : run.causes) {
      if (profile == nullptr || !cause.finding || !cause.finding->command.empty()) continue;
      const std::string file =
          save("requests", request_file(*profile, cause.text, cause.finding->requests()));
      cause.finding->command =
          target.command_line({program, "run"}, {"--cases=" + file, "--filter=user/*"});
    }
  } catch (const InputError& error) {
    complain(error.what());
  }
}

void add_save_programs_flag(Command& command, std::string& folder) {
  folder = "conform-failures";
  command.option("--save-programs", folder,
                 "The folder for failing programs, and for calls too long to print");
}

}  // namespace conform::cli
