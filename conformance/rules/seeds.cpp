// Laws of seeds, and of the streams of fold values.
#include <fmt/format.h>

#include "conformance/compare/dependence.hpp"
#include "conformance/rules/families.hpp"
#include "conformance/rules/own_streams.hpp"

namespace conform::rules {
namespace {

constexpr u64 kManySeeds = 1024;

// Numbers below 2^bits that a weak mixing of their bits, bytes or words would confuse.
std::vector<Int> confusable(Dice& dice, int bits) {
  std::set<Int> all;
  for (Int small = 0; small <= 64; ++small) all.insert(small);
  const Int base = low_bits(dice.next(), bits);
  all.insert({base, pow2(bits) - 1});
  for (int bit = 0; bit < bits; ++bit) all.insert({pow2(bit), pow2(bit) + 1, base ^ pow2(bit)});
  // Two parts with one sum, one xor or one product, in either order.
  for (const int shift : {8, 16, 32}) {
    for (Int cell = 0; cell < 25 && shift + 3 <= bits; ++cell)
      all.insert((cell / 5 << shift) + cell % 5);
  }
  return {all.begin(), all.end()};
}

// A sampler can have a kernel of its own, which reads only part of the key, or none.
void add_bits_for_each_sampler(Cases& cases, const char* detail, int first, int end) {
  for (const Feature sampler : samplers(cases.profile)) {
    cases.add(
        name(sampler) + "/" + detail, {kKey, sampler},
        [=](Probe& probe) {
          const Int base = probe.dice.below(u64{1} << 31);
          std::vector<Int> seeds{base};
          for (int bit = first; bit < std::min(end, probe.backend.seed_bits); ++bit)
            seeds.push_back(base ^ pow2(bit));
          require_own_streams(probe, {seeds, sampler, kBulk.length}, probe.profile.seeds, true);
        },
        {.heavy = true});
  }
}

void distinct_seed_cases(Cases& cases) {
  cases.add("31-bits", {kKey},
            [](Probe& probe) { require_own_streams(probe, {confusable(probe.dice, 31)}); });
  // A seed that is hashed to a few bits has no pattern to aim at.
  cases.add("many", {kKey},
            [](Probe& probe) {
              std::set<Int> seeds;
              while (seeds.size() < kManySeeds)
                seeds.insert(probe.dice.within(probe.profile.seeds));
              require_own_streams(probe, {{seeds.begin(), seeds.end()}}, probe.profile.seeds, true);
            },
            {.heavy = true});
  add_bits_for_each_sampler(cases, "31-bits", 0, 31);
}

void wide_seed_cases(Cases& cases) {
  cases.add("all-bits", {kKey}, [](Probe& probe) {
    require_own_streams(probe, {confusable(probe.dice, probe.backend.seed_bits)});
  });
  // A negative seed may well be the same as a large one.
  cases.add("negative", {kKey}, [](Probe& probe) {
    require_seed_fits(probe, -1);
    std::vector<Int> seeds{0};
    for (const Int size : {Int{1}, Int{2}, Int{42}, pow2(31), pow2(32), pow2(32) + 1, pow2(62)})
      seeds.insert(seeds.end(), {size, -size});
    require_own_streams(probe, {seeds});
  });
  add_bits_for_each_sampler(cases, "all-bits", 31, 64);
}

void wide_fold_cases(Cases& cases) {
  cases.add("32-bits", {kFoldIn}, [](Probe& probe) {
    const Array key = probe.keys();
    require_own_streams(probe, folds_of(key, confusable(probe.dice, 32)), probe.profile.fold_values,
                        false);
  });
}

void seed_overlap_cases(Cases& cases) {
  for (const Extent extent : {kBulk, kStatisticalDraw, kLongDraw, Extent{kChunkOfCount}}) {
    cases.add(
        extent.name(), {kKey},
        [extent](Probe& probe) {
          const Int seed = probe.dice.below(u64{1} << 30);
          std::vector<Int> seeds{seed, seed + 1, seed + 2, seed + 3};
          if (extent.length < kChunkOfCount)
            seeds.insert(seeds.end(), {seed + 4, seed + 8, seed + 32, seed + 256, seed + 1024});
          require_own_streams(probe, {.numbers = seeds, .length = extent.length});
        },
        {.heavy = extent.length > kBulk.length});
  }
  for (const Subject& subject : elementwise_subjects(cases.profile)) {
    const Feature sampler = subject.feature;
    const u64 length = has_usual_dtype(sampler) ? kChunkOfCount : kStatisticalDraw.length;
    cases.add(fmt::format("{}/{}", name(sampler), length), {kKey, sampler},
              [=](Probe& probe) {
                const Int seed = probe.dice.below(u64{1} << 29) * Int{2};
                require_own_streams(probe, {{seed, seed + 1}, sampler, length});
              },
              {.heavy = true});
  }
}

void seed_statistics_cases(Cases& cases) {
  for (const bool from_zero : {true, false}) {
    cases.add(from_zero ? "from-zero" : "from-random", {kKey},
              [from_zero](Probe& probe) {
                const Feature source = source_of(probe);
                const Int start = from_zero ? 0 : probe.dice.below(u64{1} << 30);
                Array all(output_dtype(probe.profile, sampler_call(source, {}, {})), {0});
                Census firsts(sampler_call(source, {}, {}), probe.backend.unit_interval,
                              Census::Focus::whole);
                Array keys(probe.profile.key_dtype, {0});
                for (u64 step = 0; step < kManySeeds; ++step) {
                  const Array key = probe.get(key_call(start + step));
                  const Array draw = draw_from(probe, source, key, kShort.length);
                  keys.append(key);
                  firsts.add(draw.slice({0, 1}));
                  all.append(draw);
                }
                std::vector<Count> counts = firsts.counts();
                for (Count& count : counts)
                  count.event = "as the first value of successive seeds, " + count.event;
                const std::vector<u8> ranks = ranks_of(probe, source, all);
                for (u64 element = 0; element < kShort.length; ++element) {
                  std::vector<u8> column(kManySeeds);
                  for (u64 step = 0; step < kManySeeds; ++step)
                    column[step] = ranks[step * kShort.length + element];
                  for (const u64 gap : {1, 2, 3, 4, 256}) {
                    Pairs pairs;
                    pairs.add_apart(column, gap);
                    pairs.append_counts(
                        fmt::format("the elements {} of seeds {} apart", element, gap), counts);
                  }
                }
                if (const auto complaint = probe.complaint_of(counts))
                  probe.report_cohort(
                      {Cohort::Kind::seeds, start, source, keys, all, kShort.length}, *complaint);
              },
              {.heavy = true});
  }
}

}  // namespace

std::vector<Rule> seeds() {
  return {
      declinable({"fold-in/distinct-streams",
                  RuleKind::law,
                  "Different fold values give different streams.",
                  {"LAW-6"},
                  wide_fold_cases,
                  lacks_oracle}),
      {"seeds/distinct",
       RuleKind::law,
       "Different seeds below 2^31 give different streams.",
       {"LAW-13"},
       distinct_seed_cases,
       lacks_oracle},
      declinable({"seeds/wide",
                  RuleKind::law,
                  "Every bit of a seed matters, up to hello's seed_bits, and so does its sign.",
                  {"LAW-13"},
                  wide_seed_cases,
                  lacks_oracle}),
      declinable({"seeds/no-overlap",
                  RuleKind::law,
                  "Long draws from nearby seeds share no stretch.",
                  {"LAW-13"},
                  seed_overlap_cases,
                  lacks_oracle}),
      declinable({"seeds/statistics",
                  RuleKind::law,
                  "Draws from successive seeds are statistically independent.",
                  {"LAW-13"},
                  seed_statistics_cases,
                  lacks_oracle}),
  };
}

}  // namespace conform::rules
