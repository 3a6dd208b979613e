// Ranges and distributions, for generators that no oracle pins down.
#include <fmt/format.h>

#include "conformance/rules/families.hpp"
#include "conformance/rules/permutations.hpp"
#include "conformance/rules/sampling.hpp"

namespace conform::rules {
namespace {

constexpr int kRandomSettings = 6;
constexpr int kDrawsWithDefaults = 16;

// A modulo of one 32-bit word is grossly biased in a range of more than 2 to this power.
constexpr int kBitsOfNarrowRange = 24;

bool is_wide(const Call& call) {
  return call.op == Op::randint && call.int_high - call.int_low > pow2(kBitsOfNarrowRange);
}

void require_frequencies(Probe& probe, const Call& call, const Array& draw) {
  probe.result().compared += draw.size();
  require_distributed(probe, call, draw, "");
  if (call.op == Op::bits) probe.require_plausible(bit_counts(draw), kWrongFrequencies);
  if (is_wide(call)) probe.require_plausible(resolution_counts(call, draw), kTooFewBits);
}

void require_resolution(Probe& probe, const Call& call, const Array& draw) {
  // A stream that starts again has its values twice too, and that cannot be declined.
  if (is_float(call.dtype) && has_default_parameters(call))
    require_no_repeat(probe, call.feature(), {draw}, [](size_t) { return "a draw"; });
  else
    probe.result().compared += draw.size();
  probe.require_plausible(resolution_counts(call, draw), kTooFewBits);
}

// A few values may come from another kernel than many do.
void require_ranges(Probe& probe, const Call& call, const Array& draw) {
  require_in_range(probe, call, draw);
  require_in_range(probe, call, probe.get(sized(probe, call, kShort)));
}

using Claim = void (*)(Probe&, const Call&, const Array&);

void claim_for(Probe& probe, const Call& parameters, Claim claim) {
  const Call call = sized(probe, parameters, kStatisticalDraw);
  if (const auto draw = draw_if_accepted(probe, call)) claim(probe, call, *draw);
}

// A case for each hard setting that is wanted, and one for some at random.
void add_settings(Cases& cases, const Subject& subject, bool (*wanted)(const Call&), Claim claim) {
  const Operation& sampler = operation(subject.feature.op);
  const Schedule schedule{.heavy = true};
  bool any = false;
  for (const auto& [label, call] : other_settings(subject.feature)) {
    if (!wanted(call)) continue;
    any = true;
    cases.add(
        subject.feature, label,
        [claim, call = call](Probe& probe) { claim_for(probe, call, claim); }, schedule);
  }
  if (!any || !sampler.randomise) return;
  cases.add(
      subject.feature, "random",
      [=, &sampler](Probe& probe) {
        for (int found = 0; found < kRandomSettings;) {
          Call call = subject.plain;
          sampler.randomise(call, [&] { return probe.dice.next(); });
          if (!has_meaning(call) || !wanted(call)) continue;
          claim_for(probe, call, claim);
          ++found;
        }
      },
      schedule);
}

// A range of more than 2^(bits - 1) values and at most 2^bits: as often from 0 as from elsewhere.
Call with_range_of(int bits, Call call, Dice& dice) {
  const Int count = dice.within({pow2(bits - 1) + 1, pow2(bits)});
  const Bounds lows{min_value(call.dtype), max_value(call.dtype) + 1 - count};
  call.int_low = dice.below(2) == 0 && lows.contain(0) ? 0 : dice.within(lows);
  call.int_high = call.int_low + count;
  return call;
}

// A case with a range of randint for each number of bits, from `fewest` to `most`.
void add_range_sizes(Cases& cases, const Subject& subject, int fewest, int most, Claim claim) {
  most = std::min(most, width(subject.feature.dtype));
  if (subject.feature.op != Op::randint || fewest > most) return;
  cases.add(subject.feature, "each-size",
            [=](Probe& probe) {
              for (int bits = fewest; bits <= most; ++bits)
                claim_for(probe, with_range_of(bits, subject.plain, probe.dice), claim);
            },
            {.heavy = true});
}

void range_cases(Cases& cases) {
  for (const Subject& subject : elementwise_subjects(cases.profile)) {
    if (subject.feature.op == Op::bits) continue;
    cases.add(
        subject.feature, kStatisticalDraw.name(),
        [subject](Probe& probe) {
          for (const Call& parameters : {subject.plain, subject.general}) {
            for (const Extent extent : {probe.backend.batches ? kRows : kShort, kStatisticalDraw}) {
              const Call call = sized(probe, parameters, extent);
              require_in_range(probe, call, probe.get(call));
            }
          }
        },
        {.heavy = !subject.main});
    add_settings(
        cases, subject, [](const Call&) { return true; }, require_ranges);
    add_range_sizes(cases, subject, 2, 64, require_in_range);
  }
  add_permutation_ranges(cases);
}

void frequency_cases(Cases& cases) {
  for (const Subject& subject : elementwise_subjects(cases.profile)) {
    const auto add = [&](Extent extent, Schedule schedule) {
      cases.add(
          subject.feature, extent.name(),
          [parameters = subject.general, extent](Probe& probe) {
            const Call call = sized(probe, parameters, extent);
            require_frequencies(probe, call, probe.get(call));
          },
          schedule);
    };
    add(kStatisticalDraw, {.heavy = !subject.main});
    if (subject.main) add(kWholeTiles, {.shape_only = true, .heavy = true});
    cases.add(subject.feature, "defaults",
              [call = subject.plain](Probe& probe) {
                Array all = probe.get(sized(probe, call, kStatisticalDraw));
                for (int draw = 1; draw < kDrawsWithDefaults; ++draw)
                  all.append(probe.get(sized(probe, call, kStatisticalDraw)));
                require_frequencies(probe, call, all);
              },
              {.heavy = true});
    add_settings(
        cases, subject, [](const Call& call) { return !is_wide(call); }, require_frequencies);
    add_range_sizes(cases, subject, 2, kBitsOfNarrowRange, require_frequencies);
  }
  add_permutation_frequencies(cases);
}

void wide_range_cases(Cases& cases) {
  for (const Subject& subject : elementwise_subjects(cases.profile)) {
    add_settings(cases, subject, is_wide, require_frequencies);
    add_range_sizes(cases, subject, kBitsOfNarrowRange + 1, 64, require_frequencies);
  }
}

// Six or more times the rarity that a tier is to find: a fault then shows 399 times in 400.
void extreme_cases(Cases& cases) {
  constexpr u64 kUsual = u64{6} << 20;
  constexpr u64 kDeep = u64{6} << 25;
  constexpr u64 kFull = u64{6} << 30;
  // An f16 exponential rounds to 0 once in 2^25.
  const std::set<Feature> deep{
      kUniform32, kNormal32, {parse_op("exponential").value(), DType::f16}};
  for (const Subject& subject : elementwise_subjects(cases.profile)) {
    const Operation& sampler = operation(subject.feature.op);
    const auto add = [&](const std::string& label, const Call& call, u64 values, Tier tier) {
      cases.add(subject.feature, fmt::format("{}/{}", label, values),
                [=](Probe& probe) { count_extremes(probe, call, values); },
                {.tier = tier, .heavy = true});
    };
    const bool is_usual = has_usual_dtype(subject.feature);
    const bool is_deep = deep.contains(subject.feature);
    add("defaults", subject.plain, is_deep ? kDeep : kUsual, Tier::quick);
    add("defaults", subject.plain, is_deep && is_usual ? kFull : kDeep * (is_deep ? 4 : 1),
        Tier::full);
    for (const Setting& rare : sampler.rare_settings) {
      const Call call = with_setting(subject.plain, rare);
      if (width(subject.feature.dtype) < 32) {
        add(rare.name, call, kChunkOfCount, Tier::quick);
        continue;
      }
      // Six times an f32's least p, for a sampler that is cheap.
      const bool is_cheap = is_usual && sampler.op == Op::bernoulli;
      add(rare.name, call, is_cheap ? u64{6} << 23 : kUsual, Tier::quick);
      add(rare.name, call, kDeep, Tier::full);
    }
  }
  add_permutation_extremes(cases, kUsual);
}

void resolution_cases(Cases& cases) {
  for (const Subject& subject : elementwise_subjects(cases.profile)) {
    const Feature sampler = subject.feature;
    if (width(sampler.dtype) > 8)
      add_range_sizes(cases, subject, kBitsOfResolvedRange, kBitsOfNarrowRange, require_resolution);
    if (operation(sampler.op).distribution(subject.plain).kind != Distribution::Kind::continuous)
      continue;
    for (const Call& setting : two_settings(sampler)) {
      const bool is_default = has_default_parameters(setting);
      if (width(sampler.dtype) == 16 && !(is_default && sampler.op == Op::uniform)) continue;
      cases.add(sampler, (is_default ? "" : "with-parameters/") + kLongDraw.name(),
                [setting](Probe& probe) {
                  if (const auto draw = draw_if_accepted(probe, sized(probe, setting, kLongDraw)))
                    require_resolution(probe, setting, *draw);
                },
                {.heavy = true});
    }
  }
}

}  // namespace

std::vector<Rule> distribution() {
  return {
      {"distribution/ranges",
       RuleKind::law,
       "Every value is finite and within its bounds.",
       {"LAW-7"},
       range_cases,
       lacks_oracle},
      {"distribution/frequencies",
       RuleKind::law,
       "Each sampler has its distribution, up to its type's grid.",
       {"LAW-8"},
       frequency_cases,
       lacks_oracle},
      {"distribution/extremes",
       RuleKind::law,
       "Among millions of values none is out of range, and the tails have their mass.",
       {"LAW-7", "LAW-8", "LAW-12"},
       extreme_cases,
       lacks_oracle},
      declinable({"distribution/wide-ranges",
                  RuleKind::law,
                  "randint is not grossly biased in a range of more than 2^24 values.",
                  {"LAW-10"},
                  wide_range_cases,
                  lacks_oracle}),
      declinable({"distribution/resolution",
                  RuleKind::law,
                  "A value has about as many random bits as its type or its range can hold.",
                  {"LAW-11"},
                  resolution_cases,
                  lacks_oracle}),
  };
}

}  // namespace conform::rules
