// Finds the witness of a known failure, and sends it again.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "conformance/cases/rule.hpp"
#include "conformance/results/known_failures.hpp"

namespace conform {

struct WitnessCheck {
  enum class State {
    same,     // it fails as the entry says
    changed,  // it fails in another way
    fixed,    // it passes, or the backend no longer has what it needs
    unknown,  // it cannot be sent here
  };

  State state = State::unknown;
  std::string text;   // what happened, unless it is the same
  CaseResult result;  // of judging it
  std::string reply;  // the digest of the reply that failed
};

// Each of these uses new processes of the backend, and leaves none running.

// `all` is every case of the profile.
WitnessCheck check_witness(const Session& session, const std::vector<Case>& all,
                           const KnownCause& entry);

// The simplest witness that shows this symptom again, from a case that failed with it.
std::optional<Witness> find_witness(const Session& session, const Case& failed, Symptom symptom,
                                    bool is_race);

}  // namespace conform
