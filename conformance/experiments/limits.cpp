#include "conformance/experiments/limits.hpp"

#include <fmt/format.h>

#include "vectors/encoding/text.hpp"

namespace conform {
namespace {

using Answer = Specimen::Answer;

constexpr u64 kLongestPeriod = 8192;
// Up to this size, an experiment costs little more than its request.
constexpr u64 kCheapElements = 4096;
constexpr u64 kLargestSearched = u64{1} << 19;

// Sizes fail from `first` to `first + count - 1`, modulo the period.
struct Rhythm {
  u64 period;
  u64 first;
  u64 count;

  [[nodiscard]] bool has(u64 size) const {
    return (size % period + period - first) % period < count;
  }
  [[nodiscard]] std::string text() const {
    if (first == 1 && count + 1 == period) return fmt::format("not a multiple of {}", period);
    if (first == 0 && count == 1) return fmt::format("a multiple of {}", period);
    const u64 last = (first + count - 1) % period;
    return count == 1
               ? fmt::format("{} modulo {}", first, period)
               : fmt::format("{} {} {} modulo {}", first, count == 2 ? "or" : "to", last, period);
  }
};

// For so many threads, each with a power of two of elements up to `widest`.
std::vector<u64> periods_of(std::initializer_list<u64> threads, u64 widest) {
  std::vector<u64> periods;
  for (u64 each = 1; each <= widest; each *= 2) {
    for (const u64 count : threads) periods.push_back(count * each);
  }
  return periods;
}

class SizeStudy {
 public:
  SizeStudy(Specimen& specimen, const Measured& measured)
      : specimen_(specimen), measured_(measured) {}

  void carry_out() {
    std::optional<u64> passing = larger_that_passes();
    if ((passing || fails_further_down()) && search_smaller()) passing = larger_that_passes();
    if (!passing) return note_least();
    if (const auto rhythm = find_rhythm(*passing, periods_of({2}, kLongestPeriod / 2)))
      return note_rhythm(*rhythm);
    if (const auto rhythm = find_multiples()) return note_rhythm(*rhythm);
    if (note_only_range(*passing)) return;
    if (const auto rhythm = find_rhythm(*passing, periods_of({3, 5, 7}, 64)))
      return note_rhythm(*rhythm);
    specimen_.note_example(
        Factor::tail,
        fmt::format("{} such as {}, the least that was found, and not such as {}", measured_.noun,
                    grouped(size()), grouped(*passing)),
        [of = measured_.of, least = size()](const Request& other) {
          return 2 * of(other) >= least;
        });
  }

 private:
  [[nodiscard]] u64 size() const { return axes_of(specimen_.call())[measured_.axis]; }
  [[nodiscard]] Request at(u64 other) const {
    return resized(specimen_.profile, specimen_.request(), measured_.axis, other);
  }
  bool fails(u64 other) { return specimen_.test(at(other)) == Answer::fails; }
  bool passes(u64 other) { return specimen_.test(at(other)) == Answer::passes; }
  [[nodiscard]] bool can_search() const {
    return !specimen_.is_costly() && specimen_.elements() <= kLargestSearched &&
           specimen_.request().windows.empty() && !specimen_.request().has_far_view();
  }

  std::optional<u64> larger_that_passes() {
    if (!can_search()) return std::nullopt;
    const u64 least = size();
    const u64 whole_vectors = (least / 64 + 1) * 64;
    for (const u64 other :
         {whole_vectors, least + 1, whole_vectors + 3, least + 11, least + least / 7 + 6}) {
      if (passes(other))
        return specimen_.tells_apart(at(other)) ? std::optional(other) : std::nullopt;
    }
    return std::nullopt;
  }

  bool fails_further_down() {
    const u64 least = size();
    return can_search() && least > 8 &&
           std::ranges::any_of(std::array{least - 2, least - least / 4, least / 2 + 1},
                               [&](u64 other) { return fails(other); });
  }

  // Every short size, and of the others a few in each octave, some with the same remainders.
  bool search_smaller() {
    const u64 before = size();
    const u64 all_below = specimen_.elements() <= kCheapElements ? 80 : 0;
    std::set<u64> others;
    for (u64 other = 1; other < all_below; ++other) others.insert(other);
    for (u64 octave = 1; octave < before; octave *= 2) {
      others.insert({octave + 1, octave + before % octave, octave + before % 64});
      for (int turn = 0; turn < 4; ++turn) others.insert(octave + specimen_.dice.below(octave));
    }
    for (const u64 other : others) {
      if (other >= before || specimen_.adopt(at(other)) != Answer::fails) continue;
      shrink_axis(specimen_, measured_.axis);
      // The octave's start is a likely limit.
      for (u64 near = std::bit_floor(size()); near < std::min(size(), std::bit_floor(size()) + 8);
           ++near)
        specimen_.adopt(at(near));
      break;
    }
    return size() < before;
  }

