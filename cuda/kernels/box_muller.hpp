// The Box-Muller transform. `Math` is StrictMath or FastMath, and decides the accuracy class.
#pragma once

#include "kernels/arithmetic.hpp"

namespace conform::gpu {

template <class Real>
struct Point {
  Real x, y;
};

constexpr double kPi = 3.14159265358979323846;

// The specification's U, in (0, 1].
CONFORM_PORTABLE float positive_unit(uint32_t word) {
  return fused(static_cast<float>(word), 0x1p-32F, 0x1p-33F);
}

// The inner sum is exact, so there is one rounding.
CONFORM_PORTABLE double positive_unit(uint32_t high, uint32_t low) {
  return fused(static_cast<double>(high), 0x1p-32,
               fused(static_cast<double>(low), 0x1p-64, 0x1p-65));
}

template <class Math, class Real>
CONFORM_PORTABLE Real radius_of(Real unit) {
  return square_root(product(Real{-2}, Math::log(unit)));
}

template <class Real>
CONFORM_PORTABLE Real angle_of(Real unit) {
  return product(static_cast<Real>(2 * kPi), unit);
}

template <class Math, class Real>
CONFORM_PORTABLE Point<Real> box_muller(Real radius_unit, Real angle_unit) {
  const Real radius = radius_of<Math>(radius_unit);
  const Point<Real> direction = Math::cos_sin(angle_of(angle_unit));
  return {product(radius, direction.x), product(radius, direction.y)};
}

}  // namespace conform::gpu
