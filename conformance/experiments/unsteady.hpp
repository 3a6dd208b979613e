// Findings of replies that depend on more than their request: races and hidden state.
#pragma once

#include "conformance/experiments/repeats.hpp"

namespace conform {

// What running the cases up to a failure again, in a new process, came to.
struct Rerun {
  enum class Outcome { same, other, unknown };

  Outcome outcome = Outcome::unknown;
  std::vector<AnyRequest> earlier;  // if it failed in the same way: the requests before that one
};

// For repeats of which some failed, and not all alike.
Finding finding_of_repeats(Lab& lab, const Ask& ask, const Repeats& repeats);
// For a failure whose request is right by itself.
Finding finding_of_history(Lab& lab, const Ask& ask, const Failure& failed, Rerun again);

}  // namespace conform
