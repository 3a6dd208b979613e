#include "conformance/rules/families.hpp"
#include "conformance/rules/sampling.hpp"

namespace conform::rules {
namespace {

// A call, and those of its near twins that the backend can answer.
std::vector<Call> neighbourhood(Probe& probe, const Call& base) {
  std::vector<Call> calls{base};
  for (auto& twin : near_twins(probe.profile, base)) {
    const bool new_shape = twin.name == "length" || twin.name == "num";
    if (probe.backend.features.contains(twin.value.feature()) &&
        !(new_shape && probe.backend.has(Trait::compiles_shapes))) {
      calls.push_back(std::move(twin.value));
    }
  }
  calls.push_back(sized(probe, base, kShort));
  return calls;
}

void same_in_reverse(Probe& probe, const std::vector<Call>& calls, const std::string& claim,
                     bool restart) {
  std::vector<Array> answers;
  answers.reserve(calls.size());
  for (const Call& call : calls) answers.push_back(probe.get(call));
  if (restart) probe.restart();
  for (size_t i = calls.size(); i-- > 0;) probe.same(claim, answers[i], probe.get(calls[i]));
}

void repeated_cases(Cases& cases) {
  cases.add(kKey, "random", [](Probe& probe) {
    const Call call = key_call(probe.dice.below(u64{1} << 31));
    same_in_reverse(probe, {call, key_call(0)}, "one seed gives one key", false);
  });
  for (const Subject& subject : subjects(cases.profile)) {
    for (const Extent extent : {kShort, kBulk, kRows}) {
      cases.add(subject.feature, extent.name(), [=](Probe& probe) {
        const Call call = sized(probe, subject.general, extent);
        const Array first = probe.get(call);
        for (int again = 0; again < 2; ++again)
          probe.same("a repeated call gives the same bits", first, probe.get(call));
      });
    }
    if (!subject.main || subject.feature == kFoldIn) continue;
    // Long enough to be divided among threads.
    cases.add(subject.feature, "263173",
              [=](Probe& probe) {
                same_in_reverse(probe, {sized(probe, subject.general, {263'173})},
                                "a repeated call gives the same bits", false);
              },
              {.heavy = true});
  }
}

void reordered_cases(Cases& cases) {
  for (const Subject& subject : subjects(cases.profile)) {
    cases.add(subject.feature, "near-twins", [=](Probe& probe) {
      same_in_reverse(probe, neighbourhood(probe, sized(probe, subject.plain, kShort)),
                      "calls give the same bits in reverse order", false);
    });
    // An oracle sees every setting. Without one, no other law does.
    if (cases.profile.has_oracle() || gives_keys(subject.feature.op) ||
        !operation(subject.feature.op).hard_settings)
      continue;
    cases.add(subject.feature, "settings", [=](Probe& probe) {
      std::vector<Call> calls;
      for (const auto& setting : other_settings(subject.feature)) {
        const Call call = sized(probe, setting.value, kBulk);
        if (draw_if_accepted(probe, call)) calls.push_back(call);
      }
      same_in_reverse(probe, calls, "calls give the same bits in reverse order", false);
    });
  }
}

void interleaved_cases(Cases& cases) {
  const auto all = subjects(cases.profile);
  for (const Subject& subject : all) {
    for (const Extent extent : {kShort, kRows}) {
      cases.add(subject.feature, extent.name(), [=](Probe& probe) {
        const Call call = sized(probe, subject.general, extent);
        const Array first = probe.get(call);
        for (const Subject& other : all) {
          if (!(other.main || other.feature == subject.feature) ||
              !probe.backend.features.contains(other.feature))
            continue;
          probe.get(sized(probe, other.general, kShort));
          probe.same("a call gives the same bits after one of " + name(other.feature), first,
                     probe.get(call));
        }
      });
    }
  }
}

void after_refusal_cases(Cases& cases) {
  const Profile& profile = cases.profile;
  const auto invalid = invalid_calls(profile);
  const BatchLayout misfit = invalid_layouts(profile.batching).front();
  for (const Subject& subject : subjects(profile)) {
    // One refusal from each operation that has its own, and the subject's.
    std::vector<Call> refused;
    for (const auto& [label, call] : invalid) {
      const auto same_op = [op = call.op](const Call& taken) { return taken.op == op; };
      if ((gives_keys(call.op) || call.feature() == subject.feature) &&
          std::none_of(refused.begin(), refused.end(), same_op))
        refused.push_back(call);
    }
    cases.add(subject.feature, kShort.name(), [=](Probe& probe) {
      const Call call = sized(probe, subject.general, kShort);
      const Array first = probe.get(call);
      auto all = refused;
      if (draws(call.op))
        all.push_back(with_key(subject.plain, probe.keys(misfit.batch), misfit.output));
      for (const Call& bad : all) {
        if (!probe.backend.features.contains(bad.feature())) continue;
        probe.ask({bad});
        probe.same("a call gives the same bits after a refusal", first, probe.get(call));
      }
    });
  }
}

void many_calls_cases(Cases& cases) {
  for (const Subject& subject : subjects(cases.profile)) {
    if (!subject.main) continue;
    for (const auto& [count, tier] : {std::pair{150, Tier::quick}, {35'000, Tier::full}}) {
      cases.add(subject.feature, std::to_string(count),
                [subject, count = count](Probe& probe) {
                  std::vector<Call> calls;
                  calls.reserve(count);
                  for (int i = 0; i < count; ++i)
                    calls.push_back(sized(probe, subject.plain, kShort));
                  same_in_reverse(probe, calls, "a call gives the same bits after many others",
                                  false);
                },
                {.tier = tier});
    }
  }
}

// One case for all features, because a restart can take seconds. The order is reversed, so that
// a cache fills differently in the second process.
void fresh_process_case(Cases& cases) {
  cases.add("every-operation", {}, [all = subjects(cases.profile)](Probe& probe) {
    std::vector<Call> calls;
    if (probe.backend.features.contains(kKey)) calls = {key_call(0), key_call(42)};
    for (const Subject& subject : all) {
      if (!probe.backend.features.contains(subject.feature)) continue;
      for (Call& call : neighbourhood(probe, sized(probe, subject.plain, kShort)))
        calls.push_back(std::move(call));
      if (subject.main && probe.backend.batches)
        calls.push_back(sized(probe, subject.general, kRows));
    }
    same_in_reverse(probe, calls, "a call gives the same bits in a new process", true);
  });
}

}  // namespace

std::vector<Rule> repeatability() {
  return {
      {"repeatability/repeated",
       RuleKind::law,
       "A repeated call gives the same bits.",
       {"GEN-3"},
       repeated_cases},
      {"repeatability/reordered",
       RuleKind::law,
       "The order of calls changes no result.",
       {"GEN-3"},
       reordered_cases},
      {"repeatability/interleaved",
       RuleKind::law,
       "Calls on other keys change no result.",
       {"GEN-3"},
       interleaved_cases},
      {"repeatability/after-refusal",
       RuleKind::law,
       "A refused call changes no later result.",
       {"GEN-3", "GEN-5"},
       after_refusal_cases,
       std::not_fn(lacks_oracle)},
      {"repeatability/many-calls",
       RuleKind::law,
       "The number of earlier calls changes no result.",
       {"GEN-3"},
       many_calls_cases},
      {"repeatability/fresh-process",
       RuleKind::law,
       "A new process gives the same bits.",
       {"GEN-3"},
       fresh_process_case},
  };
}

}  // namespace conform::rules
