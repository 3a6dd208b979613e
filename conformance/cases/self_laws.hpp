// Laws that one call can be held to without the oracle, by making a few more like it. A failure is
// of that call, so experiments can shrink it.
#pragma once

#include "conformance/cases/probe.hpp"

namespace conform {

// BAT-3 to BAT-5, where no rows share a key. Every row is compared with that of its key at another
// place in the batch, and a few with their keys alone.
void require_rows_as_alone(Probe& probe, const Call& call);
// BAT-3 and BAT-4, in any layout of a few keys.
void require_slices_as_alone(Probe& probe, const Call& call);
// For a case that has found a law broken. With no oracle, a batch that is at fault is blamed.
void suspect_batch(Probe& probe, const Call& call);
// LAW-1, of a split.
void require_distinct_children(Probe& probe, const Call& call);
// LAW-3, of a split. The failure may be of the longer split that it is compared with.
void require_same_among_others(Probe& probe, const Call& call);
// LAW-5, of a split. The first children are compared, the last, and some between.
void require_folds_as_children(Probe& probe, const Call& call);
// LAW-14, of a draw from one key: the sampler then gives other values, and none of these again.
void require_state_moves(Probe& probe, const Call& call);
// LAW-14: of so many successive draws like this one, few begin with the end of the one before.
void require_ends_unused(Probe& probe, const Call& call, u64 draws);
// LAW-14: the call gives the same next key again, after `between` if that is given.
void require_same_next_key(Probe& probe, const Call& call, const std::function<void()>& between);
// LAW-15: these variants accept the call if the default does, and only then.
void require_same_decision(Probe& probe, const Call& call,
                           const std::vector<std::string>& variants);
// LAW-7. Returns the permutation.
Array checked_permutation(Probe& probe, const Call& call);

struct SelfLaw {
  const char* grounds;
  void (*require)(Probe&, const Call&);
  // Whether the law says anything of a call that an experiment has made.
  bool (*applies)(const Profile&, const Call&);
  // Whether a failure, which is of the first call, counts against the second, which was tried.
  bool (*counts_against)(const Call& blamed, const Call& tried) = nullptr;
  // Or else it is tried only where there is none.
  bool is_beside_oracle = false;
};

// The one that the failure's own request broke, or null.
const SelfLaw* self_law_of(const Failure& failure);

}  // namespace conform
