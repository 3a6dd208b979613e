#include "conformance/diagnosis/displacement.hpp"

#include <fmt/format.h>

#include "vectors/encoding/text.hpp"

namespace conform {
namespace {

constexpr u64 kNearby = 40'000;
constexpr u64 kAroundLandmark = 256;
constexpr size_t kElementsMatched = 32;
constexpr double kBitsToClaim = 20;

// The right values where a stray index is likely to land: nearby, at the start, a power of two
// away, and at a power of two times the index. A single key's stream is followed past its end.
class Neighbourhood {
 public:
  Neighbourhood(const Answered& answered, u64 position) : call_(answered.call) {
    const Profile& profile = answered.profile;
    if (call_.batch_shape().empty() && profile.promises(Law::prefix) &&
        profile.promises(Law::reshape) && draws(call_.op))
      call_.shape = {element_count(call_.shape) + 4096};
    const u64 end = whole_output(profile, call_).count;
    const auto add = [&](u64 centre, u64 reach) {
      const u64 first = centre - std::min(centre, reach);
      const Range range{first, std::min(end, centre + reach) - first};
      parts_.emplace_back(range, expect(profile, call_, range, {answered.normal}));
      size_ += range.count;
    };
    add(position, kNearby);
    if (position > kNearby) add(0, kAroundLandmark);
    for (u64 away = std::bit_ceil(kNearby); away <= position; away *= 2)
      add(position - away, kAroundLandmark);
    for (const u64 scaled :
         {position / 2, position / 4, position / 8, 2 * position, 4 * position}) {
      if (scaled < end && std::max(scaled, position) - std::min(scaled, position) > kNearby)
        add(scaled, kAroundLandmark);
    }
  }

  [[nodiscard]] u64 size() const { return size_; }

  [[nodiscard]] bool has(Int position, u64 bits) const {
    return std::any_of(parts_.begin(), parts_.end(), [&](const auto& part) {
      const auto& [range, expected] = part;
      return position >= range.first && position < range.end() &&
             accepts(expected, static_cast<u64>(position) - range.first, bits);
    });
  }

  [[nodiscard]] std::vector<u64> places_of(u64 bits) const {
    std::vector<u64> places;
    for (const auto& [range, expected] : parts_) {
      for (u64 i = 0; i < range.count; ++i) {
        if (accepts(expected, i, bits)) places.push_back(range.first + i);
      }
    }
    return places;
  }