  std::optional<Rhythm> find_rhythm(u64 passing, const std::vector<u64>& periods) {
    const u64 least = size();
    const u64 row = std::max<u64>(specimen_.elements() / least, 1);
    for (const u64 period : periods) {
      if (period * row > kLargestSearched) continue;
      if (!fails(least + period) || !fails(least + 3 * period) || !passes(passing + period))
        continue;
      // The ends of the run of sizes that fail, a period on, where no limit cuts it short.
      const u64 inside = least + period;
      const u64 gap = (passing - least) % period;
      const auto steps = [&](u64 most, Int way) {
        return static_cast<u64>(least_failing(
            0, most, [&](Int step) { return !fails(static_cast<u64>(inside + way * step)); }));
      };
      if (gap == 0) continue;
      const u64 back = steps(period - gap, -1) - 1;
      const Rhythm rhythm{period, (inside - back) % period, back + steps(gap, 1)};
      if (foretells(rhythm)) return rhythm;
    }
    return std::nullopt;
  }

  // A tile need not be a power of two. Its size divides every length that fills whole tiles.
  std::optional<Rhythm> find_multiples() {
    const u64 least = size();
    u64 period = least;
    for (const u64 prime : {2, 3, 5, 7}) {
      while (period % prime == 0 && fails(least + period / prime)) period /= prime;
    }
    const Rhythm rhythm{period, 0, 1};
    const bool holds = period > 2 && period <= kLongestPeriod &&
                       specimen_.elements() / least * period * 6 <= kLargestSearched &&
                       foretells(rhythm);
    return holds ? std::optional(rhythm) : std::nullopt;
  }

  bool foretells(const Rhythm& rhythm) {
    const u64 start = (size() / rhythm.period + 1) * rhythm.period + rhythm.first;
    for (u64 turn = 0; turn < 12; ++turn) {
      const u64 within = turn % 2 == 0
                             ? specimen_.dice.below(rhythm.count)
                             : rhythm.count + specimen_.dice.below(rhythm.period - rhythm.count);
      const u64 other = start + turn / 2 * rhythm.period + within;
      if (!(rhythm.has(other) ? fails(other) : passes(other))) return false;
    }
    return true;
  }

  // Where work is divided over a whole batch, which sizes fail goes by both axes.
  bool goes_by_other_axis(const Rhythm& rhythm) {
    const Shape axes = axes_of(specimen_.call());
    if (axes.size() != 2 || key_count(specimen_.call()) < 2 || !can_search()) return false;
    const size_t axis = 1 - measured_.axis;
    const u64 passing = (size() / rhythm.period + 1) * rhythm.period + rhythm.first + rhythm.count;
    return std::ranges::any_of(std::array<u64, 4>{0, 1, 2, 3}, [&](u64 more) {
      return specimen_.test(resized(specimen_.profile, at(passing + more * rhythm.period), axis,
                                    axes[axis] + more)) == Answer::fails;
    });
  }

  void note_rhythm(const Rhythm& rhythm) {
    specimen_.note(
        {{Factor::tail, measured_.noun + " that is " + rhythm.text(), goes_by_other_axis(rhythm)},
         [rhythm, of = measured_.of, &profile = specimen_.profile,
          counts_keys = measured_.factor == Factor::keys](const Request& other) {
           return rhythm.has(counts_keys ? of(other) : stream_length_of(profile, other.call));
         }});
    const u64 rest = size() % rhythm.period;
    least_failing(-1, size() / rhythm.period, [&](Int periods) {
      return specimen_.adopt(at(static_cast<u64>(periods) * rhythm.period + rest)) == Answer::fails;
    });
    // The limit may lie within this run of sizes, or the one before.
    for (u64 other = size() - 1; other > 0 && size() - other < rhythm.period; --other) {
      if (rhythm.has(other) && specimen_.adopt(at(other)) != Answer::fails) break;
    }
    if (size() > rhythm.period) note_least();
  }

  // A path of its own for short sizes, or for one size.
  bool note_only_range(u64 passing) {
    const u64 least = size();
    const auto end = static_cast<u64>(
        least_failing(least, passing, [&](Int other) { return passes(static_cast<u64>(other)); }));
    std::set<u64> others{2 * end + 1, end + 1024};
    for (u64 step = 1; step <= (specimen_.elements() <= kCheapElements ? 64 : 8); ++step)
      others.insert(end + step);
    if (!std::ranges::all_of(others, [&](u64 other) { return passes(other); })) return false;
    specimen_.note(
        {{Factor::tail,
          measured_.noun + " that is " +
              (end == least + 1 ? grouped(least)
                                : fmt::format("from {} to {}", grouped(least), grouped(end - 1))),
          specimen_.elements() > kCheapElements},
         [least, end, of = measured_.of](const Request& other) {
           return least <= of(other) && of(other) < end;
         }});
    return true;
  }

