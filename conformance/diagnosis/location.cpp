#include "conformance/diagnosis/location.hpp"

#include <fmt/format.h>

#include "vectors/encoding/text.hpp"
#include "vectors/inputs/parameters.hpp"

namespace conform {
namespace {

// The logarithm of the chance below which a likeness is reported.
constexpr double kLogChance = -16;
constexpr u64 kLongestPeriod = 64;

// One number for each element that was looked at.
struct Measure {
  std::string name;
  bool is_position = false;
  std::vector<double> values;
};

class Measures {
 public:
  explicit Measures(const Answered& answered)
      : answered_(answered),
        length_(draws(answered.call.op)
                    ? answered.profile.locate(answered.profile, answered.call, 0).length
                    : whole_output(answered.profile, answered.call).count) {
    if (length_ < whole_output(answered.profile, answered.call).count)
      index_.name = "the index in a row";
  }

  // Of the answered call, or of one that differs only in its keys.
  void add(const Call& call, Range range) {
    const Profile& profile = answered_.profile;
    const Array right = evaluate(profile, call, range);
    for (u64 i = 0; i < right.size(); ++i) {
      const u64 position = range.first + i;
      index_.values.push_back(static_cast<double>(position % length_));
      row_.values.push_back(
          static_cast<double>(position / length_));  // NOLINT(bugprone-integer-division)
      value_.values.push_back(answered_.number(right[i]));
      magnitude_.values.push_back(std::abs(value_.values.back()));
      // A fault that needs other parameters is in the scaling, and not in these.
      if (call.op != Op::normal || profile.normal_method != NormalMethod::box_muller ||
          !has_default_parameters(call))
        continue;
      NormalInput input;
      profile.normal_input(profile, profile.locate(profile, call, position), call.dtype,
                           {&input, 1});
      radius_.values.push_back(input.u);
      angle_.values.push_back(input.angle);
      wave_.values.push_back(std::abs(input.sine ? std::sin(input.angle) : std::cos(input.angle)));
    }
  }

  [[nodiscard]] size_t size() const { return index_.values.size(); }
  [[nodiscard]] std::vector<Measure> all() const {
    std::vector<Measure> made{index_, row_, value_, magnitude_, radius_, angle_, wave_};
    std::erase_if(made, [](const Measure& measure) { return measure.values.empty(); });
    return made;
  }