 private:
  Call call_;
  std::vector<std::pair<Range, Expectation>> parts_;
  u64 size_ = 0;
};

// What a match of one value is worth, if it is the only one of its kind nearby.
double bits_of_a_value(const Answered& answered) {
  const Call& call = answered.call;
  if (call.op == Op::bernoulli) return 1;
  if (call.op == Op::randint)
    return std::log2(static_cast<double>(std::max<Int>(call.int_high - call.int_low, 1)));
  if (!is_float(answered.dtype())) return width(answered.dtype());
  return precision(call.dtype) - (operation(call.op).accuracy == Accuracy::bounded ? 3 : 0);
}

Identity describe(const Answered& answered, u64 position, u64 source, bool is_one_distance) {
  const Call& call = answered.call;
  const u64 distance = position > source ? position - source : source - position;
  const u64 words = gives_keys(call.op) && distance % answered.profile.key_width == 0
                        ? answered.profile.key_width
                        : 1;
  const std::string moved = fmt::format(
      "{0} {1} has the value of {0} {2}, {3} {4}", words == 1 ? "element" : "output key",
      grouped(position / words), grouped(source / words), counted(distance / words, "place"),
      position > source ? "back" : "on");
  if (!is_one_distance)
    return {"displaced", "the values are right ones in wrong places: " + moved, Layer::layout};
  const u64 length = draws(call.op) ? answered.profile.locate(answered.profile, call, 0).length
                     : call.op == Op::fold_in ? answered.profile.key_width
                                              : UINT64_MAX;
  if (key_count(call) > 1 && distance % length == 0) {
    return {"other-key",
            fmt::format("row {} has the values of row {}, as if it had that row's key",
                        grouped(position / length), grouped(source / length)),
            Layer::layout};
  }
  if (source % length == 0 && position > source)
    return {"stream-restarts", "the values start again from the beginning: " + moved,
            Layer::layout};
  for (const u64 times : {2, 4, 8}) {
    if (distance > 64 && (source * times == position || position * times == source))
      return {"displaced",
              fmt::format("the values are shifted: {}, as if an index were {} by {}", moved,
                          source < position ? "divided" : "multiplied", times),
              Layer::layout};
  }
  return {"displaced", "the values are shifted: " + moved, Layer::layout};
}

// In a batch, a stream that is followed past the end of its row gives values that no row has.
std::optional<Identity> find_in_longer_streams(const Answered& answered,
                                               std::span<const WrongElement> wrong) {
  const Profile& profile = answered.profile;
  const Call& call = answered.call;
  if (!draws(call.op) || key_count(call) < 2 || !profile.promises(Law::prefix)) return std::nullopt;
  const u64 position = wrong.front().position;
  const u64 length = profile.locate(profile, call, 0).length;
  const u64 row = position / length;
  // The wrong elements of this row, and of as many more as it takes.
  const auto needed =
      static_cast<size_t>(std::ceil((kBitsToClaim + 2) / std::max(bits_of_a_value(answered), 0.1)));
  const auto in_row = static_cast<size_t>(std::ranges::count_if(
      wrong, [&](const WrongElement& e) { return e.position / length == row; }));
  if (wrong.size() < needed) return std::nullopt;
  using OfRow = std::function<u64(u64)>;
  for (const OfRow& owner :
       {OfRow(std::identity()), OfRow([](u64 one) { return one - std::min<u64>(one, 1); }),
        OfRow([](u64) { return 0; })}) {
    for (const OfRow& start :
         {OfRow([=](u64) { return length; }), OfRow([=](u64 one) { return one * length; })}) {
      const auto is_from_there = [&](const WrongElement& e) {
        const u64 its_row = e.position / length;
        Call alone = call;
        alone.key = profile.key_array(profile.locate(profile, call, owner(its_row) * length).key);
        alone.shape = {(its_row + 2) * length};
        return accepts(
            expect(profile, alone, {start(its_row) + e.position % length, 1}, {answered.normal}), 0,
            e.actual);
      };
      if (start(row) == 0 ||
          !std::ranges::all_of(wrong.first(std::max(in_row, needed)), is_from_there))
        continue;
      return Identity{"stream-runs-on",
                      fmt::format("a stream runs on past its row: element {} of row {} is element "
                                  "{} of the stream of row {}'s key",
                                  grouped(position % length), grouped(row),
                                  grouped(start(row) + position % length), grouped(owner(row))),
                      Layer::layout};
    }
  }
  return std::nullopt;
}

// A block that serves more elements than it should, or fewer.
std::optional<Identity> find_scaled_index(const Answered& answered, const Neighbourhood& right,
                                          std::span<const WrongElement> wrong) {
  if (!draws(answered.call.op) || key_count(answered.call) > 1) return std::nullopt;
  for (const u64 times : {2, 4, 8}) {
    for (const bool divides : {true, false}) {
      double evidence = 0;
      bool holds = true;
      for (const WrongElement& e : wrong) {
        if (divides && e.position % times != 0) continue;
        holds &= right.has(divides ? e.position / times : e.position * times, e.actual);
        evidence += bits_of_a_value(answered);
      }
      if (holds && evidence >= kBitsToClaim + 3)
        return Identity{"displaced",
                        divides ? fmt::format("element {0}j has the value of element j, as if what "
                                              "makes one element served {0}",
                                              times)
                                : fmt::format("element j has the value of element {}j", times),
                        Layer::layout};
    }
  }
  return std::nullopt;
}

// Of keys and children, or of rows and columns.
std::optional<Identity> find_swapped_axes(const Answered& answered,
                                          std::span<const WrongElement> wrong) {
  constexpr u64 kLargestTurned = u64{1} << 17;
  const Call& call = answered.call;
  Shape shape = output_shape(answered.profile, call);
  const u64 words = gives_keys(call.op) ? answered.profile.key_width : 1;
  if (gives_keys(call.op)) shape.pop_back();
  const Range whole = whole_output(answered.profile, call);
  if (shape.size() != 2 || whole.count > kLargestTurned || answered.output.size() != whole.count ||
      static_cast<double>(wrong.size()) * bits_of_a_value(answered) < kBitsToClaim)
    return std::nullopt;
  const Expectation right = expect(answered.profile, call, whole, {answered.normal});
  for (const u64 rows : {shape[0], shape[1]}) {
    const u64 columns = shape[0] * shape[1] / rows;
    bool holds = true;
    for (u64 at = 0; holds && at < whole.count; ++at) {
      const u64 source = at / words % rows * columns + at / words / rows;
      holds = accepts(right, source * words + at % words, answered.output.data()[at]);
    }
    if (holds)
      return Identity{"displaced",
                      "the values are the right ones, with the output's two axes swapped",
                      Layer::layout};
  }
  return std::nullopt;
}

}  // namespace

std::optional<Identity> find_displacement(const Answered& answered,
                                          std::span<const WrongElement> wrong) {
  if (auto swapped = find_swapped_axes(answered, wrong)) return swapped;
  wrong = wrong.first(std::min(wrong.size(), kElementsMatched));
  const Neighbourhood right(answered, wrong.front().position);
  const double searched = std::log2(static_cast<double>(right.size()));

  // Each turn takes the longest run of elements that have moved by one distance.
  std::optional<u64> first_source;
  size_t first_run = 0;
  double evidence = 0;
  for (size_t next = 0; next < wrong.size();) {
    const std::vector<u64> places = right.places_of(wrong[next].actual);
    // What has come from further away is passed over, once the start has been explained.
    if (places.empty()) break;
    size_t longest = 0;
    u64 source = 0;
    for (const u64 place : places) {
      const Int moved = Int{place} - wrong[next].position;
      size_t run = 1;
      while (next + run < wrong.size() &&
             right.has(wrong[next + run].position + moved, wrong[next + run].actual))
        ++run;
      if (run > longest) std::tie(longest, source) = std::pair(run, place);
    }
    const double worth = places.size() == 1
                             ? bits_of_a_value(answered)
                             : searched - std::log2(static_cast<double>(places.size()));
    evidence += worth * static_cast<double>(longest) - searched;
    if (next == 0) {
      first_source = source;
      first_run = longest;
      if (evidence >= kBitsToClaim && longest >= 8) break;
    }
    next += longest;
  }
  if (evidence < kBitsToClaim) {
    const auto scaled = find_scaled_index(answered, right, wrong);
    return scaled ? scaled : find_in_longer_streams(answered, wrong);
  }
  const u64 position = wrong.front().position;
  const u64 row = draws(answered.call.op)
                      ? answered.profile.locate(answered.profile, answered.call, 0).length
                      : answered.profile.key_width;
  return describe(answered, position, *first_source,
                  first_run >= std::min<u64>({wrong.size(), 8, row}));
}

}  // namespace conform
