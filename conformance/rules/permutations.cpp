#include "conformance/rules/permutations.hpp"

#include <fmt/format.h>

#include "conformance/cases/self_laws.hpp"
#include "conformance/compare/shuffles.hpp"
#include "conformance/rules/sampling.hpp"

namespace conform::rules {
namespace {

std::vector<Feature> permuting(const Profile& profile) {
  auto all = samplers(profile);
  std::erase_if(all, [](Feature sampler) { return operation(sampler.op).elementwise; });
  return all;
}

Array permuted(Probe& probe, Feature sampler, u64 length) {
  return checked_permutation(probe, sampler_call(sampler, probe.keys(), {length}));
}

void count_shuffles(Probe& probe, Feature sampler, u64 length, u64 draws) {
  Shuffles shuffles(length);
  for (u64 turn = 0; turn < draws; ++turn) shuffles.add(permuted(probe, sampler, length));
  probe.require_plausible(shuffles.counts(), kUnevenShuffle);
}

// A loop that is unrolled has a remainder, and a few elements may have code of their own.
void count_each_short_length(Probe& probe, Feature sampler) {
  constexpr u64 kKeys = 384;
  std::vector<Array> keys(kKeys);
  for (Array& key : keys) key = probe.keys();
  for (const u64 length : {2, 3, 4, 6, 7, 8}) {
    Shuffles shuffles(length);
    for (const Array& key : keys)
      shuffles.add(checked_permutation(probe, sampler_call(sampler, key, {length})));
    probe.require_plausible(shuffles.counts(), kUnevenShuffle);
  }
}

}  // namespace

void add_permutation_ranges(Cases& cases) {
  for (const Feature sampler : permuting(cases.profile)) {
    for (const Extent extent : {Extent{1}, Extent{2}, kShort, kBulk, kStatisticalDraw})
      cases.add(sampler, extent.name(),
                [=](Probe& probe) { permuted(probe, sampler, extent.length); });
  }
}

void add_permutation_frequencies(Cases& cases) {
  for (const Feature sampler : permuting(cases.profile)) {
    cases.add(sampler, "short", [=](Probe& probe) { count_shuffles(probe, sampler, 5, 1024); },
              {.heavy = true});
    cases.add(sampler, "each-short-length",
              [=](Probe& probe) { count_each_short_length(probe, sampler); },
              {.tier = has_usual_dtype(sampler) ? Tier::quick : Tier::full, .heavy = true});
    cases.add(sampler, "long",
              [=](Probe& probe) { count_shuffles(probe, sampler, kLongDraw.length, 1); },
              {.heavy = true});
  }
}

void add_permutation_extremes(Cases& cases, u64 values) {
  for (const Feature sampler : permuting(cases.profile)) {
    cases.add(sampler, fmt::format("defaults/{}", values),
              [=](Probe& probe) {
                for (u64 done = 0; done < values; done += kLongDraw.length)
                  permuted(probe, sampler, kLongDraw.length);
              },
              {.heavy = true});
  }
}

}  // namespace conform::rules
