// How much of an accuracy class's bound the f32 normal uses, over all radius and angle words.
//
// There are 2^64 pairs of words, but the radius depends on one and the direction on the other. So
// one sweep finds the direction's largest error, and a second charges it to every radius. That
// gives a ceiling for every pair. The reference is the math library's f64, 2^29 times finer.
#pragma once

#include "kernels/bodies.hpp"
#include "kernels/box_muller.hpp"

namespace conform::gpu {

struct StrictBound {
  static CONFORM_PORTABLE double at(double radius) { return radius * 0x1p-21; }
};

struct FastBound {
  static constexpr double relative = 0x1p-19;

  static CONFORM_PORTABLE double at(double radius) {
    return radius * relative + (radius <= 0x1p-10 ? 0x1p-10 : 0x1p-20 / radius);
  }
};

// The larger absolute error of an angle word's cosine and sine.
template <class Math>
struct DirectionError {
  CONFORM_PORTABLE double operator()(uint32_t word) const {
    const float angle = angle_of(positive_unit(word));
    const Point<float> direction = Math::cos_sin(angle);
    const double x = fabs(direction.x - cos(double{angle}));
    const double y = fabs(direction.y - sin(double{angle}));
    // Unlike fmax, this keeps a NaN from either side.
    return x >= y ? x : (y > x ? y : x + y);
  }
};

// The share of the bound that a radius word uses when its cosine or sine errs by `direction_error`.
template <class Math, class Bound>
struct RadiusShare {
  double direction_error;

  CONFORM_PORTABLE double operator()(uint32_t word) const {
    const float unit = positive_unit(word);
    const double exact = sqrt(-2 * log(double{unit}));
    const double radius = radius_of<Math>(unit);
    const double product_rounding = 0x1p-24 * (1 + direction_error);
    const double error = fabs(radius - exact) + radius * (direction_error + product_rounding);
    return error == 0 ? 0 : error / Bound::at(exact);
  }
};

struct Worst {
  double value;
  uint32_t word;
};

// NaN counts as infinitely bad.
CONFORM_PORTABLE Worst worse_of(Worst a, Worst b) {
  if (b.value <= a.value) return a;
  return {b.value > a.value ? b.value : HUGE_VAL, b.word};
}

// Each thread leaves the worst of its words in its own slot.
template <class Measure>
struct Sweep {
  Measure measure;
  Worst* slots;

  CONFORM_PORTABLE void operator()(Thread thread) const {
    Worst worst{0, 0};
    for (uint64_t word = thread.first; word <= UINT32_MAX; word += thread.step) {
      worst = worse_of(worst, {measure(low_half(word)), low_half(word)});
    }
    slots[thread.first] = worst;
  }
};

}  // namespace conform::gpu
