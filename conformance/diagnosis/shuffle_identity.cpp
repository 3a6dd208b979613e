#include "conformance/diagnosis/shuffle_identity.hpp"

#include <fmt/format.h>

#include "conformance/compare/shuffles.hpp"
#include "vectors/encoding/text.hpp"

namespace conform {
namespace {

// Places fit a shuffle if they are no further from it than its own are this often.
constexpr double kChanceOfShuffleFit = 1e-4;
constexpr u64 kLongestModelled = 1024;
// Keys of even 8 bits seldom tie in a shorter one.
constexpr u64 kShortestWithTies = 16;

// Whether the places are those of a loop that swaps each element with any, not with any that is
// left.
bool swaps_with_any(const Shuffles& shuffles, u64 length, bool is_backwards) {
  const u64 parts = shuffles.parts();
  // For each element, the chance that it holds a value of each part. All their means stay the same.
  std::vector chances(length, std::vector<double>(parts));
  std::vector<double> means(parts);
  const double share = 1 / static_cast<double>(length);
  for (u64 i = 0; i < length; ++i) {
    chances[i][shuffles.part_of(i)] = 1;
    means[shuffles.part_of(i)] += share;
  }
  for (u64 step = 0; step < length; ++step) {
    const std::vector<double> moved = chances[is_backwards ? length - 1 - step : step];
    for (std::vector<double>& element : chances) {
      for (u64 part = 0; part < parts; ++part)
        element[part] += (moved[part] - element[part]) * share;
    }
    chances[is_backwards ? length - 1 - step : step] = means;
  }
  std::vector<Count> counts = shuffles.places();
  for (Count& count : counts) count.probability = 0;
  for (u64 i = 0; i < length; ++i) {
    const u64 place = shuffles.part_of(i);
    for (u64 part = 0; part < parts; ++part)
      counts[place * parts + part].probability += chances[i][part] * share / means[place];
  }
  for (Count& count : counts) count.least = count.most = count.probability;
  return !implausible(counts, kChanceOfShuffleFit);
}

// The elements that have their own index in every permutation, in words.
std::optional<std::string> unmoved_text(const std::vector<Array>& permutations) {
  const u64 length = permutations.front().size();
  std::vector<u64> unmoved;
  for (u64 i = 0; i < length; ++i) {
    if (std::ranges::all_of(permutations, [i](const Array& one) { return one[i] == i; }))
      unmoved.push_back(i);
  }
  // Among a few permutations, some may be so by chance.
  if (unmoved.empty() || unmoved.size() * permutations.size() < 32) return std::nullopt;
  if (unmoved.size() == length) return "no element ever moves";
  if (unmoved.size() == 1) return fmt::format("element {} never moves", grouped(unmoved.front()));
  return fmt::format("{} elements never move, the first at {} and the last at {}",
                     grouped(unmoved.size()), grouped(unmoved.front()), grouped(unmoved.back()));
}

// What the elements at one remainder have in common, if they lack much of the range.
std::optional<std::string> lanes_text(const std::vector<Array>& permutations) {
  const u64 length = permutations.front().size();
  for (u64 period = 2;
       period <= 8 && length * permutations.size() >= 256 * period && length >= 4 * period;
       period *= 2) {
    u64 least = length;
    u64 greatest = 0;
    for (const Array& one : permutations) {
      for (u64 i = 0; i < length; i += period)
        std::tie(least, greatest) = std::pair(std::min(least, one[i]), std::max(greatest, one[i]));
    }
    if (greatest - least < length * 3 / 4)
      return fmt::format("where the index is a multiple of {}, there are only values from {} to {}",
                         period, grouped(least), grouped(greatest));
  }
  return std::nullopt;
}

// Ties in a stable sort leave neighbours in order, wherever they are.
bool has_ties(const std::vector<Array>& permutations) {
  return std::ranges::all_of(std::array{1, 2}, [&](u64 first) {
    Count rises = Count::at_most("", 0, 0.5);
    for (const Array& one : permutations) {
      for (u64 i = first; i < one.size(); i += 2, ++rises.trials)
        rises.hits += one[i] > one[i - 1] ? 1 : 0;
    }
    return implausible({rises}, kChanceOfShuffleFit).has_value();
  });
}

}  // namespace

Identity identify_shuffle(const std::vector<Array>& permutations) {
  const u64 length = permutations.front().size();
  Shuffles shuffles(length);
  for (const Array& permutation : permutations) shuffles.add(permutation);
  const std::string start = fmt::format("in permutations of {}, ", grouped(length));
  if (const auto unmoved = unmoved_text(permutations)) return {"never-moved", start + *unmoved};
  if (const Count& cycle = shuffles.one_cycle(); cycle.trials > 32 && cycle.hits == cycle.trials)
    return {"one-cycle",
            start + "each is one cycle, as when a shuffle never lets an element swap with itself"};
  if (const auto lanes = lanes_text(permutations)) return {"confined", start + *lanes};
  const std::string worst = start + implausible(shuffles.counts(), kFalseAlarmBudget).value_or("");
  if (length <= kLongestModelled && implausible(shuffles.places(), kFalseAlarmBudget) &&
      (swaps_with_any(shuffles, length, false) || swaps_with_any(shuffles, length, true)))
    return {"swaps-with-any",
            "values come to their places as when a shuffle swaps each element with any, and not "
            "just with those that are left: " +
                worst};
  if (length > kShortestWithTies && !implausible(shuffles.places(), kFalseAlarmBudget) &&
      has_ties(permutations))
    return {"ties",
            "neighbours are too often in order, as when a stable sort by too few random bits has "
            "ties: " +
                worst};
  return {kWrongDistribution, worst};
}

}  // namespace conform
