#include "conformance/diagnosis/draw_identity.hpp"

#include <fmt/format.h>

#include "conformance/compare/dependence.hpp"
#include "conformance/compare/resolution.hpp"
#include "conformance/diagnosis/misreadings.hpp"
#include "vectors/encoding/call_json.hpp"
#include "vectors/encoding/hex.hpp"
#include "vectors/encoding/text.hpp"

namespace conform {
namespace {

// Values fit a distribution if they are no further from it than sound ones are this often.
constexpr double kChanceOfFit = 1e-4;
// A count is worth a word from this surprise on, which also pays for the many that are looked at.
constexpr double kSurpriseOfNote = 20;

// "3 times in 1,000"
std::string times_in(u64 hits, u64 trials) {
  return fmt::format("{} in {}", counted(hits, "time"), grouped(trials));
}

std::string frequency_text(const Census::Stretch& stretch) {
  const Count& count = stretch.count;
  const bool is_plural = !stretch.is_one_value;
  const double ratio =
      static_cast<double>(count.hits) / count.probability / static_cast<double>(count.trials);
  const char* verb = is_plural ? "come" : "comes";
  if (count.hits == 0) return fmt::format("{} never {}", count.event, verb);
  if (!(ratio < 1000))
    return fmt::format("{} came {}", count.event, times_in(count.hits, count.trials));
  return fmt::format("{} {} {:.3g} times as often as {} should", count.event, verb, ratio,
                     is_plural ? "they" : "it");
}

class DrawIdentifier {
 public:
  explicit DrawIdentifier(const Surveyed& surveyed)
      : surveyed_(surveyed),
        call_(surveyed.request.call),
        values_(surveyed.draws.values),
        dtype_(values_.dtype),
        law_(operation(call_.op).distribution(call_)),
        census_(census_of(call_, values_)),
        is_skewed_(census_.stray() || implausible(census_.counts(), kFalseAlarmBudget)) {
    Grid::for_each_stretch(values_, [&](u64, std::span<const Grid::Place> places) {
      sorted_.insert(sorted_.end(), places.begin(), places.end());
    });
    std::ranges::sort(sorted_);
  }

  [[nodiscard]] Identity identity() const {
    // The more particular goes first.
    for (const auto look :
         {&DrawIdentifier::same_for_each_key, &DrawIdentifier::one_value, &DrawIdentifier::repeats,
          &DrawIdentifier::copies, &DrawIdentifier::word_modulo_width, &DrawIdentifier::coarse,
          &DrawIdentifier::other_parameters, &DrawIdentifier::moved, &DrawIdentifier::strays,
          &DrawIdentifier::skewed}) {
      if (std::optional<Identity> found = (this->*look)()) return *found;
    }
    // Draws of odd length, one after another, would blur a pattern in pairs.
    const DrawJudge judge(surveyed_.law, call_, surveyed_.unit_interval);
    const u64 length = surveyed_.draws.length;
    auto breach = judge.breach({values_.slice({0, length}), length});
    if (!breach) breach = judge.breach(surveyed_.draws);
    return {surveyed_.law == DrawLaw::independence ? kDependentValues : kWrongDistribution,
            breach ? breach->message : ""};
  }

 private:
  using Result = std::optional<Identity>;

  [[nodiscard]] Census census_of(const Call& call, const Array& values) const {
    Census census(call, surveyed_.unit_interval, Census::Focus::whole);
    census.add(values);
    return census;
  }
  [[nodiscard]] bool is_continuous() const { return law_.kind == Distribution::Kind::continuous; }
  [[nodiscard]] std::string text(Grid::Place place) const { return Grid(dtype_).text(place); }
  [[nodiscard]] Grid::Place place_of(u64 bits) const {
    Grid::Place place = 0;
    Grid::for_each_stretch(Array(dtype_, {1}, std::array{bits}),
                           [&](u64, std::span<const Grid::Place> places) { place = places[0]; });
    return place;
  }
  [[nodiscard]] bool is_fill(Grid::Place place) const { return place == place_of(kFillWord); }
  // "with low=0 high=3, "
  [[nodiscard]] std::string with_parameters() const {
    if (has_default_parameters(call_) && is_continuous()) return "";
    const std::string arguments = arguments_text(call_);
    return arguments.empty() ? "" : "with " + arguments + ", ";
  }

