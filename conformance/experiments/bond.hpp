// Two keys that have too much in common, as they are made simpler.
#pragma once

#include "conformance/experiments/lineages.hpp"
#include "conformance/experiments/shared_streams.hpp"

namespace conform {

// How many of their first steps the two have in common.
size_t trunk_of(const Relatives& pair);

class Bond {
 public:
  Bond(Lab& lab, Relatives pair) : lab_(lab), keys_(lab), pair_(std::move(pair)) {}

  // Finds the most that they have in common. False if that is nothing, or cannot be told.
  bool find_depth();

  [[nodiscard]] const Relatives& pair() const { return pair_; }
  [[nodiscard]] Depth depth() const { return depth_; }
  [[nodiscard]] KeyMaker& keys() { return keys_; }

  // Whether others have as much in common. Empty if they cannot be made, or may do so by right.
  std::optional<bool> holds(const Relatives& others);
  // Whether some could not be made, and so were neither seen to hold nor seen not to.
  [[nodiscard]] bool has_gaps() const { return has_gaps_; }
  // Becomes `others` if it holds of them.
  bool adopt(const Relatives& others);

  // The same steps from other roots, or from seeds that are as far apart. Empty if there are none.
  std::optional<Relatives> elsewhere(Relatives others, u64 turn);

  // The draws that are compared, of keys that can be made.
  std::pair<Call, Call> draws_of(const Relatives& others);

 private:
  std::optional<bool> compare(const Relatives& others);
  [[nodiscard]] bool may_be_alike(const Relatives& others) const;

  Lab& lab_;
  KeyMaker keys_;
  Relatives pair_;
  Depth depth_ = Depth::key;
  bool has_gaps_ = false;
};

}  // namespace conform
