// Statistical checks, which share one budget: a correct backend fails a run at most once in 10^9.
//
// Each check is a set of counts held to Chernoff's bound, which is true at every sample size, where
// a chi-squared test is only near the truth in the far tails that this budget needs. It holds for
// trials that are independent, and for those drawn without replacement.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "conform/oracle/dtype.hpp"

namespace conform {

// Half is divided evenly among the registered cases. The other half covers chance collisions in the
// laws that ask for distinct keys or values.
inline constexpr double kFalseAlarmBudget = 1e-9;

// How often something happened.
struct Count {
  std::string event;  // a noun: "a value below 0.5"
  u64 hits = 0;
  u64 trials = 0;
  double probability = 0;
  // What a sound generator's probability may be.
  double least = probability;
  double most = probability;

  // Of an event whose chance is known only to be at most `chance`.
  static Count at_most(std::string event, u64 trials, double chance) {
    return {std::move(event), 0, trials, chance, 0, chance};
  }
};

// -ln of Chernoff's bound on a count at least this far out, on its side.
double surprise(const Count& count);

// The least believable of the counts, in words, unless a sound generator gives one as far out with
// more than this chance.
std::optional<std::string> implausible(const std::vector<Count>& counts, double chance);

}  // namespace conform
