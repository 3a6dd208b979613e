#include "vectors/inputs/parameters.hpp"

namespace conform {

std::vector<Feature> samplers(const Profile& profile) {
  std::vector<Feature> all;
  for (const Feature feature : profile.features) {
    if (draws(feature.op)) all.push_back(feature);
  }
  return all;
}

bool is_main(Feature feature) {
  const auto& dtypes = operation(feature.op).main_dtypes;
  return gives_keys(feature.op) || std::count(dtypes.begin(), dtypes.end(), feature.dtype) > 0;
}

std::vector<Feature> plain_samplers(const Profile& profile) {
  std::vector<Feature> plain{{Op::uniform, DType::f32}, {Op::normal, DType::f32}};
  std::erase_if(plain, [&](Feature sampler) { return !profile.has(sampler); });
  if (!plain.empty()) return plain;
  const auto all = samplers(profile);
  const auto first_main = std::find_if(all.begin(), all.end(), is_main);
  return {first_main != all.end() ? *first_main : all.at(0)};
}

bool has_meaning(const Call& call) {
  const auto& test = operation(call.op).has_meaning;
  return !test || test(call);
}

std::vector<Named<Call>> hard_calls(Feature sampler, const Array& key) {
  const Call plain = sampler_call(sampler, key, {5});
  const auto& settings = operation(sampler.op).hard_settings;
  if (!settings) return {{"plain", plain}};
  std::vector<Named<Call>> calls;
  for (const Setting& setting : settings(sampler.dtype))
    calls.push_back({setting.name, with_setting(plain, setting)});
  return calls;
}

std::vector<Named<Call>> parameter_sets(const Profile& profile, Feature sampler) {
  auto all = hard_calls(sampler, Array(profile.key_dtype, {profile.key_width}));
  std::erase_if(all, [&](const Named<Call>& set) {
    return refusal(profile, set.value) || !profile.in_scope(set.value);
  });
  return all;
}

Call with_key(Call call, Array key, Shape shape) {
  call.key = std::move(key);
  call.shape = std::move(shape);
  return call;
}

}  // namespace conform
