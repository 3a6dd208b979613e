#include "conformance/rules/combinations.hpp"
#include "conformance/rules/families.hpp"
#include "conformance/rules/sampling.hpp"

namespace conform::rules {
namespace {

void all_agree(Probe& probe, const Call& call) {
  const Array usual = probe.get(call);
  for (const std::string& variant : probe.backend.variants) {
    probe.same("variant " + variant + " gives the same bits as the default", usual,
               probe.get({.call = call, .variant = variant}));
  }
}

void agree_cases(Cases& cases) {
  for (const Subject& subject : subjects(cases.profile)) {
    if (subject.main && draws(subject.feature.op) && operation(subject.feature.op).elementwise) {
      cases.add(subject.feature, "8x16x8",
                [call = subject.plain](Probe& probe) {
                  all_agree(probe, with_key(call, probe.keys(), {8, 16, 8}));
                },
                {.shape_only = subject.feature != kUniform32});
    }
    const auto add = [&](Extent extent, Tier tier) {
      const bool heavy = extent.length > kBulk.length;
      const bool many_keys = extent.rows.value_or(0) > 8;
      const bool is_even = extent.length % 8 == 0;
      const bool stands_for_all =
          subject.feature == kUniform32 || (is_even && gives_keys(subject.feature.op));
      cases.add(
          subject.feature, extent.name(),
          [call = subject.plain, extent](Probe& probe) {
            all_agree(probe, sized(probe, call, extent));
          },
          {.tier = tier,
           .shape_only = !subject.main || many_keys || ((heavy || is_even) && !stands_for_all),
           .heavy = heavy});
    };
    add(kBulk, Tier::quick);
    add(kRows, Tier::quick);
    add({3, 257}, Tier::quick);
    // A mesh of 2, 4 or 8 devices divides each axis of these. The odd sizes are never sharded.
    add({64}, Tier::quick);
    add({16, 8}, Tier::quick);
    if (subject.feature == kFoldIn) continue;
    add({263'173}, subject.main ? Tier::quick : Tier::full);
    add({(u64{1} << 22) + 1029}, Tier::full);
  }
}

// Variants may differ in fusing, so scaled values and the counter's carry go to the oracle.
void answer_cases(Cases& cases) {
  for (const Subject& subject : subjects(cases.profile)) {
    cases.add(subject.feature, kBulk.name(), [call = subject.general](Probe& probe) {
      Request request{sized(probe, call, kBulk)};
      if (probe.profile.counter)
        set_counter(probe.profile, request.call.key, 0, u64{1} << 32,
                    -1 - Int{probe.dice.below(200)});
      for (const std::string& variant : probe.backend.variants) {
        request.variant = variant;
        probe.check(request);
      }
    });
  }
}

// A variant that gives the default's bits is judged with the default. What it refuses is left to
// the rule on refusals.
void require_sound_variants(Probe& probe, const Call& call) {
  const auto usual = draw_if_accepted(probe, call);
  for (const std::string& variant : probe.backend.variants) {
    const Request request{.call = call, .variant = variant};
    const auto draw = probe.get_unless_refused(request);
    if (!draw) continue;
    probe.result().compared += draw->size();
    if (draw == usual) continue;
    probe.same("variant " + variant + " gives the same bits again", *draw, probe.get(request));
    require_distributed(probe, call, *draw, "in variant " + variant + ", ");
  }
}

void variant_distribution_cases(Cases& cases) {
  for (const Subject& subject : elementwise_subjects(cases.profile)) {
    cases.add(subject.feature, kStatisticalDraw.name(),
              [sampler = subject.feature](Probe& probe) {
                for (const Call& setting : two_settings(sampler))
                  require_sound_variants(probe, sized(probe, setting, kStatisticalDraw));
              },
              {.shape_only = !subject.main, .heavy = true});
  }
}

}  // namespace

std::vector<Rule> variants() {
  return {
      declinable({"variants/agree",
                  RuleKind::law,
                  "All of a backend's variants give the same bits.",
                  {"GEN-9"},
                  agree_cases,
                  nullptr,
                  Trait::variants}),
      {"variants/distribution",
       RuleKind::law,
       "A variant that gives other bits is still repeatable, in range and rightly distributed.",
       {"LAW-8"},
       variant_distribution_cases,
       lacks_oracle,
       Trait::variants},
      {"variants/known-answers",
       RuleKind::value,
       "Each variant scales its values, and carries its counter, as the contract says.",
       {"GEN-9"},
       answer_cases,
       nullptr,
       Trait::variants},
      {"variants/combinations",
       RuleKind::value,
       "Each variant is right at every size and rank, in batches, and across a carry.",
       {"GEN-9"},
       combination_cases(Trait::variants),
       nullptr,
       Trait::variants},
  };
}

}  // namespace conform::rules