  [[nodiscard]] Result same_for_each_key() const {
    const Draws& draws = surveyed_.draws;
    if (!DrawJudge::applies(DrawLaw::variation, call_) ||
        draws.count() < keys_to_see_variation(call_.feature()))
      return {};
    const std::vector<u64> indices = draws.constant_indices();
    if (indices.empty()) return {};
    const u64 first = indices.front();
    const u64 count = indices.size();
    const std::string which =
        count == draws.length ? "each element"
        : first + count == draws.length
            ? (count == 1 ? "the last element"
                          : fmt::format("each of the last {} elements", grouped(count)))
            : fmt::format("element {}{}", grouped(first),
                          count == 1 ? "" : fmt::format(", like {} more,", grouped(count - 1)));
    const std::string subject = fmt::format("in a draw of {}, {}", grouped(draws.length), which);
    const bool are_equal =
        std::ranges::all_of(indices, [&](u64 index) { return values_[index] == values_[first]; });
    if (are_equal && is_fill(place_of(values_[first])))
      return Identity{kNeverWritten, subject + " is never written", Layer::layout};
    return Identity{"same-for-each-key",
                    fmt::format("{} is {} for each key", subject,
                                are_equal ? value_text(dtype_, values_[first]) : "the same")};
  }

  // One that is within the range, and comes far more often than any does on a sound grid.
  [[nodiscard]] Result one_value() const {
    Grid::Place commonest = 0;
    u64 most = 0;
    u64 next_most = 0;
    for (auto run = sorted_.begin(); run != sorted_.end();) {
      const auto end = std::upper_bound(run, sorted_.end(), *run);
      const auto count = static_cast<u64>(end - run);
      next_most = std::max(next_most, std::min(count, most));
      if (count > most) std::tie(commonest, most) = std::pair(*run, count);
      run = end;
    }
    const bool has_many_values = is_continuous() || call_.op == Op::bits || call_.op == Op::randint;
    if (!has_many_values || most < 16 + 8 * next_most || !is_skewed_) return {};
    if (is_fill(commonest))
      return Identity{kNeverWritten,
                      "elements were never written, " + times_in(most, values_.size()),
                      Layer::layout};
    if (census_.is_stray(commonest)) return {};
    return Identity{kConstant, fmt::format("{}the one value {} came {}", with_parameters(),
                                           text(commonest), times_in(most, values_.size()))};
  }

  [[nodiscard]] Result repeats() const {
    if (!DrawJudge::applies(DrawLaw::no_repeat, call_)) return {};
    const Array draw = values_.slice({0, surveyed_.draws.length});
    const u64 run = values_beyond_chance(call_.feature());
    const auto found = repeated_run({draw}, run);
    if (!found) return {};
    const u64 back = found->second.index - found->first.index;
    u64 first = found->second.index;
    u64 end = first;
    while (first > back && draw[first - 1] == draw[first - 1 - back]) --first;
    while (end < draw.size() && draw[end] == draw[end - back]) ++end;
    // Values of few bits have short runs in common by chance.
    if (end - first < 4 * run) return {};
    return Identity{
        kStreamRepeats,
        fmt::format(
            "a draw repeats itself: in {}, from element {} {}, each value is that of {} before",
            name(call_.feature()), grouped(first),
            end == draw.size() ? "on" : "to " + grouped(end - 1), counted(back, "element")),
        Layer::layout};
  }

  // Of single values, where no whole stretch comes twice.
  [[nodiscard]] Result copies() const {
    constexpr u64 kWidestGap = 64;
    const u64 count = std::min<u64>(values_.size(), 1 << 16);
    const u64 length = surveyed_.draws.length;
    if (count < 16 * kWidestGap) return {};
    const u64 sign = call_.op == Op::normal && call_.mean == 0 ? u64{1} << (width(dtype_) - 1) : 0;
    std::vector<Count> counts;
    for (u64 gap = 1; gap <= kWidestGap; ++gap) {
      for (const u64 flip : std::set<u64>{0, sign}) {
        // Of the elements in the second half of each group of twice the gap, and of all.
        Count second{fmt::format("{}the one {} before it", flip != 0 ? "minus " : "", gap)};
        Count all = second;
        second.event = fmt::format("where its index modulo {} is {}, an element was {}", 2 * gap,
                                   gap == 1 ? "1" : fmt::format("{} or more", gap), second.event);
        all.event = "an element was " + all.event;
        for (u64 at = gap; at < count; ++at) {
          const u64 hit = values_[at] == (values_[at - gap] ^ flip) ? 1 : 0;
          const u64 is_second = at % length / gap % 2;
          std::tie(all.hits, all.trials) = std::pair(all.hits + hit, all.trials + 1);
          std::tie(second.hits, second.trials) =
              std::pair(second.hits + hit * is_second, second.trials + is_second);
        }
        counts.push_back(second.trials > 0 && second.hits == second.trials &&
                                 all.hits < all.trials * 7 / 8
                             ? second
                             : all);
      }
    }
    const auto share = [](const Count& one) {
      return static_cast<double>(one.hits) / static_cast<double>(one.trials);
    };
    std::ranges::stable_sort(counts, std::greater(), share);
    Count most = counts.front();
    most.least = most.most =
        std::max(share(counts[counts.size() / 2]), 1 / static_cast<double>(count));
    if (surprise(most) < 4 * kSurpriseOfNote || share(most) < 1.25 * most.most) return {};
    return Identity{kDependentValues,
                    fmt::format("values are used twice: in {}, {}, {}", name(call_.feature()),
                                most.event, times_in(most.hits, most.trials))};
  }

