// Laws that one call can be held to with no oracle, by making a few more like it.
#pragma once

#include "conformance/cases/probe.hpp"

namespace conform {

// BAT-3 to BAT-5. Every row is compared with that of its key at another place in the batch, and a
// few with their keys alone. A call in which rows share a key is skipped.
void require_rows_as_alone(Probe& probe, const Call& call);
// LAW-1, of a split.
void require_distinct_children(Probe& probe, const Call& call);
// LAW-3, of a split.
void require_same_among_more(Probe& probe, const Call& call);

using SelfLaw = void (*)(Probe&, const Call&);

// The one that the failure's own request broke, or null.
SelfLaw self_law_of(const Failure& failure);

}  // namespace conform
