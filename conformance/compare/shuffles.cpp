#include "conformance/compare/shuffles.hpp"

#include <fmt/format.h>

namespace conform {
namespace {

constexpr u64 kMostParts = 8;

u64 count_cycles(const Array& permutation) {
  std::vector<bool> seen(permutation.size());
  u64 cycles = 0;
  for (u64 start = 0; start < seen.size(); ++start) {
    cycles += seen[start] ? 0 : 1;
    for (u64 at = start; !seen[at]; at = permutation[at]) seen[at] = true;
  }
  return cycles;
}

}  // namespace

Shuffles::Shuffles(u64 length)
    : length_(length),
      parts_(std::min(length, kMostParts)),
      sizes_(parts_),
      odd_{"an odd permutation", 0, 0, length > 1 ? 0.5 : 0},
      one_cycle_{"a permutation that is one cycle, so that no element stays in its place,", 0, 0,
                 1 / static_cast<double>(length)},
      // A stable sort by too few random bits leaves ties in order. Those of one f32 are allowed.
      rises_{"a rise from an even element to the next",  0, 0, 0.5, 0.5,
             0.5 + static_cast<double>(length) * 0x1p-24} {
  for (u64 index = 0; index < length; ++index) ++sizes_[part_of(index)];
  for (u64 cell = 0; cell < parts_ * parts_; ++cell) {
    const u64 place = cell / parts_;
    const u64 value = cell % parts_;
    places_.push_back({parts_ == length
                           ? fmt::format("{} as element {}", value, place)
                           : fmt::format("in eighth {} of the permutation, a value of eighth {}",
                                         place + 1, value + 1),
                       0, 0, static_cast<double>(sizes_[value]) / static_cast<double>(length)});
  }
}

void Shuffles::add(const Array& permutation) {
  for (u64 cell = 0; cell < places_.size(); ++cell) places_[cell].trials += sizes_[cell / parts_];
  for (u64 i = 0; i < length_; ++i) {
    ++places_[part_of(i) * parts_ + part_of(permutation[i])].hits;
    if (i % 2 == 1 && permutation[i] > permutation[i - 1]) ++rises_.hits;
  }
  rises_.trials += length_ / 2;
  const u64 cycles = count_cycles(permutation);
  odd_.hits += (length_ - cycles) % 2;
  one_cycle_.hits += cycles == 1 ? 1 : 0;
  ++odd_.trials;
  ++one_cycle_.trials;
}

std::vector<Count> Shuffles::counts() const {
  // Of counts that are equally far out, the first is reported.
  std::vector<Count> all{one_cycle_, odd_};
  all.insert(all.end(), places_.begin(), places_.end());
  all.push_back(rises_);
  return all;
}

}  // namespace conform
