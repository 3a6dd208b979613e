// Counts a sampler's values against its distribution, in memory that does not grow: LAW-7, LAW-8.
#pragma once

#include "conformance/backend/description.hpp"
#include "conformance/compare/grid.hpp"
#include "conformance/compare/statistics.hpp"

namespace conform {

class Census {
 public:
  // What is counted, apart from values that must not come. The less, the quicker.
  enum class Focus { range, tails, whole };

  Census(const Call& call, UnitInterval unit_interval, Focus focus);

  void add(const Array& draw);

  // The first value that must not come, in words.
  [[nodiscard]] std::optional<std::string> stray() const;
  [[nodiscard]] u64 first_stray_index() const { return first_stray_.first; }
  [[nodiscard]] bool is_stray(Grid::Place place) const { return is_stray(place, bin_of(place)); }
  [[nodiscard]] std::vector<Count> counts() const { return counts_with(slack_); }
  struct Stretch {
    Count count;  // its event is "3", or "values from 1 to 2"
    bool is_one_value;
    bool is_at_an_end;
  };
  // Each run of neighbouring bins that holds at most half of the distribution.
  [[nodiscard]] std::vector<Stretch> stretches() const;
  // What the dtype's grid excuses, and a user should know: tails that end early, outliers, and
  // zeros.
  [[nodiscard]] std::string limits() const;

  // The value with this share of the distribution up to it.
  [[nodiscard]] long double value_at(double share) const {
    return grid_.number(quantile(share, false));
  }
  // Under Focus::whole: each value's share of the distribution that lies below it, in 256ths.
  [[nodiscard]] std::vector<u8> ranks(const Array& draw) const;

 private:
  using Place = Grid::Place;

  [[nodiscard]] long double below(long double x) const;  // P(value <= x)
  [[nodiscard]] long double above(long double x) const;  // P(value > x)
  [[nodiscard]] long double chance_of(Place place) const;
  // How far rounding may move a value near x.
  [[nodiscard]] long double blur(long double x) const;
  // The first place with this much of the distribution up to it, or with no more than this above
  // it.
  [[nodiscard]] Place quantile(long double share, bool from_above) const;
  void find_range(const Call& call, UnitInterval unit_interval);
  void find_edges(Focus focus);
  [[nodiscard]] size_t bin_of(Place place) const;
  [[nodiscard]] bool is_stray(Place place, size_t bin) const {
    return place < first_ || place > last_ || is_forbidden_[bin] != 0;
  }
  void add_uncommon(u64 first, std::span<const Place> places);
  [[nodiscard]] std::vector<Count> counts_with(double slack) const;

  Distribution law_;
  DType dtype_;
  Grid grid_;
  double slack_;  // on each probability
  Place first_ = 0;
  Place last_ = 0;
  // Bin i holds the places after edges_[i - 1], up to edges_[i]. The last edge is last_.
  std::vector<Place> edges_;
  std::vector<u8> is_forbidden_;
  // The median's bin, which is counted by subtraction.
  size_t common_ = 0;

  std::vector<u64> bins_;
  u64 total_ = 0;
  u64 zeros_ = 0;
  u64 strays_ = 0;
  std::pair<u64, Place> first_stray_;
  Place lowest_ = 0;
  Place highest_ = 0;
};

}  // namespace conform
