#include "conformance/compare/census.hpp"

#include <fmt/format.h>

#include <numeric>

#include "conformance/compare/vectorised.hpp"
#include "vectors/encoding/text.hpp"

namespace conform {
namespace {

constexpr int kQuantiles = 128;
constexpr int kFarthestTail = 34;  // 2^-34, just past what the full tier draws
constexpr Int kMostSingleValues = 256;
// A limit is reported, and not judged, so it needs less evidence.
constexpr double kChanceOfFalseReport = 1e-3;

// Sound methods replace a uniform of 0 by the least float, and go no further out than that.
long double least_credible(DType dtype) {
  return std::ldexp(1.0L, dtype == DType::f64 ? -1100 : -160);
}

// A unit uniform may have as few bits as the dtype's fraction, or as a word, and is rounded again.
double grid_slack(DType dtype) {
  return is_float(dtype) ? exp2i(std::max(2 - precision(dtype), -32)) : 0;
}

// A wrong spread moves both tails at once, and shows sooner in their sum.
void append_both_tails(const std::vector<Count>& lower, const std::vector<Count>& upper,
                       std::vector<Count>& all) {
  for (const Count& low : lower) {
    const auto high = std::ranges::find_if(
        upper, [&](const Count& count) { return count.probability <= low.probability * 1.01; });
    if (high == upper.end()) continue;
    all.push_back({low.event + " or " + high->event, low.hits + high->hits, low.trials,
                   low.probability + high->probability, low.least + high->least,
                   low.most + high->most});
  }
}

}  // namespace

Census::Census(const Call& call, UnitInterval unit_interval, Focus focus)
    : law_(operation(call.op).distribution(call)),
      dtype_(operation(call.op).output_dtype.value_or(call.dtype)),
      grid_(dtype_),
      slack_(grid_slack(call.dtype) + law_.allowance) {
  find_range(call, unit_interval);
  find_edges(focus);
  bins_.resize(edges_.size());
  lowest_ = highest_ = quantile(0.5, false);
  common_ = bin_of(lowest_);
}

long double Census::below(long double x) const {
  return x < law_.least ? 0 : x >= law_.greatest ? 1 : law_.cdf(x);
}

long double Census::above(long double x) const {
  return law_.tail && law_.least <= x && x < law_.greatest ? law_.tail(x) : 1 - below(x);
}

long double Census::chance_of(Place place) const {
  const long double x = grid_.number(place);
  return below(x) < 0.5 ? below(x) - below(x - 1) : above(x - 1) - above(x);
}

long double Census::blur(long double x) const {
  if (law_.kind != Distribution::Kind::continuous) return 0;
  return 2 * grid_.spacing(std::max(std::abs(x), law_.scale)) + exp2i(min_exponent(dtype_));
}

Grid::Place Census::quantile(long double share, bool from_above) const {
  Place low = first_;
  for (Place high = last_; low < high;) {
    const Place middle = std::midpoint(low, high);
    const long double x = grid_.number(middle);
    if (from_above ? above(x) <= share : below(x) >= share) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return low;
}

void Census::find_range(const Call& call, UnitInterval unit_interval) {
  first_ = grid_.at_least(
      law_.least == 0 && law_.kind == Distribution::Kind::mask ? 0 : law_.least - law_.margin);
  last_ = grid_.at_most(law_.greatest + law_.margin);
  if (call.op == Op::uniform && has_default_parameters(call)) {
    if (unit_interval == UnitInterval::with_one || unit_interval == UnitInterval::open) ++first_;
    if (unit_interval == UnitInterval::with_zero || unit_interval == UnitInterval::open) --last_;
  }
  if (!law_.tail) return;
  const long double low = grid_.number(quantile(least_credible(dtype_), false));
  const long double high = grid_.number(quantile(least_credible(dtype_), true));
  first_ = std::max(first_, grid_.at_most(low - blur(low)));
  last_ = std::min(last_, grid_.at_least(high + blur(high)));
}

void Census::find_edges(Focus focus) {
  std::set<Place> edges{last_};
  std::set<Place> forbidden;
  const auto set_apart = [&](Place place) {
    edges.insert({std::max(first_ + 1, place) - 1, place});
  };
  if (law_.kind == Distribution::Kind::mask) {
    if (first_ == 0 && last_ > 0) {
      const Place gap = grid_.at_least(law_.greatest - law_.margin) - 1;
      edges.insert({0, gap});
      forbidden.insert(gap);
    }
  } else if (law_.kind != Distribution::Kind::continuous &&
             Int{last_} - first_ < kMostSingleValues) {
    for (Int step = 0; step <= last_ - first_; ++step) {
      const auto place = static_cast<Place>(first_ + step);
      const bool never = chance_of(place) == 0;
      if (never) forbidden.insert(place);
      if (never || focus == Focus::whole) set_apart(place);
    }
  } else if (focus == Focus::whole) {
    for (int step = 1; step < kQuantiles; ++step)
      edges.insert(quantile(1.0L * step / kQuantiles, false));
    if (law_.kind != Distribution::Kind::continuous) edges.insert({first_, last_ - 1});
  }
  for (int exponent = 8;
       focus != Focus::range && law_.kind != Distribution::Kind::mask && exponent <= kFarthestTail;
       ++exponent) {
    const long double share = exp2i(-exponent);
    // Where one value holds all of a tail, it is left in the common bin.
    if (const Place low = quantile(share, false); below(grid_.number(low)) < 0.125)
      edges.insert(low);
    if (const Place high = quantile(share, true); above(grid_.number(high)) > 0) edges.insert(high);
  }
  if (focus != Focus::range && law_.kind == Distribution::Kind::discrete &&
      last_ - Int{first_} == 1)
    edges.insert(first_);
  edges_.assign(edges.begin(), edges.end());
  for (const Place edge : edges_) is_forbidden_.push_back(forbidden.contains(edge) ? 1 : 0);
}

// std::lower_bound would mispredict every other branch.
size_t Census::bin_of(Place place) const {
  size_t bin = 0;
  for (size_t left = edges_.size(); left > 1; left -= left / 2)
    bin += static_cast<size_t>(edges_[bin + left / 2 - 1] < place) * (left / 2);
  return bin;
}

void Census::add_uncommon(u64 first, std::span<const Place> places) {
  const auto start = static_cast<u64>(common_ == 0 ? first_ : edges_[common_ - 1] + 1);
  const u64 span = static_cast<u64>(edges_[common_]) - start;
  // A branch on each value would often be mispredicted, so they are marked first, in vectors.
  std::array<u64, Grid::kStretch / 64> marks;
  vectorised([places, start, span, mark = marks.data()] {
    for (size_t at = 0; at < places.size(); at += 64) {
      u64 uncommon = 0;
      for (u64 bit = 0; bit < std::min<u64>(64, places.size() - at); ++bit)
        uncommon |= u64{static_cast<u64>(places[at + bit]) - start > span} << bit;
      mark[at / 64] = uncommon;
    }
  });
  for (size_t at = 0; at < places.size(); at += 64) {
    for (u64 left = marks[at / 64]; left != 0; left &= left - 1) {
      const u64 index = at + std::countr_zero(left);
      const Place place = places[index];
      const size_t bin = bin_of(place);
      ++bins_[bin];
      if (is_stray(place, bin) && strays_++ == 0) first_stray_ = {first + index, place};
    }
  }
}

void Census::add(const Array& draw) {
  Grid::for_each_stretch(draw, [&](u64 first, std::span<const Place> places) {
    std::tie(zeros_, lowest_, highest_) =
        vectorised([places, zeros = zeros_, lowest = lowest_, highest = highest_]() mutable {
          for (const Place place : places) {
            zeros += place == 0 ? 1 : 0;
            lowest = place < lowest ? place : lowest;
            highest = place > highest ? place : highest;
          }
          return std::tuple(zeros, lowest, highest);
        });
    add_uncommon(first, places);
  });
  total_ += draw.size();
  bins_[common_] += total_ - std::accumulate(bins_.begin(), bins_.end(), u64{0});
}

std::optional<std::string> Census::stray() const {
  if (strays_ == 0) return std::nullopt;
  const auto [index, place] = first_stray_;
  const bool is_within = first_ <= place && place <= last_;
  const std::string due =
      law_.kind == Distribution::Kind::mask
          ? fmt::format("is no value of a mask with the scale {:.6g}", law_.greatest)
      : is_within ? "has no chance"
                  : fmt::format("is not from {} to {}", grid_.text(first_), grid_.text(last_));
  return fmt::format("element {} is {}, which {}; such a value came {} in {}", grouped(index),
                     grid_.text(place), due, counted(strays_, "time"), grouped(total_));
}

std::vector<Census::Stretch> Census::stretches() const {
  const bool is_continuous = law_.kind == Distribution::Kind::continuous;
  // The share of the distribution before each bin, and how far rounding may move that.
  std::vector<std::pair<double, double>> before{{0, 0}};
  for (const Place edge : edges_) {
    const long double x = grid_.number(edge);
    before.emplace_back(below(x), (below(x + blur(x)) - below(x - blur(x))) / 2);
  }
  const auto text = [&](Place place) {
    const long double rough = std::stold(fmt::format("{:.4g}", grid_.number(place)));
    const long double x = grid_.number(place);
    // In a far tail, a small share is a great part of what is left.
    const long double room = std::min({0x1p-10L, below(x) / 16, above(x) / 16});
    const bool is_enough =
        is_continuous && (rough == x || std::abs(below(rough) - below(x)) < room);
    return is_enough ? fmt::format("{:.4g}", rough) : grid_.text(place);
  };
  std::vector<std::string> starts{text(first_)};
  std::vector<std::string> ends;
  for (const Place edge : edges_) {
    ends.push_back(text(edge));
    starts.push_back(edge == last_ ? "" : text(edge + 1));
  }
  std::vector<Stretch> all;
  for (size_t first = 0; first < edges_.size(); ++first) {
    u64 hits = 0;
    for (size_t last = first; last < edges_.size(); ++last) {
      hits += bins_[last];
      const double chance = before[last + 1].first - before[first].first;
      const double room = before[last + 1].second + before[first].second + slack_;
      if (chance > 0.51 && last > first) break;
      const bool is_one_value = starts[first] == ends[last];
      const bool is_last = edges_[last] == last_;
      const std::string event =
          is_one_value ? ends[last]
          : first == 0 ? "values up to " + ends[last]
          : is_last    ? fmt::format("values from {} up", starts[first])
                       : fmt::format("values from {} to {}", starts[first], ends[last]);
      all.push_back({{event, hits, total_, chance, chance - room, chance + room},
                     is_one_value,
                     first == 0 || is_last});
    }
  }
  return all;
}

std::vector<Count> Census::counts_with(double slack) const {
  const auto count = [&](std::string event, u64 hits, long double chance, long double one,
                         long double other, double allowed) {
    return Count{std::move(event),
                 hits,
                 total_,
                 static_cast<double>(chance),
                 static_cast<double>(std::min(one, other)) - allowed,
                 static_cast<double>(std::max(one, other)) + allowed};
  };
  std::vector<Count> all;
  for (size_t bin = 0; law_.kind != Distribution::Kind::continuous && bin < edges_.size(); ++bin) {
    if (edges_[bin] != (bin == 0 ? first_ : edges_[bin - 1] + 1) ||
        (law_.kind == Distribution::Kind::mask && bin > 0))
      continue;
    const long double chance = chance_of(edges_[bin]);
    all.push_back(count(grid_.text(edges_[bin]), bins_[bin], chance, chance, chance,
                        std::min(slack, law_.allowance_for_a_value.value_or(slack))));
  }
  if (law_.kind == Distribution::Kind::mask) return all;
  std::vector<Count> lower;
  std::vector<Count> upper;
  u64 so_far = 0;
  for (size_t bin = 0; bin + 1 < edges_.size(); ++bin) {
    so_far += bins_[bin];
    const long double x = grid_.number(edges_[bin]);
    const std::string text = grid_.text(edges_[bin]);
    const long double moved = blur(x);
    if (const long double share = below(x); share <= 0.5) {
      lower.push_back(count("a value of at most " + text, so_far, share, below(x - moved),
                            below(x + moved), slack));
    } else {
      upper.push_back(count("a value above " + text, total_ - so_far, above(x), above(x - moved),
                            above(x + moved), slack));
    }
  }
  all.insert(all.end(), lower.begin(), lower.end());
  all.insert(all.end(), upper.begin(), upper.end());
  if (law_.kind == Distribution::Kind::continuous) append_both_tails(lower, upper, all);
  if (law_.kind == Distribution::Kind::continuous)
    all.push_back(count("0", zeros_, 0, 0, below(blur(0)) - below(-blur(0)), slack_));
  return all;
}

std::string Census::limits() const {
  if (law_.kind != Distribution::Kind::continuous)
    return implausible(counts_with(law_.allowance), kChanceOfFalseReport).value_or("");
  std::vector<std::string> found;
  const long double low = grid_.number(lowest_);
  const long double high = grid_.number(highest_);
  const long double beyond = total_ * (below(low - blur(low)) + above(high + blur(high)));
  if (beyond > -2 * std::log(kChanceOfFalseReport)) {
    found.push_back(
        fmt::format("the values end at {:.3g} and {:.3g}, and {} of {} were expected beyond", low,
                    high, grouped(std::llround(beyond)), grouped(total_)));
  }
  // Such as a uniform of 0 gives, where the least float takes its place.
  for (const auto& [end, share] :
       {std::pair(low, below(low + blur(low))), {high, above(high - blur(high))}}) {
    if (law_.tail && end != law_.least &&
        total_ * share < kChanceOfFalseReport * kChanceOfFalseReport) {
      found.push_back(fmt::format("{:.3g} came, and {:.2g} values as far out were expected in {}",
                                  end, total_ * share, grouped(total_)));
    }
  }
  // Callers divide by these, and take their logarithms.
  if (law_.least == 0 && law_.tail && zeros_ > 0)
    found.push_back(fmt::format("0 came {} in {}", counted(zeros_, "time"), grouped(total_)));
  return fmt::to_string(fmt::join(found, "; and "));
}

std::vector<u8> Census::ranks(const Array& draw) const {
  std::vector<u8> of_bin{0};
  for (const Place edge : edges_)
    of_bin.push_back(static_cast<u8>(std::min(256 * below(grid_.number(edge)), 255.0L)));
  std::vector<u8> all(draw.size());
  Grid::for_each_stretch(draw, [&](u64 index, std::span<const Place> places) {
    for (const Place place : places) all[index++] = of_bin[bin_of(place)];
  });
  return all;
}

}  // namespace conform
