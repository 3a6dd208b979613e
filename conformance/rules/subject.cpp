#include "conformance/rules/subject.hpp"

#include <fmt/format.h>

#include "conformance/compare/dependence.hpp"
#include "conformance/compare/tensor.hpp"

namespace conform::rules {

std::string Extent::name() const { return shape_text(rows ? Shape{*rows, length} : Shape{length}); }

std::vector<Subject> sampler_subjects(const Profile& profile) {
  std::vector<Subject> all;
  for (const Feature sampler : samplers(profile)) {
    const auto sets = parameter_sets(profile, sampler);
    all.push_back({sampler, sets.front().value, sets[std::min<size_t>(1, sets.size() - 1)].value,
                   is_main(sampler) || sampler == plain_samplers(profile).front()});
  }
  return all;
}

std::vector<Subject> subjects(const Profile& profile) {
  std::vector<Subject> all;
  for (const Feature feature : {kSplit, kFoldIn}) {
    if (profile.has(feature)) all.push_back({feature, {feature.op}, {feature.op}, true});
  }
  for (Subject& subject : sampler_subjects(profile)) all.push_back(std::move(subject));
  return all;
}

Shape row_batch(const Profile& profile, u64 rows) {
  return profile.batching == Batching::vmap ? Shape{rows} : Shape{rows, 1};
}

Call sized(const Profile& profile, Call call, const Array& keys, Extent extent) {
  call.key = keys;
  if (call.op == Op::split)
    call.num = std::max(static_cast<std::int64_t>(extent.length), profile.min_children);
  if (gives_keys(call.op)) return call;
  call.shape = {extent.length};
  if (extent.rows) {
    call.key = reshaped(keys, concat(row_batch(profile, *extent.rows), {profile.key_width}));
    call.shape = {*extent.rows, extent.length};
  }
  return call;
}

Call sized(Probe& probe, Call call, Extent extent) {
  if (call.op == Op::fold_in) call.value = probe.dice.within(probe.profile.fold_values);
  return sized(probe.profile, std::move(call),
               probe.keys(extent.rows ? Shape{*extent.rows} : Shape{}), extent);
}

std::vector<Named<Call>> near_twins(const Profile& profile, const Call& base) {
  std::vector<Named<Call>> twins;
  const auto twin = [&](const std::string& field) -> Call& {
    return twins.emplace_back(Named<Call>{field, base}).value;
  };
  // Bits of an opaque key are not ours to change.
  for (u64 word = 0; profile.has_oracle() && word < profile.key_width; ++word) {
    const u64 place = base.key.size() - profile.key_width + word;
    for (const int bit : {0, width(profile.key_dtype) - 1}) {
      twin("key-word-" + std::to_string(word) + "-bit-" + std::to_string(bit))
          .key.set(place, base.key[place] ^ u64{1} << bit);
    }
  }
  if (const auto& neighbours = operation(base.op).neighbours) {
    for (Named<Call>& neighbour : neighbours(base)) twins.push_back(std::move(neighbour));
  }
  if (draws(base.op)) {
    twin("length").shape.back() += 1;
    for (const Feature other : samplers(profile)) {
      if (other.op == base.op && other.dtype != base.dtype)
        twin("dtype-" + name(other.dtype)).dtype = other.dtype;
    }
  }
  std::erase_if(twins, [&](const Named<Call>& one) {
    return !profile.has(one.value.feature()) || refusal(profile, one.value) ||
           !profile.in_scope(one.value);
  });
  return twins;
}

Array unit_draw(Probe& probe, const Array& key, const Shape& shape) {
  return probe.get(sampler_call(kUniform32, key, shape));
}

std::vector<double> numbers(const Array& floats) {
  std::vector<double> values(floats.size());
  for (u64 i = 0; i < values.size(); ++i) values[i] = float_value(floats.dtype, floats[i]);
  return values;
}

}  // namespace conform::rules
