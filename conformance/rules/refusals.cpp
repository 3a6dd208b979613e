// Arguments on which libraries disagree. With no contract, either answer passes, but not both.
#include "conformance/cases/self_laws.hpp"
#include "conformance/rules/families.hpp"
#include "conformance/rules/sampling.hpp"

namespace conform::rules {
namespace {

struct Doubtful {
  std::string label;
  Call call;
  Extent extent;
};

std::vector<Doubtful> doubtful_calls(const Profile& profile) {
  std::vector<Doubtful> all{{"no-children", split_call({}, 0)},
                            {"negative-count", split_call({}, -1)},
                            {"negative-value", fold_in_call({}, -1)}};
  for (const Feature sampler : samplers(profile)) {
    if (has_usual_dtype(sampler))
      all.push_back({"no-keys", sampler_call(sampler, {}, {}), {kShort.length, 0}});
    for (const auto& [label, call] : hard_calls(sampler, {})) {
      if (!has_meaning(call)) all.push_back({label, call, kShort});
    }
  }
  return all;
}

Call on_new_keys(Probe& probe, const Doubtful& doubtful) {
  if (gives_keys(doubtful.call.op)) return with_key(doubtful.call, probe.keys(), {});
  if (doubtful.extent.rows && !probe.backend.batches)
    Probe::skip(Skip::no_batching, "the backend takes one key a call");
  return sized(probe, doubtful.call, doubtful.extent);
}

void survival_cases(Cases& cases) {
  for (const Doubtful& doubtful : doubtful_calls(cases.profile)) {
    const Feature feature = doubtful.call.feature();
    cases.add(feature, doubtful.label, [=](Probe& probe) {
      const Call sound = sized(
          probe, draws(feature.op) ? sampler_call(feature, {}, {}) : Call{feature.op}, kShort);
      const Array before = probe.get(sound);
      probe.ask({on_new_keys(probe, doubtful)});
      probe.same("a call gives the same bits after a doubtful one", before, probe.get(sound));
    });
  }
}

void agreement_cases(Cases& cases) {
  for (const Doubtful& doubtful : doubtful_calls(cases.profile)) {
    const Feature feature = doubtful.call.feature();
    cases.add(feature, doubtful.label,
              [=](Probe& probe) {
                require_same_decision(probe, on_new_keys(probe, doubtful), probe.backend.variants);
              },
              {.shape_only = draws(feature.op) && !has_usual_dtype(feature)});
  }
  for (const Feature sampler : samplers(cases.profile)) {
    cases.add(sampler, "settings",
              [=](Probe& probe) {
                for (const auto& setting : hard_calls(sampler, {})) {
                  if (has_meaning(setting.value))
                    require_same_decision(probe, sized(probe, setting.value, kShort),
                                          probe.backend.variants);
                }
              },
              {.shape_only = !has_usual_dtype(sampler)});
  }
}

}  // namespace

std::vector<Rule> refusals() {
  return {
      {"refusals/survived",
       RuleKind::law,
       "An argument with no agreed meaning causes no crash, and changes no later result.",
       {"LAW-15"},
       survival_cases,
       lacks_oracle},
      {"refusals/variants-agree",
       RuleKind::law,
       "All of a backend's variants refuse the same calls.",
       {"LAW-15"},
       agreement_cases,
       lacks_oracle,
       Trait::variants},
  };
}

}  // namespace conform::rules
