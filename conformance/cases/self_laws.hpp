// Laws that one call can be held to with no oracle, by making a few more like it. A failure is of
// that call, so experiments can shrink it.
#pragma once

#include "conformance/cases/probe.hpp"

namespace conform {

// BAT-3 to BAT-5, where no rows share a key. Every row is compared with that of its key at another
// place in the batch, and a few with their keys alone.
void require_rows_as_alone(Probe& probe, const Call& call);
// LAW-1, of a split.
void require_distinct_children(Probe& probe, const Call& call);
// LAW-3, of a split. The failure may be of the longer split that it is compared with.
void require_same_among_others(Probe& probe, const Call& call);
// LAW-5, of a split. The first children are compared, the last, and some between.
void require_folds_as_children(Probe& probe, const Call& call);
// LAW-14, of a draw from one key: the sampler then gives other values, and none of these again.
void require_state_moves(Probe& probe, const Call& call);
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
};

// The one that the failure's own request broke, or null.
const SelfLaw* self_law_of(const Failure& failure);

}  // namespace conform