 private:
  const Answered& answered_;
  u64 length_;
  Measure index_{"the index", true};
  Measure row_{"the row", true};
  Measure value_{"the right value"};
  Measure magnitude_{"the right value's magnitude"};
  Measure radius_{"the radius's uniform"};
  Measure angle_{"the angle"};
  Measure wave_{"the magnitude of its sine or cosine"};
};

struct Likeness {
  std::string phrase;
  double share = 1;  // of all the elements, that have it
};

// The range of the measure that holds every wrong element. An end is left out unless enough right
// elements lie beyond it.
std::optional<Likeness> common_range(const Measure& measure, const std::vector<size_t>& wrong) {
  double least = HUGE_VAL;
  double greatest = -HUGE_VAL;
  for (const size_t at : wrong) {
    least = std::min(least, measure.values[at]);
    greatest = std::max(greatest, measure.values[at]);
  }
  const auto total = static_cast<double>(measure.values.size());
  const double below = static_cast<double>(std::ranges::count_if(
                           measure.values, [&](double x) { return x < least; })) /
                       total;
  const double above = static_cast<double>(std::ranges::count_if(
                           measure.values, [&](double x) { return x > greatest; })) /
                       total;
  const double share = 1 - below - above;
  // Neighbours can go wrong together: the two normals of a pair, or the words of a block.
  std::set<double> distinct;
  for (const size_t at : wrong) distinct.insert(measure.values[at]);
  const double apart = static_cast<double>(distinct.size()) / (measure.is_position ? 4 : 2);
  const auto is_telling = [&](double left_out) {
    return (apart - 1) * std::log(share / (share + left_out)) < kLogChance;
  };
  const bool has_least = is_telling(below);
  const bool has_greatest = is_telling(above);
  if (!has_least && !has_greatest) return std::nullopt;
  const auto text = [&](double x) {
    return measure.is_position ? grouped(static_cast<u64>(x)) : fmt::format("{:.4g}", x);
  };
  const std::string about = measure.is_position ? "" : "about ";
  const std::string range = text(least) == text(greatest) && has_least && has_greatest
                                ? about + text(least)
                            : !has_greatest ? about + text(least) + " or more"
                            : !has_least    ? "at most " + about + text(greatest)
                                         : "from " + about + text(least) + " to " + text(greatest);
  return Likeness{measure.name + " is " + range, share};
}

std::optional<Likeness> common_lanes(const Measure& measure, const std::vector<size_t>& wrong) {
  std::optional<Likeness> best;
  for (u64 period = 2; period <= kLongestPeriod; period *= 2) {
    std::set<u64> lanes;
    std::set<u64> periods;
    for (const size_t at : wrong) {
      lanes.insert(static_cast<u64>(measure.values[at]) % period);
      periods.insert(static_cast<u64>(measure.values[at]) / period);
    }
    const double share = static_cast<double>(lanes.size()) / static_cast<double>(period);
    // Less one for each lane, which the elements themselves chose.
    const double turns = static_cast<double>(periods.size()) - static_cast<double>(lanes.size());
    if (lanes.size() > 8 || turns * std::log(share) > kLogChance || (best && share >= best->share))
      continue;
    best = {fmt::format("{} modulo {} is {}", measure.name, period, fmt::join(lanes, " or ")),
            share};
  }
  return best;
}

Location location_of(const Measures& measures, const std::vector<size_t>& places) {
  Location location;
  std::optional<Likeness> by_value;
  for (const Measure& measure : measures.all()) {
    std::optional<Likeness> range = common_range(measure, places);
    if (!measure.is_position) {
      if (range && (!by_value || range->share < 0.9 * by_value->share)) by_value = range;
      continue;
    }
    if (range) location.ranges.push_back(range->phrase);
    if (const auto lanes = common_lanes(measure, places)) location.lanes.push_back(lanes->phrase);
  }
  if (by_value && by_value->share < 0.9) location.values = by_value->phrase;
  return location;
}

}  // namespace

std::vector<std::string> Location::phrases() const {
  std::vector<std::string> all = ranges;
  all.insert(all.end(), lanes.begin(), lanes.end());
  if (values) all.push_back(*values);
  return all;
}

Location locate_wrong(const Answered& answered, std::span<const JudgedOutput::Piece> pieces,
                      std::span<const WrongElement> wrong) {
  std::vector<size_t> places;
  size_t before = 0;
  for (const JudgedOutput::Piece& piece : pieces) {
    for (; places.size() < wrong.size();) {
      const u64 position = wrong[places.size()].position;
      if (position < piece.range.first || position >= piece.range.end()) break;
      places.push_back(before + position - piece.range.first);
    }
    before += piece.range.count;
  }
  if (places.empty()) return {};

  Measures measures(answered);
  for (const JudgedOutput::Piece& piece : pieces) measures.add(answered.call, piece.range);
  return location_of(measures, places);
}

Location locate_sightings(const Answered& answered, std::span<const Sighting> sightings) {
  // The start of the one output stands for all elements.
  constexpr u64 kUsualElements = 16'384;
  Measures measures(answered);
  measures.add(answered.call,
               {0, std::min(whole_output(answered.profile, answered.call).count, kUsualElements)});
  std::vector<size_t> places;
  for (const auto& [call, position] : sightings) {
    places.push_back(measures.size());
    measures.add(call, {position, 1});
  }
  Location location = location_of(measures, places);
  // First wrong elements come early.
  location.ranges.clear();
  return location;
}

}  // namespace conform
