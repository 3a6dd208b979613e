#include "conformance/compare/dependence.hpp"

#include <fmt/format.h>

#include <map>

#include <memory_resource>
#include <numeric>
#include <unordered_map>
#include <unordered_set>

#include "conformance/compare/grid.hpp"
#include "conformance/compare/vectorised.hpp"

namespace conform {

void Pairs::add_apart(std::span<const u8> ranks, u64 gap, u64 start) {
  for (u64 block = start; block + gap < ranks.size(); block += 2 * gap) {
    const u64 end = std::min(block + gap, ranks.size() - gap);
    for (u64 i = block; i < end; ++i) add(ranks[i], ranks[i + gap]);
  }
}

void Pairs::append_counts(const std::string& what, std::vector<Count>& counts) const {
  std::array<u64, 4> seconds{};
  for (const auto& row : cells_)
    std::transform(row.begin(), row.end(), seconds.begin(), seconds.begin(), std::plus());
  const auto pairs = static_cast<double>(std::accumulate(seconds.begin(), seconds.end(), u64{0}));
  for (size_t first = 0; first < 4; ++first) {
    const u64 trials = std::accumulate(cells_[first].begin(), cells_[first].end(), u64{0});
    for (size_t second = 0; second < 4 && trials > 0; ++second) {
      counts.push_back(
          {fmt::format("{} depend on each other: after a value in quarter {}, one in quarter {}",
                       what, first + 1, second + 1),
           cells_[first][second], trials, static_cast<double>(seconds[second]) / pairs});
    }
  }
  counts.push_back({what + " depend on each other: where a value is close to its partner or to a "
                           "stranger, the partner",
                    closeness_[2], closeness_[2] + closeness_[1], 0.5});
}

void append_pairs(std::span<const u8> ranks, const char* of, u64 gap, u64 start,
                  std::vector<Count>& counts) {
  Pairs pairs;
  pairs.add_apart(ranks, gap, start);
  pairs.append_counts(fmt::format("{} {} apart", of, gap), counts);
}

std::vector<u64> ones_in_each_bit(std::span<const u64> words, int bits) {
  std::vector<u64> ones(bits);
  for (int bit = 0; bit < bits; ++bit) {
    ones[bit] = vectorised([words, bit] {
      u64 sum = 0;
      for (const u64 word : words) sum += word >> bit & 1;
      return sum;
    });
  }
  return ones;
}

u64 count_recurrences(std::span<const u64> words) {
  std::pmr::monotonic_buffer_resource memory;
  const std::pmr::unordered_set<u64> distinct(words.begin(), words.end(), words.size(), &memory);
  return words.size() - distinct.size();
}

void append_bit_pairs(std::span<const u64> words, int bits, u64 least_gap,
                      std::vector<Count>& counts) {
  // An odd size, so that the groups begin at every place of a generator's blocks.
  constexpr u64 kGroup = 9;
  // Rounding ties a fraction's bits together a little.
  constexpr double kSlack = 1.0 / 16;
  const u64 groups = words.size() / kGroup / 64 * 64;
  // For a member of a group and a bit of it, that bit of every group.
  std::vector columns(kGroup * bits, std::vector<u64>(groups / 64));
  for (u64 index = 0; index < groups * kGroup; ++index) {
    const u64 group = index / kGroup;
    for (int bit = 0; bit < bits; ++bit)
      columns[index % kGroup * bits + bit][group / 64] |= (words[index] >> bit & 1) << group % 64;
  }
  const auto in_both = [&](u64 one, u64 other) {
    return vectorised([a = std::span(columns[one]), b = std::span(columns[other])] {
      u64 sum = 0;
      for (size_t i = 0; i < a.size(); ++i) sum += std::popcount(a[i] & b[i]);
      return sum;
    });
  };
  for (u64 second = least_gap * bits; second < columns.size(); ++second) {
    const double share = static_cast<double>(in_both(second, second)) / static_cast<double>(groups);
    const u64 gap = second / bits;
    const std::string partner = gap == 0 ? "the same" : fmt::format("the one {} later", gap);
    for (u64 first = 0; first < std::min<u64>(bits, second); ++first) {
      counts.push_back({fmt::format("bits depend on each other: after a 1 in bit {} of an element, "
                                    "a 1 in bit {} of {}",
                                    first, second % bits, partner),
                        in_both(first, second), in_both(first, first), share, share - kSlack,
                        share + kSlack});
    }
  }
}

std::optional<std::pair<RunStart, RunStart>> repeated_run(const std::vector<Array>& draws,
                                                          u64 length) {
  constexpr u64 kRunsKept = u64{1} << 17;
  constexpr u64 kFactor = 0x9e3779b97f4a7c15;
  u64 values = 0;
  for (const Array& draw : draws) values += draw.size();
  const u64 greatest_kept = UINT64_MAX / (values / kRunsKept + 1);
  u64 oldest_factor = 1;
  for (u64 i = 0; i < length; ++i) oldest_factor *= kFactor;

  std::pmr::monotonic_buffer_resource memory;
  std::pmr::unordered_map<u64, RunStart> seen(2 * std::min(values, kRunsKept), &memory);
  std::optional<std::pair<RunStart, RunStart>> repeat;
  for (size_t number = 0; number < draws.size() && !repeat; ++number) {
    const Array& draw = draws[number];
    // Hashes of the draw's beginnings: `length` from before the stretch, then the stretch's own.
    std::vector<u64> hashes(length + Grid::kStretch);
    Grid::for_each_stretch(draw, [&](u64 first, std::span<const Grid::Place> places) {
      u64 so_far = hashes[length - 1];
      for (u64 i = 0; i < places.size() && !repeat; ++i) {
        hashes[length + i] = so_far = (so_far + static_cast<u64>(places[i])) * kFactor;
        const u64 hash = so_far - hashes[i] * oldest_factor;
        if (hash > greatest_kept || first + i + 1 < length) continue;
        const RunStart start{number, first + i + 1 - length};
        const auto [found, is_new] = seen.emplace(hash, start);
        const RunStart earlier = found->second;
        if (!is_new &&
            draws[earlier.draw].slice({earlier.index, length}) == draw.slice({start.index, length}))
          repeat = {earlier, start};
      }
      std::shift_left(hashes.begin(), hashes.end(), Grid::kStretch);
    });
  }
  return repeat;
}

std::optional<std::pair<u64, u64>> equal_keys(const Array& keys, u64 words) {
  std::map<std::string, u64> seen;
  for (u64 index = 0; index < keys.size() / words; ++index) {
    const Array key = keys.slice({index * words, words});
    const auto [first, is_new] =
        seen.emplace(std::string(key.bytes.begin(), key.bytes.end()), index);
    if (!is_new) return std::pair(first->second, index);
  }
  return std::nullopt;
}

}  // namespace conform
