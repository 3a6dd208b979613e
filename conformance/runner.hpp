// Runs cases against a backend, and works out why those that failed did.
#pragma once

#include "conformance/known_failures.hpp"

namespace conform {

struct RunOptions {
  Selection selection;
  bool fail_fast = false;
  std::vector<KnownFailure> known_failures;
  // The command line that runs a selection on this backend, with or without the known failures.
  std::function<std::string(const Selection&, bool with_known_failures)> command_for;
  // Called before each case, with how many are done. May throw Interrupted.
  std::function<void(size_t done, size_t total, const std::string& id)> progress;
};

// `all` is every case of the profile. Throws InputError if the selection matches nothing; all that
// a backend can do wrong ends up in the result.
RunResult run_cases(Backend& backend, const Profile& profile, const std::vector<Case>& all,
                    const RunOptions& options);

}  // namespace conform
