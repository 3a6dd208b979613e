// The keys of a broken law and how they were made, so that experiments can make others like them.
#pragma once

#include <optional>
#include <vector>

#include "conform/oracle/call.hpp"

namespace conform {

// From one key to another: a child of a split, a fold, or the next key of a draw. The operation
// `key` can only come first.
struct Derivation {
  Call call;  // with no key of its own
  u64 child = 0;

  bool operator==(const Derivation&) const = default;
};

struct Lineage {
  Array root;  // empty if it starts from a seed
  std::vector<Derivation> steps;

  bool operator==(const Lineage&) const = default;
};

// Two keys that are equal, or whose streams have a stretch in common.
struct Relatives {
  Lineage one;
  Lineage other;
  std::optional<Feature> sampler;  // in which that was seen, unless it was in the keys
  u64 length = 0;                  // of its draws
};

// Many keys whose first values should be independent, and are not.
struct Cohort {
  enum class Kind {
    siblings,     // the children of one split
    generations,  // each parent, and then its child
    seeds,        // of successive seeds
  };

  Kind kind = Kind::siblings;
  Int number = 0;  // how far apart the siblings were, which child it is, or the first seed
  Feature sampler;
  Array keys;
  Array values;  // of each key in turn
  u64 length = 0;

  [[nodiscard]] u64 size() const { return values.size() / length; }
};

}  // namespace conform
