// A list of cases that are expected to fail: docs/failures.md.
#pragma once

#include "conformance/rule.hpp"

namespace conform {

inline constexpr int kKnownFailuresVersion = 1;

struct KnownFailure {
  std::string cases;  // a glob
  std::string reason;
};

std::vector<KnownFailure> read_known_failures(const Field& file);

// Waives exactly the failures of `run`, with the widest globs that take in no other case of
// `all`. A waived case keeps its reason. So do the `earlier` entries of cases that did not run.
std::string known_failures_file(const RunResult& run, const std::vector<Case>& all,
                                const std::vector<KnownFailure>& earlier);

const KnownFailure* find_waiver(const std::vector<KnownFailure>& entries, const std::string& id);

}  // namespace conform
