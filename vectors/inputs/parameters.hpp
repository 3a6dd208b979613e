// A profile's samplers, and calls of them with hard parameters.
#pragma once

#include <vector>

#include "conform/oracle/operation.hpp"

namespace conform {

std::vector<Feature> samplers(const Profile& profile);
// Whether the feature gets the costliest cases. Each operation on keys does.
bool is_main(Feature feature);
// For cases that any sampler would serve: f32 uniform and normal, or where the profile has
// neither, its first main sampler.
std::vector<Feature> plain_samplers(const Profile& profile);

// A call of five elements for each of the sampler's hard settings, valid or not.
std::vector<Named<Call>> hard_calls(Feature sampler, const Array& key);
// Those that are valid and in scope, with a key of zeros. The first has the default parameters.
std::vector<Named<Call>> parameter_sets(const Profile& profile, Feature sampler);
// Whether libraries agree on what the call's parameters mean (Operation::has_meaning).
bool has_meaning(const Call& call);

Call with_key(Call call, Array key, Shape shape);

}  // namespace conform