  // In a batch, the limit may be on all rows together.
  bool note_total() {
    const Shape axes = axes_of(specimen_.call());
    const u64 total = element_count(axes);
    if (axes.size() != 2 || measured_.axis != 1 || key_count(specimen_.call()) < 2 || size() < 64 ||
        !can_search())
      return false;
    const auto with_twice_the_keys = [&](u64 length) {
      return specimen_.test(resized(specimen_.profile, at(length), 0, 2 * axes[0]));
    };
    if (with_twice_the_keys(size() / 2 + 1) != Answer::fails ||
        with_twice_the_keys(size() / 2 - 1) != Answer::passes)
      return false;
    specimen_.note(Factor::size,
                   fmt::format("about {} elements or more in all", amount_text(total)),
                   [total, rows = axes[0]](const Request& other) {
                     return element_count(axes_of(other.call)) + rows > total;
                   });
    return true;
  }

  // Fewer keys may pass only for want of values.
  bool fails_in_longer_rows(u64 keys) {
    constexpr u64 kLongRow = 256;
    const Shape axes = axes_of(specimen_.call());
    if (axes.size() != 2 || !draws(specimen_.call().op) || axes[1] >= kLongRow || keys < 2 ||
        keys * kLongRow > kCheapElements || !can_search() ||
        specimen_.adopt(resized(specimen_.profile, at(keys), 1, axes[1] + kLongRow)) !=
            Answer::fails)
      return false;
    shrink_axis(specimen_, 0);
    note_least();
    shrink_axis(specimen_, 1);
    return true;
  }

  void note_least() {
    const u64 least = size();
    if (least < 2 || !passes(least - 1) || !specimen_.tells_apart(at(least - 1))) return;
    if (measured_.factor == Factor::size && note_total()) return;
    if (measured_.factor == Factor::keys && fails_in_longer_rows(least - 1)) return;
    specimen_.note(
        {{measured_.factor, amount_text(least) + " " + measured_.unit},
         [least, of = measured_.of](const Request& other) { return of(other) >= least; }});
  }

  Specimen& specimen_;
  const Measured& measured_;
};

}  // namespace

bool fails_at_size(Specimen& specimen, size_t axis, u64 size) {
  // Where few values are wrong, a short output may need another key in order to have one.
  constexpr u64 kShort = 256;
  const auto& difference = specimen.seen().failure->difference;
  const bool is_sparse =
      specimen.seen().failure->evidence && difference->wrong * 2 < difference->compared;
  const Request other = resized(specimen.profile, specimen.request(), axis, size);
  const int keys =
      is_sparse && specimen.has_other_keys() && element_count(axes_of(other.call)) <= kShort ? 3
                                                                                             : 0;
  Answer answer = specimen.adopt(other);
  for (int turn = 0; turn < keys && answer == Answer::passes; ++turn)
    answer = specimen.adopt(rekeyed(other, specimen.kept_words, specimen.dice));
  return answer == Answer::fails;
}

void shrink_axis(Specimen& specimen, size_t axis) {
  const Shape axes = axes_of(specimen.call());
  const auto size = [&] { return axes_of(specimen.call())[axis]; };
  const auto fails_at = [&](Int tried) {
    return fails_at_size(specimen, axis, static_cast<u64>(tried));
  };
  if (axes[axis] < 2 || fails_at(1)) return;
  // The output often need go no further than its first wrong element.
  const u64 words = draws(specimen.call().op) ? 1 : specimen.profile.key_width;
  const u64 reach = specimen.first_wrong() / words /
                        std::max<u64>(element_count(std::span(axes).subspan(axis + 1)), 1) %
                        axes[axis] +
                    1;
  if (reach > 1 && reach < axes[axis]) fails_at(reach);
  // A fault in a tail shows only at some lengths, so whole vectors come off first.
  constexpr u64 kWidest = 64;
  const u64 tail = (size() - 1) % kWidest + 1;
  if (size() > kWidest && fails_at(size() - kWidest) && size() > tail && !fails_at(tail))
    least_failing(0, (size() - tail) / kWidest,
                  [&](Int vectors) { return fails_at(vectors * kWidest + tail); });
  for (u64 step = kWidest / 2; step > 0; step /= 2) {
    if (size() > step) fails_at(size() - step);
  }
  // Or it may fail at some lengths only, with far shorter ones still to find.
  for (u64 tried = 2; tried < std::min(size(), kWidest) && !fails_at(tried);)
    tried += tried / 4 + 1;
}

void note_sizes(Specimen& specimen, const Measured& measured) {
  SizeStudy(specimen, measured).carry_out();
}

}  // namespace conform
