// The laws that the draws of one call can break by themselves, with no other call to compare.
#pragma once

#include "conformance/compare/census.hpp"
#include "conformance/results/failure.hpp"

namespace conform {

// One that is broken tends to break those after it.
enum class DrawLaw {
  variation,     // each element varies with the key
  no_repeat,     // no stretch of a draw comes twice
  distribution,  // ranges and frequencies
  resolution,
  independence,
};

// The one that the failure is of, if any.
std::optional<DrawLaw> draw_law_of(const Failure& failure);

// With the default parameters, no two runs of so many values are equal by chance.
u64 values_beyond_chance(Feature sampler);
// Nor is any element the same for so many keys.
u64 keys_to_see_variation(Feature sampler);

// Whether two of its values are seldom equal.
bool has_many_values(Feature sampler);

// LAW-12, at every gap. `ranks` are those of Census::ranks.
std::vector<Count> neighbour_counts(Feature sampler, const Array& draw, std::span<const u8> ranks);

// Draws of one call with different keys, one after another.
struct Draws {
  Array values;
  u64 length = 1;  // of each

  [[nodiscard]] u64 count() const { return values.size() / length; }
  // The indices at which all have the same value.
  [[nodiscard]] std::vector<u64> constant_indices() const;
};

struct Breach {
  std::string message;
  std::optional<u64> index;  // of the value that shows it, where one does
};

class DrawJudge {
 public:
  DrawJudge(DrawLaw law, const Call& call, UnitInterval unit_interval);

  // Whether the law says anything of the call.
  static bool applies(DrawLaw law, const Call& call);

  [[nodiscard]] std::optional<Breach> breach(const Draws& draws) const;
  // Of values from anywhere, under the laws on distribution and resolution.
  [[nodiscard]] bool is_broken_by(const Array& values) const {
    return values.size() > 0 && breach({values, values.size()});
  }

 private:
  DrawLaw law_;
  Call call_;
  Census blank_;
};

}  // namespace conform