  // The first values of the range then have one more word each than the others do.
  [[nodiscard]] Result word_modulo_width() const {
    if (call_.op != Op::randint || !is_skewed_ || census_.stray()) return {};
    constexpr Int kParts = 16;
    const Int range = call_.int_high - call_.int_low;
    for (const int bits : {8, 15, 16, 24, 31, 32, 53, 63, 64}) {
      const Int words = pow2(bits);
      std::vector<Count> counts;
      for (Int part = 1; part <= kParts; ++part) {
        const Int end = part < kParts ? range * part / kParts : words % range;
        const Int reaching = words / range * end + std::min(end, words % range);
        const auto hits =
            std::ranges::partition_point(sorted_,
                                         [&](Grid::Place place) {
                                           return Grid(dtype_).number(place) <
                                                  static_cast<long double>(call_.int_low + end);
                                         }) -
            sorted_.begin();
        counts.push_back({"", static_cast<u64>(hits), sorted_.size(),
                          static_cast<double>(reaching) / static_cast<double>(words)});
      }
      Count if_sound = counts.back();
      if_sound.least = if_sound.most =
          static_cast<double>(words % range) / static_cast<double>(range);
      if (surprise(if_sound) > kSurpriseOfNote && !implausible(counts, kChanceOfFit))
        return Identity{
            "modulo-bias",
            fmt::format("the values are distributed as {} random bits modulo the width are: {}the "
                        "first {} {}",
                        bits, with_parameters(), grouped(static_cast<u64>(words % range)),
                        words < range ? "are all that come" : "come too often"),
            Layer::transform};
    }
    return {};
  }

  [[nodiscard]] Result coarse() const {
    if (!DrawJudge::applies(DrawLaw::resolution, call_) || census_.stray() ||
        !DrawJudge(DrawLaw::resolution, call_, surveyed_.unit_interval).is_broken_by(values_))
      return {};
    const auto all = [&](const auto& test) {
      return std::ranges::all_of(
          sorted_, [&](Grid::Place place) { return test(Grid(dtype_).number(place)); });
    };
    const long double origin = call_.op == Op::randint ? law_.least : 0;
    const auto are_multiples = [&](int exponent) {
      return all(
          [&](long double x) { return std::fmod(x - origin, std::ldexp(1.0L, exponent)) == 0; });
    };
    const bool is_unit = call_.op == Op::uniform && has_default_parameters(call_);
    const int finest = is_unit ? 2 - precision(dtype_) : 1;
    if (int exponent = finest; (is_unit || call_.op == Op::randint) && are_multiples(exponent)) {
      while (exponent < 63 && are_multiples(exponent + 1)) ++exponent;
      return Identity{kCoarse,
                      fmt::format("{}every value{} is a multiple of 2^{}", with_parameters(),
                                  origin == 0 ? "" : ", less `low`,", exponent)};
    }
    for (const DType narrow : {DType::bf16, DType::f16, DType::f32}) {
      if (is_float(dtype_) && width(narrow) < width(dtype_) &&
          all([&](long double x) { return round_to(narrow, static_cast<double>(x)) == x; }))
        return Identity{kCoarse, "the values have only the precision of " + name(narrow),
                        Layer::transform};
    }
    u64 equal_pairs = 0;
    for (u64 at = 1, run = 0; at < sorted_.size(); ++at)
      equal_pairs += run = sorted_[at] == sorted_[at - 1] ? run + 1 : 0;
    const double bits = std::log2(std::pow(static_cast<double>(sorted_.size()), 2) / 2 /
                                  static_cast<double>(equal_pairs));
    const double due = is_float(dtype_)
                           ? precision(dtype_)
                           : std::log2(static_cast<double>(law_.greatest - law_.least));
    if (equal_pairs < 16 || bits > due - 1 || width(dtype_) == 16) return {};
    return Identity{
        kCoarse,
        fmt::format(
            "{}values come again as often as if they had only {:.0f} random bits, not {:.0f}",
            with_parameters(), bits, due)};
  }

