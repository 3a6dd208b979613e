#include "conformance/rules/combinations.hpp"
#include "conformance/rules/families.hpp"
#include "conformance/rules/instance.hpp"
#include "conformance/rules/registry.hpp"
#include "conformance/rules/sampling.hpp"
#include "conformance/rules/subject.hpp"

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

// A variant is often a kernel of its own, so it meets the small cases of these rules too. In the
// quick tier, each of their cases goes to so many of the variants.
constexpr size_t kAllVariants = SIZE_MAX;
constexpr auto kRepeated =
    std::to_array<std::pair<std::string_view, size_t>>({{"counters", kAllVariants},
                                                        {"edge-keys", 2},
                                                        {"fold-values", 2},
                                                        {"parameters", 2},
                                                        {"aimed-parameters", 2},
                                                        {"rare-words", 2},
                                                        {"branch-points", 2},
                                                        {"lengths", 2},
                                                        {"batches", 2},
                                                        {"shapes", 2}});

void repeat_in_variants(Probe& probe, const std::vector<Case>& originals, size_t most) {
  const std::vector<std::string>& variants = probe.backend.variants;
  for (const Case& original : originals) {
    const u64 first = probe.dice.below(variants.size());
    for (size_t turn = 0; turn < std::min(most, variants.size()); ++turn) {
      probe.variant = variants[(first + turn) % variants.size()];
      original.body(probe);
    }
  }
}

// At and just past a whole number of waves, for a grid of any power of two times a small odd
// number.
void check_last_waves(Probe& probe, Feature sampler) {
  const auto check = [&](u64 length) {
    const Request request{sampler_call(sampler, probe.keys(), {length})};
    probe.check(request);
    check_instance(probe, kInVariants, request);
  };
  for (const u64 waves : {1 << 17, 3 << 15, 5 << 14, 7 << 14, 9 << 13})
    check(waves + 1 + probe.dice.below(3));
  check(kWholeTiles.length);
}

void edge_cases(Cases& cases) {
  const Feature first_sampler = plain_samplers(cases.profile).front();
  for (const auto& [detail, most] : kRepeated) {
    const Rule& rule = *find_rule("known-answers/" + std::string(detail));
    if (!rule.applies_to(cases.profile) || !rule.cases) continue;
    std::vector<Case> all;
    Cases collected(cases.profile, rule, all);
    rule.cases(collected);
    std::map<Feature, std::vector<Case>> by_feature;
    for (Case& one : all) {
      if (one.needs.size() == 1 && one.schedule.tier == Tier::quick && !one.schedule.heavy)
        by_feature[*one.needs.begin()].push_back(std::move(one));
    }
    for (auto& [feature, originals] : by_feature) {
      const auto in =
          [kept = std::make_shared<const std::vector<Case>>(std::move(originals))](size_t count) {
            return [kept, count](Probe& probe) { repeat_in_variants(probe, *kept, count); };
          };
      cases.add(feature, std::string(detail), in(most),
                {.shape_only = feature != first_sampler || most != kAllVariants, .heavy = true});
      if (most != kAllVariants)
        cases.add(feature, std::string(detail) + "/all", in(kAllVariants), {.tier = Tier::full});
    }
  }
  cases.add(first_sampler, "last-waves",
            [=](Probe& probe) { check_last_waves(probe, first_sampler); },
            {.shape_only = true, .heavy = true});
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
      {"variants/edges",
       RuleKind::value,
       "Each variant is right at carries, tails, rare words and hard parameters.",
       {"GEN-9"},
       edge_cases,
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
