#include "conformance/compare/draw_laws.hpp"

#include <fmt/format.h>

#include <numeric>

#include "conformance/compare/dependence.hpp"
#include "conformance/compare/resolution.hpp"
#include "vectors/encoding/text.hpp"
#include "vectors/inputs/parameters.hpp"

namespace conform {
namespace {

// No two of 2^17 runs or elements agree in this many bits by chance.
constexpr u64 kBitsBeyondChance = 88;
constexpr u64 kWordsWithBitsPaired = 65'537;
constexpr u64 kEveryGapUpTo = 64;

void append_all_gaps(std::span<const u8> ranks, const char* of, std::vector<Count>& counts) {
  for (u64 gap = 1; gap < ranks.size() / 2; gap += gap < kEveryGapUpTo ? 1 : gap) {
    // No element is in two pairs, so it takes two turns to pair each with its successor.
    for (const u64 start : {u64{0}, gap}) append_pairs(ranks, of, gap, start, counts);
  }
  // Some kernels give a block's values to the halves, or the quarters, of their output.
  for (const u64 parts : {2, 4}) {
    if (ranks.size() < parts) break;
    for (const u64 gap : {ranks.size() / parts, ranks.size() / parts + 1})
      append_pairs(ranks, of, gap, 0, counts);
  }
}

// Among many more, even sound values would mostly have come before.
u64 values_to_resolve(const Call& call) { return is_float(call.dtype) ? 1 << 19 : 1 << 16; }

}  // namespace

std::optional<DrawLaw> draw_law_of(const Failure& failure) {
  static const std::map<std::string, DrawLaw> laws{
      {kSameForEachKey, DrawLaw::variation},   {kRepeatsItself, DrawLaw::no_repeat},
      {kOutOfItsRange, DrawLaw::distribution}, {kWrongFrequencies, DrawLaw::distribution},
      {kTooFewBits, DrawLaw::resolution},      {kDependent, DrawLaw::independence}};
  const auto found = laws.find(failure.grounds);
  if (failure.symptom != Symptom::law_broken || found == laws.end()) return std::nullopt;
  return found->second;
}

u64 values_beyond_chance(Feature sampler) {
  return (kBitsBeyondChance - 1) / bits_in_a_value(sampler) + 1;
}

u64 keys_to_see_variation(Feature sampler) {
  return kBitsBeyondChance / bits_in_a_value(sampler) + 2;
}

bool has_many_values(Feature sampler) {
  const Operation& described = operation(sampler.op);
  if (!described.elementwise) return false;
  const auto kind = described.distribution(sampler_call(sampler, {}, {})).kind;
  return kind == Distribution::Kind::continuous || kind == Distribution::Kind::bit_patterns;
}

std::vector<Count> neighbour_counts(Feature sampler, const Array& draw, std::span<const u8> ranks) {
  std::vector<Count> counts;
  append_all_gaps(ranks, "elements", counts);
  const Array start = draw.slice({0, std::min(draw.size(), kWordsWithBitsPaired)});
  if (sampler.op == Op::bits) {
    std::vector<u8> low(draw.size());
    for (u64 i = 0; i < low.size(); ++i)
      low[i] = static_cast<u8>(draw[i] << 6 | low_bits(draw[i] >> 2, 6));
    append_all_gaps(low, "the low bits of elements", counts);
    append_bit_pairs(start.elements(), width(draw.dtype), 0, counts);
  } else if (sampler.op == Op::uniform) {
    append_bit_pairs(fractions_of(start), precision(draw.dtype) - 1, 1, counts);
  }
  return counts;
}

std::vector<u64> Draws::constant_indices() const {
  std::vector<u64> indices(length);
  std::iota(indices.begin(), indices.end(), 0);
  for (u64 first = length; first < values.size(); first += length)
    std::erase_if(indices, [&](u64 index) { return values[first + index] != values[index]; });
  return indices;
}

DrawJudge::DrawJudge(DrawLaw law, const Call& call, UnitInterval unit_interval)
    : law_(law), call_(call), blank_(call, unit_interval, Census::Focus::whole) {}

bool DrawJudge::applies(DrawLaw law, const Call& call) {
  if (!draws(call.op) || !operation(call.op).elementwise || !has_meaning(call)) return false;
  if (law == DrawLaw::resolution) return !resolution_counts(call, Array(call.dtype, {1})).empty();
  return law == DrawLaw::distribution || has_default_parameters(call);
}

std::optional<Breach> DrawJudge::breach(const Draws& draws) const {
  const Array& values = draws.values;
  const auto of_counts = [](const std::vector<Count>& counts) -> std::optional<Breach> {
    const auto message = implausible(counts, kFalseAlarmBudget);
    return message ? std::optional(Breach{*message}) : std::nullopt;
  };
  switch (law_) {
    case DrawLaw::variation: {
      const std::vector<u64> indices = draws.constant_indices();
      if (indices.empty() || draws.count() < keys_to_see_variation(call_.feature())) return {};
      return Breach{fmt::format("element {} is the same for each key", grouped(indices.front()))};
    }
    case DrawLaw::no_repeat: {
      const u64 run = values_beyond_chance(call_.feature());
      const auto found = repeated_run({values.slice({0, draws.length})}, run);
      if (!found) return {};
      return Breach{fmt::format("the values from element {} repeat those from element {}",
                                grouped(found->second.index), grouped(found->first.index)),
                    found->second.index + run - 1};
    }
    case DrawLaw::resolution:
      return of_counts(resolution_counts(
          call_, values.slice({0, std::min(values.size(), values_to_resolve(call_))})));
    case DrawLaw::independence:
      return of_counts(neighbour_counts(call_.feature(), values, blank_.ranks(values)));
    case DrawLaw::distribution:
      break;
  }
  Census census = blank_;
  census.add(values);
  if (const auto stray = census.stray()) return Breach{*stray, census.first_stray_index()};
  const auto found = of_counts(census.counts());
  return found || call_.op != Op::bits ? found : of_counts(bit_counts(values));
}

}  // namespace conform
