// Looks for values that depend on others. Nothing here assumes how a single value is distributed.
#pragma once

#include <span>

#include "conform/oracle/array.hpp"
#include "conformance/compare/statistics.hpp"

namespace conform {

// Pairs of ranks from 0 to 255: how the second's quarter goes with the first's, and how often the
// two are close. No value may be in two pairs.
class Pairs {
 public:
  void add(u8 first, u8 second) {
    ++cells_[first / 64][second / 64];
    // The pair before gives each other pair a stranger to compare with.
    if (is_waiting_) ++closeness_[is_close(first, second) * 2 + is_close(first, stranger_)];
    is_waiting_ = !is_waiting_;
    stranger_ = second;
  }
  // Each rank with the one `gap` later, from element `start` on, and none twice.
  void add_apart(std::span<const u8> ranks, u64 gap, u64 start = 0);

  // `what` is a plural, such as "elements 4 apart".
  void append_counts(const std::string& what, std::vector<Count>& counts) const;

 private:
  static size_t is_close(u8 one, u8 other) { return one / 4 == other / 4 ? 1 : 0; }

  std::array<std::array<u64, 4>, 4> cells_{};
  std::array<u64, 4> closeness_{};
  bool is_waiting_ = false;
  u8 stranger_ = 0;
};

// Of the Pairs that add_apart makes. `of` is a plural, such as "elements".
void append_pairs(std::span<const u8> ranks, const char* of, u64 gap, u64 start,
                  std::vector<Count>& counts);

std::vector<u64> ones_in_each_bit(std::span<const u64> words, int bits);
// How many of the words are equal to an earlier one.
u64 count_recurrences(std::span<const u64> words);

// Each bit of a word against each bit of those from `least_gap` to 8 later. This sees a word of the
// generator that serves twice, whichever bits of the values it becomes.
void append_bit_pairs(std::span<const u64> words, int bits, u64 least_gap,
                      std::vector<Count>& counts);

// The places of the first key that is equal to an earlier one, and of that one, which comes first.
std::optional<std::pair<u64, u64>> equal_keys(const Array& keys, u64 words);

// Where a run of values begins: in which draw, and at which element.
struct RunStart {
  size_t draw = 0;
  u64 index = 0;
};

// A run of `length` values that comes twice. Among more than 2^17 values it looks at a share of the
// runs, chosen by their content, so a repeated stretch shows wherever it lies.
std::optional<std::pair<RunStart, RunStart>> repeated_run(const std::vector<Array>& draws,
                                                          u64 length);

}  // namespace conform
