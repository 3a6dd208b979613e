// Whether a failure depends on more than its request: on chance, or on earlier calls.
#pragma once

#include "conformance/experiments/lab.hpp"

namespace conform {

enum class Constancy {
  constant,      // it fails in the same way each time
  racy,          // the same calls get other replies
  by_process,    // each process has its own wrong reply
  after_itself,  // the replies to repeats differ, but in the same way in each process
  right,         // it does not fail by itself
  unknown,
};

struct Repeats {
  Constancy constancy = Constancy::unknown;
  Observation failing;  // the first of them that failed
};

// Sends the request of `first` a few times, and if need be again in a new process.
Repeats repeat(Lab& lab, const Ask& ask, const Failure& first);

bool are_alike(const Failure& one, const Failure& other);

struct EarlierCall {
  AnyRequest request;
  Observation failing;
};

// Bisects `earlier`, after all of which the request fails, to one that is enough. Empty if none is.
std::optional<EarlierCall> find_earlier_call(Lab& lab, const Ask& ask,
                                             std::vector<AnyRequest> earlier,
                                             const Request& request);

}  // namespace conform
