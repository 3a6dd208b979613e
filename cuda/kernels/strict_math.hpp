// Logarithm, cosine and sine for the accuracy class `strict`.
//
// They are built from correctly rounded operations alone, so the emulator computes the very bits
// that a GPU must; a math library's functions would differ between the two. They cover only the
// arguments of Box-Muller, which saves the special cases and the local memory of a general sine.
#pragma once

#include "kernels/box_muller.hpp"

namespace conform::gpu {

class StrictMath {
 public:
  // For a normal number in (0, 1]. With u = 2^k (1 + f) and |f| <= 1/3, the polynomial interpolates
  // (ln(1 + f) - f) / f^2 at the eight Chebyshev nodes of that interval.
  static CONFORM_PORTABLE float log(float u) {
    constexpr uint32_t two_thirds = 0x3f2aaaab;
    const auto bits = same_bits<uint32_t>(u);
    const int32_t k = static_cast<int32_t>(bits - two_thirds) >> 23;
    const float f = sum(same_bits<float>(bits - (static_cast<uint32_t>(k) << 23)), -1.0F);
    const float series = polynomial(f, -0.499999851F, 0.333333194F, -0.250041455F, 0.200037807F,
                                    -0.164830178F, 0.141183093F, -0.150407642F, 0.134257495F);
    return fused(static_cast<float>(k), static_cast<float>(kLn2), fused(product(f, f), series, f));
  }

  // For a normal number in (0, 1]. With s = f / (2 + f), ln(1 + f) is 2 artanh s. Its first term 2s
  // is written f - s f, so that the quotient's rounding touches only a correction.
  static CONFORM_PORTABLE double log(double u) {
    constexpr uint64_t root_of_half = 0x3fe6a09e667f3bcd;
    const auto bits = same_bits<uint64_t>(u);
    const auto k = static_cast<int32_t>(static_cast<int64_t>(bits - root_of_half) >> 52);
    const double f = sum(same_bits<double>(bits - (static_cast<uint64_t>(k) << 52)), -1.0);
    const double s = quotient(f, sum(2.0, f));
    const double s2 = product(s, s);
    const double series = polynomial(s2, 2.0 / 3, 2.0 / 5, 2.0 / 7, 2.0 / 9, 2.0 / 11, 2.0 / 13,
                                     2.0 / 15, 2.0 / 17, 2.0 / 19, 2.0 / 21);
    return fused(static_cast<double>(k), kLn2, fused(s, fused(s2, series, -f), f));
  }

  // For an angle from 0 to just past 2 pi. Taylor's series, around the nearest multiple of pi / 2.
  static CONFORM_PORTABLE Point<float> cos_sin(float angle) {
    const auto [turns, x] = reduce<uint32_t>(angle, 0x1.8p23F, 0x1.921fb6p0F, -0x1.777a5cp-25F);
    const float x2 = product(x, x);
    const float even = polynomial(x2, 1.0F, -1.0F / 2, 1.0F / 24, -1.0F / 720, 1.0F / 40320);
    const float odd = polynomial(x2, -1.0F / 6, 1.0F / 120, -1.0F / 5040, 1.0F / 362880);
    return rotate(Point<float>{even, fused(product(x, x2), odd, x)}, turns);
  }

  static CONFORM_PORTABLE Point<double> cos_sin(double angle) {
    const auto [turns, x] =
        reduce<uint64_t>(angle, 0x1.8p52, 0x1.921fb54442d18p0, 0x1.1a62633145c07p-54);
    const double x2 = product(x, x);
    const double even =
        polynomial(x2, 1.0, -1.0 / 2, 1.0 / 24, -1.0 / 720, 1.0 / 40320, -1.0 / 3628800,
                   1.0 / 479001600, -1.0 / 87178291200, 1.0 / 20922789888000);
    const double odd =
        polynomial(x2, -1.0 / 6, 1.0 / 120, -1.0 / 5040, 1.0 / 362880, -1.0 / 39916800,
                   1.0 / 6227020800, -1.0 / 1307674368000, 1.0 / 355687428096000);
    return rotate(Point<double>{even, fused(product(x, x2), odd, x)}, turns);
  }

 private:
  static constexpr double kLn2 = 0.693147180559945309417;

  template <class Real>
  struct Reduced {
    uint32_t quarter_turns;  // only the lowest two bits count
    Real rest;               // within pi / 4 of 0
  };

  // Lowest power first.
  template <class Real, class... Higher>
  static CONFORM_PORTABLE Real polynomial([[maybe_unused]] Real x, Real lowest, Higher... higher) {
    if constexpr (sizeof...(higher) == 0) {
      return lowest;
    } else {
      return fused(polynomial(x, higher...), x, lowest);
    }
  }

  // Numbers near `shift` are 1 apart, so adding it rounds to an integer and leaves that integer in
  // the lowest bits. `head` + `tail` is pi / 2 to twice the precision of Real.
  template <class Bits, class Real>
  static CONFORM_PORTABLE Reduced<Real> reduce(Real angle, Real shift, Real head, Real tail) {
    const Real shifted = fused(angle, static_cast<Real>(2 / kPi), shift);
    const Real turns = sum(shifted, -shift);
    return {static_cast<uint32_t>(same_bits<Bits>(shifted)),
            fused(turns, -tail, fused(turns, -head, angle))};
  }

  template <class Real>
  static CONFORM_PORTABLE Point<Real> rotate(Point<Real> point, uint32_t quarter_turns) {
    if ((quarter_turns & 1) != 0) point = {-point.y, point.x};
    if ((quarter_turns & 2) != 0) point = {-point.x, -point.y};
    return point;
  }
};

}  // namespace conform::gpu
