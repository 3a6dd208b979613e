// Makes the key of a lineage, and puts a lineage into words.
#pragma once

#include "conformance/experiments/lab.hpp"

namespace conform {

// The index of a child, a fold value, a seed, or the length of a draw.
Int number_of(const Derivation& step);
// A split grows to hold the child.
Derivation with_number(Derivation step, Int number);
// Whether a correct backend may give one key for both.
bool is_same_step(const Derivation& one, const Derivation& other);

// Such as "fold_in(split(key, 2)[0], 7)".
std::string lineage_text(const Lineage& lineage, const std::string& root_name);

// Asks the backend for each step only once.
class KeyMaker {
 public:
  explicit KeyMaker(Lab& lab) : lab_(lab) {}

  // Both are empty if a step is refused, or cannot be asked for.
  std::optional<Array> key_of(const Lineage& lineage);
  std::optional<Call> last_call(const Lineage& lineage);

 private:
  std::optional<Array> step_from(const Array& key, const Derivation& step);

  Lab& lab_;
  std::map<std::string, std::optional<Array>> replies_;
};

}  // namespace conform