  // A fit of another distribution means little unless this one is far off. Values that seldom leave
  // a range would fit any wider one.
  [[nodiscard]] bool is_plainly_skewed() const {
    const Census some = census_of(call_, values_.slice({0, values_.size() / 8}));
    return implausible(some.counts(), kFalseAlarmBudget).has_value();
  }

  [[nodiscard]] Result other_parameters() const {
    if (!is_plainly_skewed()) return {};
    std::vector<std::string> texts;
    std::vector<Call> matched;
    for (const Misreading& other : misreadings_of(surveyed_.profile, surveyed_.request, {})) {
      if (other.id != kMisreadParameter || std::ranges::count(matched, other.call) > 0 ||
          !DrawJudge::applies(DrawLaw::distribution, other.call))
        continue;
      const Census census = census_of(other.call, values_);
      if (census.stray() || implausible(census.counts(), kChanceOfFit)) continue;
      texts.push_back(other.text);
      matched.push_back(other.call);
    }
    if (texts.empty()) return {};
    return Identity{kMisreadParameter,
                    fmt::format("{}the values are distributed as they would be with {}",
                                with_parameters(), fmt::join(texts, ", or with "))};
  }

  // The right shape, at another place or of another width.
  [[nodiscard]] Result moved() const {
    if (!is_continuous() || !is_plainly_skewed()) return {};
    constexpr int kSteps = 64;
    const Grid grid(dtype_);
    // The mean, and the mean distance from it, by quantiles.
    const auto measure = [](const std::function<long double(double)>& value_at) {
      std::array<long double, 2> halves{};
      for (int step = 0; step < kSteps; ++step)
        halves[2 * step / kSteps] += value_at((step + 0.5) / kSteps) / kSteps;
      return std::pair(halves[1] + halves[0], halves[1] - halves[0]);
    };
    const auto [centre, spread] = measure([&](double share) {
      return grid.number(sorted_[static_cast<size_t>(share * static_cast<double>(sorted_.size()))]);
    });
    const auto [due_centre, due_spread] =
        measure([&](double share) { return census_.value_at(share); });
    const long double noise = 6 / std::sqrt(static_cast<long double>(sorted_.size()));
    const long double factor = spread / due_spread;
    if (!std::isfinite(centre) || !std::isnormal(factor)) return {};
    Array back(dtype_, {values_.size()});
    for (u64 i = 0; i < back.size(); ++i)
      back.set(i, float_bits(dtype_, static_cast<double>(
                                         (float_value(dtype_, values_[i]) - centre) / factor +
                                         due_centre)));
    // The fit is too rough for the far tails, and for the ends of a range.
    std::vector<Count> counts = census_of(call_, back).counts();
    std::erase_if(counts, [](const Count& count) { return count.probability < 1.0 / 32; });
    if (implausible(counts, kChanceOfFit)) return {};
    std::vector<std::string> ways;
    if (std::abs(centre - due_centre) > noise * spread) {
      const int decimals = std::max(0, -static_cast<int>(std::floor(std::log10(noise * spread))));
      const auto shown = [&](long double x) {
        return decimals > 12 ? fmt::format("{:.3g}", x) : fmt::format("{:.{}f}", x, decimals);
      };
      ways.push_back(fmt::format("lie around {}, not {}", shown(centre), shown(due_centre)));
    }
    if (std::abs(factor - 1) > noise)
      ways.push_back(fmt::format("spread {:.3g} times as widely as they should", factor));
    if (ways.empty()) return {};
    return Identity{"scaled",
                    fmt::format("{}the values have the right shape, but {}", with_parameters(),
                                fmt::join(ways, ", and ")),
                    Layer::transform};
  }

