#include "conformance/rules/permutations.hpp"

#include <fmt/format.h>

#include "conformance/rules/sampling.hpp"

namespace conform::rules {
namespace {

std::vector<Feature> permuting(const Profile& profile) {
  auto all = samplers(profile);
  std::erase_if(all, [](Feature sampler) { return operation(sampler.op).elementwise; });
  return all;
}

// Checked to hold each value once.
Array permuted(Probe& probe, Feature sampler, u64 length) {
  Array draw = draw_from(probe, sampler, probe.keys(), length);
  probe.result().compared += length;
  std::vector<bool> seen(length);
  for (u64 i = 0; i < length; ++i) {
    if (draw[i] >= length || seen[draw[i]]) {
      probe.require(false, fmt::format("element {} of a permutation of {} is {}, which {}", i,
                                       length, decimal(integer_value(draw.dtype, draw[i])),
                                       draw[i] >= length ? "is out of range" : "came before"));
    }
    seen[draw[i]] = true;
  }
  return draw;
}

void count_short_ones(Probe& probe, Feature sampler) {
  constexpr u64 kLength = 5;
  constexpr u64 kDraws = 1024;
  std::vector<Count> counts;
  for (u64 cell = 0; cell < kLength * kLength; ++cell)
    counts.push_back({fmt::format("{} as element {}", cell % kLength, cell / kLength), 0, kDraws,
                      1.0 / kLength});
  Count odd{"an odd permutation", 0, kDraws, 0.5};
  Count cycle{"a permutation that is one cycle, so that no element stays in its place,", 0, kDraws,
              1.0 / kLength};
  for (u64 turn = 0; turn < kDraws; ++turn) {
    const Array draw = permuted(probe, sampler, kLength);
    u64 inversions = 0;
    for (u64 i = 0; i < kLength; ++i) {
      ++counts[i * kLength + draw[i]].hits;
      for (u64 before = 0; before < i; ++before) inversions += draw[before] > draw[i] ? 1 : 0;
    }
    odd.hits += inversions % 2;
    u64 steps = 1;
    for (u64 at = draw[0]; at != 0; at = draw[at]) ++steps;
    cycle.hits += steps == kLength ? 1 : 0;
  }
  counts.insert(counts.end(), {odd, cycle});
  probe.require_plausible(counts);
}

void count_a_long_one(Probe& probe, Feature sampler) {
  constexpr u64 kParts = 8;
  const u64 length = kLongDraw.length;
  const auto part_of = [length](u64 place) { return place * kParts / length; };
  const Array draw = permuted(probe, sampler, length);
  std::array<u64, kParts> sizes{};
  for (u64 i = 0; i < length; ++i) ++sizes[part_of(i)];
  std::vector<Count> counts;
  for (u64 cell = 0; cell < kParts * kParts; ++cell) {
    counts.push_back({fmt::format("in eighth {} of the permutation, a value of eighth {}",
                                  cell / kParts + 1, cell % kParts + 1),
                      0, sizes[cell / kParts],
                      static_cast<double>(sizes[cell % kParts]) / static_cast<double>(length)});
  }
  // A stable sort by too few random bits leaves ties in order. Those of one f32 are allowed.
  Count rises{
      "in a long permutation, a rise from an even element to the next, such as ties in a sort "
      "give,",
      0,
      length / 2,
      0.5,
      0.5,
      0.5 + static_cast<double>(length) * 0x1p-24};
  for (u64 i = 0; i < length; ++i) {
    ++counts[part_of(i) * kParts + part_of(draw[i])].hits;
    if (i % 2 == 1 && draw[i] > draw[i - 1]) ++rises.hits;
  }
  counts.push_back(rises);
  probe.require_plausible(counts);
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
    cases.add(sampler, "short", [=](Probe& probe) { count_short_ones(probe, sampler); },
              {.heavy = true});
    cases.add(sampler, "long", [=](Probe& probe) { count_a_long_one(probe, sampler); },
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
