#include "conformance/diagnosis/pair_identity.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "conformance/compare/statistics.hpp"
#include "vectors/inputs/dice.hpp"

namespace conform {
namespace {

// Shares come in 128ths at worst, and a difference of two is off by one of those.
constexpr double kWindow = 1.0 / 32;

struct Cluster {
  u64 size = 0;
  double middle = 0;
};

// The fullest window among these numbers, modulo 1.
Cluster cluster_of(std::vector<double> numbers) {
  for (double& number : numbers) number -= std::floor(number);
  std::ranges::sort(numbers);
  const size_t count = numbers.size();
  for (size_t at = 0; at < count; ++at) numbers.push_back(numbers[at] + 1);
  Cluster best;
  for (size_t first = 0, end = 0; first < count; ++first) {
    while (end < first + count && numbers[end] - numbers[first] < kWindow) ++end;
    if (end - first > best.size) best = {end - first, numbers[(first + end) / 2]};
  }
  best.middle -= std::floor(best.middle);
  return best;
}

// The strangers are the same values, paired otherwise.
bool stands_out(u64 hits, u64 strangers, u64 pairs) {
  Count count = Count::at_most(
      "", pairs,
      std::min(1.0, 1.5 * static_cast<double>(strangers + 4) / static_cast<double>(pairs)));
  count.hits = hits;
  return implausible({count}, kFalseAlarmBudget).has_value();
}

std::string how_often(u64 hits, u64 pairs) {
  return hits == pairs
             ? "in every pair"
             : fmt::format(
                   "in {:.2g}% of the pairs",
                   std::min(99.0, 100.0 * static_cast<double>(hits) / static_cast<double>(pairs)));
}

}  // namespace

std::string identify_pairs(std::span<const ValuePair> pairs) {
  const size_t count = pairs.size();
  Dice dice("strangers", 0);
  const auto stranger = [&] { return pairs[dice.below(count)].second; };
  const auto cluster = [&](double sign, bool of_strangers) {
    std::vector<double> numbers;
    for (size_t at = 0; at < count; ++at)
      numbers.push_back((of_strangers ? stranger() : pairs[at].second) + sign * pairs[at].first);
    return cluster_of(std::move(numbers));
  };
  const Cluster differences = cluster(-1, false);
  const Cluster sums = cluster(1, false);
  const auto equal = static_cast<u64>(std::ranges::count(pairs, true, &ValuePair::are_equal));
  const u64 by_chance = cluster(-1, true).size;
  u64 equal_by_chance = 0;
  for (size_t at = 0; at < count; ++at) equal_by_chance += pairs[at].first == stranger() ? 1 : 0;
  if (stands_out(equal, equal_by_chance, count) && 2 * equal + by_chance >= differences.size)
    return "the two are equal " + how_often(equal, count);
  // A window is also full where the values themselves crowd together.
  if (4 * std::max(differences.size, sums.size) < count) return "";
  if (differences.size >= sums.size && stands_out(differences.size, by_chance, count)) {
    const double step = differences.middle - std::round(differences.middle);
    return std::abs(step) < kWindow / 2
               ? "the two are within 3% of their distribution of each other " +
                     how_often(differences.size, count)
               : fmt::format(
                     "the second lies about {:.2g} of the distribution {} the first, modulo 1, {}",
                     std::abs(step), step < 0 ? "below" : "above",
                     how_often(differences.size, count));
  }
  if (stands_out(sums.size, cluster(1, true).size, count))
    return fmt::format("the second falls as the first rises, and mirrors it {}",
                       how_often(sums.size, count));
  return "";
}

}  // namespace conform
