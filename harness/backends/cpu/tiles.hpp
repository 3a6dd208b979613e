#pragma once

#include <cstdint>

#include "cpu/kernels.hpp"
#include "frontend/job.hpp"

namespace conform::backends::cpu {

// A job cut into tiles of at most kTileWords words: pieces of a long row, or several short rows
// side by side. Tiles are independent, so any thread may fill any range of them.
class Tiles {
 public:
  Tiles(Profile profile, const Target& target, const Job& job);

  uint64_t count() const { return count_; }
  void fill(uint64_t first, uint64_t end) const;

 private:
  class Filler;

  const Job& job_;
  bool torch_;
  Stream stream_;
  Generator generator_;
  Sampler sampler_;
  size_t elements_per_block_;
  size_t blocks_per_tile_;
  uint64_t blocks_per_row_;
  uint64_t tiles_per_row_;
  size_t rows_per_tile_;  // 0 if rows are long
  uint64_t count_;
};

}  // namespace conform::backends::cpu