  [[nodiscard]] Result strays() const {
    std::vector<Grid::Place> outside;
    std::ranges::copy_if(sorted_, std::back_inserter(outside),
                         [&](Grid::Place place) { return census_.is_stray(place); });
    if (outside.empty()) return {};
    const Grid grid(dtype_);
    const bool is_one = outside.front() == outside.back();
    const bool is_bound =
        is_one && (call_.op == Op::uniform || call_.op == Op::randint) &&
        grid.number(outside.front()) == law_.greatest + (call_.op == Op::randint ? 1 : 0);
    const bool are_finite =
        std::isfinite(grid.number(outside.front())) || std::isfinite(grid.number(outside.back()));
    const std::string which = is_one ? text(outside.front())
                                     : fmt::format("such values, the least {} and the greatest {},",
                                                   text(outside.front()), text(outside.back()));
    const Result skew = is_one || is_plainly_skewed() ? skewed() : Result();
    const std::string came =
        fmt::format("{} came {}", which, times_in(outside.size(), values_.size()));
    const std::string rest = skew ? skew->text.substr(with_parameters().size()) : "";
    return Identity{is_bound     ? kExcludedBound
                    : are_finite ? kOutOfRange
                                 : kNotFinite,
                    fmt::format("{}: {}{}",
                                is_bound     ? "a value is the excluded bound, high"
                                : are_finite ? "values leave the sampler's range"
                                             : "values are not finite",
                                with_parameters(),
                                rest.empty()             ? came
                                : rest.starts_with(came) ? rest
                                                         : came + "; " + rest)};
  }

  // The stretches of the range that have most too many values, and most too few.
  [[nodiscard]] Result skewed() const {
    if (law_.kind == Distribution::Kind::mask || !implausible(census_.counts(), kFalseAlarmBudget))
      return {};
    // A stretch that stops just short of an end does so by chance.
    const auto merit = [](const Census::Stretch& stretch) {
      return surprise(stretch.count) * (stretch.is_at_an_end && !stretch.is_one_value ? 1.05 : 1);
    };
    std::array<std::optional<Census::Stretch>, 2> worst;
    for (const Census::Stretch& stretch : census_.stretches()) {
      const Count& count = stretch.count;
      auto& rival = worst[static_cast<double>(count.hits) >
                                  count.probability * static_cast<double>(count.trials)
                              ? 1
                              : 0];
      if (merit(stretch) > (rival ? merit(*rival) : kSurpriseOfNote)) rival = stretch;
    }
    if (worst[1] && (!worst[0] || surprise(worst[1]->count) > surprise(worst[0]->count)))
      std::swap(worst[0], worst[1]);
    if (!worst[0]) return {};
    return Identity{kWrongDistribution, with_parameters() + frequency_text(*worst[0]) +
                                            (worst[1] ? ", and " + frequency_text(*worst[1]) : "") +
                                            moments_text()};
  }

  // Of counts, whose mean and variance a user knows by heart.
  [[nodiscard]] std::string moments_text() const {
    if (law_.kind != Distribution::Kind::discrete || !law_.tail) return "";
    const long double first = census_.value_at(0x1p-40);
    const long double last = census_.value_at(1 - 0x1p-40);
    if (last - first > 1 << 16) return "";
    std::array<long double, 3> due{};
    std::array<long double, 3> seen{};
    const auto add = [first](auto& sums, long double x, long double weight) {
      for (int power = 0; power < 3; ++power) sums[power] += weight * std::pow(x - first, power);
    };
    for (u64 step = 0; step <= static_cast<u64>(last - first); ++step)
      add(due, first + step, law_.cdf(first + step) - (step == 0 ? 0 : law_.cdf(first + step - 1)));
    for (const Grid::Place place : sorted_)
      add(seen, Grid(dtype_).number(place), 1.0L / sorted_.size());
    const auto variance = [](const auto& sums) { return sums[2] - sums[1] * sums[1]; };
    return fmt::format(
        "; their mean is {:.5g} and their variance {:.3g}, where {:.5g} and {:.3g} are due",
        first + seen[1], variance(seen), first + due[1], variance(due));
  }

  const Surveyed& surveyed_;
  const Call& call_;
  const Array& values_;
  DType dtype_;
  Distribution law_;
  Census census_;
  bool is_skewed_;
  std::vector<Grid::Place> sorted_;
};

}  // namespace

Identity identify(const Surveyed& surveyed) { return DrawIdentifier(surveyed).identity(); }

}  // namespace conform
