// The ways to judge a request, for shrinking it. A survey is one more.
#pragma once

#include "conformance/experiments/lab.hpp"

namespace conform {

// By the oracle, or else by the plain call.
Ask usual_ask(Lab& lab);
// By the oracle, after a call with other keys, so that what is left of the one before is of no use.
Ask ask_after_stranger(Lab& lab);
// By the law that the failure's own request broke, if it is one of those, and else as usual.
Ask ask_for(Lab& lab, const Failure& failed);
// With no oracle: `request` must get the reply that a new process gives now, and any other the same
// reply twice. Empty if there is no such reply.
std::optional<Ask> ask_against_new_process(Lab& lab, const Request& request);

}  // namespace conform
