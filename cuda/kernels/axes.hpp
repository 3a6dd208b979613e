// From a row-major index to its place in strided arrays.
#pragma once

#include <conform/plugin.h>

#include "kernels/divisor.hpp"
#include "kernels/philox.hpp"

namespace conform::gpu {

// A distance in the key array and one in the output, each in its own elements.
struct Offsets {
  int64_t key, out;
};

// Some of an output's dimensions. Those of extent 1 are dropped and neighbours that memory does not
// separate are merged, so a dense array of any rank has one axis and costs no division.
class Axes {
 public:
  // Adds a dimension outside all earlier ones. `extent` is not 0, and there are at most
  // CONFORM_MAX_RANK calls.
  void add_outer(int64_t extent, Offsets stride) {
    if (extent == 1) return;
    size_ *= extent;
    if (rank_ > 0) {
      Axis& inner = axes_[rank_ - 1];
      const auto inner_extent = static_cast<int64_t>(inner.extent.value());
      if (stride.key == inner.stride.key * inner_extent &&
          stride.out == inner.stride.out * inner_extent) {
        inner.extent = Divisor<uint64_t>(inner_extent * extent);
        return;
      }
    }
    axes_[rank_++] = {Divisor<uint64_t>(extent), stride};
  }

  // The number of indices.
  CONFORM_PORTABLE uint64_t size() const { return size_; }

  // Whether consecutive indices are neighbours in the output.
  CONFORM_PORTABLE bool is_dense() const {
    return rank_ == 0 || (rank_ == 1 && axes_[0].stride.out == 1);
  }

  bool out_offsets_are_multiples_of(int64_t elements) const {
    for (int axis = 0; axis < rank_; ++axis) {
      if (axes_[axis].stride.out % elements != 0) return false;
    }
    return true;
  }

  CONFORM_PORTABLE Offsets locate(uint64_t index) const {
    Offsets offsets{0, 0};
    int axis = 0;
    CONFORM_KEEP_ROLLED
    for (; axis + 1 < rank_; ++axis) {
      const auto [outer, position] = axes_[axis].extent.divide(index);
      offsets = advance(offsets, axes_[axis].stride, position);
      index = outer;
    }
    return advance(offsets, axes_[axis].stride, index);
  }

 private:
  struct Axis {
    Divisor<uint64_t> extent;
    Offsets stride{0, 0};
  };

  static CONFORM_PORTABLE Offsets advance(Offsets from, Offsets stride, uint64_t steps) {
    const auto count = static_cast<int64_t>(steps);
    return {from.key + count * stride.key, from.out + count * stride.out};
  }

  uint64_t size_ = 1;
  int rank_ = 0;
  Axis axes_[CONFORM_MAX_RANK];  // innermost first
};

// Keys are read by the kernel, never by the host, so a replayed graph sees their current values.
struct KeyArray {
  const uint64_t* words;
  int64_t word_stride;

  CONFORM_PORTABLE Key at(int64_t offset) const {
    return {words[offset], words[offset + word_stride]};
  }
};

}  // namespace conform::gpu
