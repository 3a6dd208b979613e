// An element that is only held to a bound must still be worked out in one way (GEN-6). The oracle
// cannot judge that, so these laws hold a call to others of the same backend.
#pragma once

#include "conformance/cases/probe.hpp"

namespace conform {

// Of a draw from one key, with the default parameters: it is what a flat draw of whole vectors
// gives, and begins as a short one does. The failure may be of the longer draw.
void require_as_in_other_lengths(Probe& probe, const Call& call);

// Of a flat draw from one key, with any parameters, and shorter ones. A call scales in one of two
// forms throughout, so of any three draws, two agree as far as both go.
void require_two_forms(Probe& probe, const Call& call);

}  // namespace conform
