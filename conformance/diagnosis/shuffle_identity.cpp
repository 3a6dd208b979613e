#include "conformance/diagnosis/shuffle_identity.hpp"

#include <fmt/format.h>

#include "conformance/compare/shuffles.hpp"
#include "vectors/encoding/text.hpp"

namespace conform {
namespace {

// Places fit a shuffle if they are no further from it than its own are this often.
constexpr double kChanceOfShuffleFit = 1e-4;
constexpr u64 kLongestModelled = 1024;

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
  const std::string worst = start + implausible(shuffles.counts(), kFalseAlarmBudget).value_or("");
  if (length <= kLongestModelled && implausible(shuffles.places(), kFalseAlarmBudget) &&
      (swaps_with_any(shuffles, length, false) || swaps_with_any(shuffles, length, true)))
    return {"swaps-with-any",
            "values come to their places as when a shuffle swaps each element with any, and not "
            "just with those that are left: " +
                worst};
  return {kWrongDistribution, worst};
}

}  // namespace conform
