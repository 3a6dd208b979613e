// Counts permutations of one length against those of a fair shuffle: LAW-8.
#pragma once

#include "conform/oracle/array.hpp"
#include "conformance/compare/statistics.hpp"

namespace conform {

class Shuffles {
 public:
  explicit Shuffles(u64 length);

  // It must hold each value once.
  void add(const Array& permutation);

  // Places, parity, cycles and rises.
  [[nodiscard]] std::vector<Count> counts() const;
  // How often each part of the permutation has a value of each part, by rows. A short one's parts
  // are single elements.
  [[nodiscard]] const std::vector<Count>& places() const { return places_; }
  [[nodiscard]] const Count& one_cycle() const { return one_cycle_; }
  [[nodiscard]] u64 parts() const { return parts_; }
  [[nodiscard]] u64 part_of(u64 index) const { return index * parts_ / length_; }

 private:
  u64 length_;
  u64 parts_;
  std::vector<u64> sizes_;  // of the parts
  std::vector<Count> places_;
  Count odd_;
  Count one_cycle_;
  Count rises_;
};

}  // namespace conform
