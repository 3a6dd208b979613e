// From one failure to its finding.
#pragma once

#include "conformance/diagnosis/identity.hpp"
#include "conformance/diagnosis/location.hpp"
#include "conformance/experiments/specimen.hpp"

namespace conform {

struct Study {
  Finding finding;
  std::vector<Need> needs;
  std::set<DType> right_dtypes;  // in which the witness passes
  Request witness;  // as simple as the minimal call, and large enough to show a pattern
  Request minimal;
  std::string message;  // of its failure
  std::optional<double>
      wrong_share;  // of the witness's elements, where it is their values that decide
};

// Shrinks a request that fails by itself, one factor at a time, and says what is wrong with it.
Study study_alone(const Session& session, Specimen specimen);

// The same for a failure that has a DrawLaw. Empty if its request does not break that law again.
std::optional<Study> study_draws(Lab& lab, const Failure& failed);

struct Described {
  Identity identity;
  Location location;
};

// Of a failure of `request`. `earlier` is a call that the reply depends on.
Described describe_output(const Session& session, const Request& request, const Observation& seen,
                          const std::optional<Call>& earlier = {});

// Makes these the finding's requests.
void set_calls(Finding& finding, const Session& session, const Call& minimal,
               const std::optional<Call>& beside = {});

// It has the failure's own request, and no id or text.
Finding bare_finding(const Failure& failure);

}  // namespace conform
