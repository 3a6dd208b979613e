#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <span>

#include "random123/widest.hpp"

namespace conform::backends::random123 {

// Winitzki's closed form is good to 0.2%, and each of Halley's steps cubes the error.
inline double inverse_erf(double x) {
  constexpr double kWinitzki = 0.147;
  const double target = std::abs(x);
  const double w = -std::log((1 - x) * (1 + x));
  const double b = 2 / (std::numbers::pi * kWinitzki) - w / 2;
  double y = std::sqrt(std::sqrt(b * b + w / kWinitzki) - b);
  for (int step = 0; step < 2; ++step) {
    // Near 1, only the complement has the digits that matter.
    const double residual = target < 0.5 ? std::erf(y) - target : (1 - target) - std::erfc(y);
    const double newton = residual * std::exp(y * y) / (2 * std::numbers::inv_sqrtpi);
    y -= newton / (1 + y * newton);
  }
  return std::copysign(y, x);
}

// Good to 2^-29, which is enough for an f32: cubics through the values and slopes of inverse_erf.
class InverseErfTable {
 public:
  InverseErfTable() {
    for (int node = 0; node <= kLastNode; ++node) {
      const double y = inverse_erf(static_cast<double>(node) / kSteps);
      values_[node] = y;
      slopes_[node] = std::exp(y * y) / (2 * std::numbers::inv_sqrtpi) / kSteps;
    }
  }

  // The table's part has no branch, so that it can be vectorised.
  CONFORM_WIDEST void operator()(std::span<const double> xs, double* __restrict ys) const {
    for (size_t at = 0; at < xs.size(); ++at) {
      const double place = std::abs(xs[at]) * kSteps;
      const int node = std::min(static_cast<int>(place), kLastNode - 1);
      const double t = place - node;
      const double slope0 = slopes_[node];
      const double slope1 = slopes_[node + 1];
      const double rise = values_[node + 1] - values_[node];
      ys[at] = std::copysign(values_[node] + t * (slope0 + t * (3 * rise - 2 * slope0 - slope1 +
                                                                t * (slope0 + slope1 - 2 * rise))),
                             xs[at]);
    }
    for (size_t at = 0; at < xs.size(); ++at) {
      if (std::abs(xs[at]) * kSteps >= kLastNode) ys[at] = inverse_erf(xs[at]);
    }
  }

 private:
  static constexpr int kSteps = 4096;
  // The last hundredth is too steep.
  static constexpr int kLastNode = kSteps * 99 / 100 - 1;
  std::array<double, kLastNode + 1> values_;
  std::array<double, kLastNode + 1> slopes_;
};

}  // namespace conform::backends::random123
