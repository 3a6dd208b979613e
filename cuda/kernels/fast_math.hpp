// Logarithm, cosine and sine for the accuracy class `fast`: the intrinsics __logf and __sincosf.
//
// NVIDIA documents their largest errors but not their bits. So the host does not imitate them: it
// errs by about the documented maximum on every input, in a direction that follows from the input.
#pragma once

#include "kernels/box_muller.hpp"

namespace conform::gpu {

class FastMath {
 public:
  // The documented error allows a positive result just below 1, whose radius would be NaN.
  static CONFORM_PORTABLE float log(float u) {
    return fminf(CONFORM_DEVICE_ELSE_HOST(__logf(u), modelled_log(u)), 0.0F);
  }

  static CONFORM_PORTABLE Point<float> cos_sin(float angle) {
#ifdef __CUDA_ARCH__
    float sine, cosine;
    __sincosf(angle, &sine, &cosine);
    return {cosine, sine};
#else
    return modelled_cos_sin(angle);
#endif
  }

 private:
  // +1 or -1, from one bit of a multiplicative hash.
  static double direction(float input, int bit) {
    return (same_bits<uint32_t>(input) * 0x9E3779B1U >> bit & 1) != 0 ? 1.0 : -1.0;
  }

  // Documented: an absolute error of 2^-21.41 on [0.5, 2], and 3 ulp elsewhere.
  static float modelled_log(float u) {
    const double exact = std::log(double{u});
    const double error = u >= 0.5F ? std::exp2(-21.41) : std::ldexp(3.0, std::ilogb(exact) - 23);
    return static_cast<float>(exact + direction(u, 31) * error);
  }

  // Documented: an absolute error of 2^-21.19 for the cosine and 2^-21.41 for the sine up to pi,
  // and "larger" past it. The model assumes twice as much there, as the angle's own spacing
  // doubles.
  static Point<float> modelled_cos_sin(float angle) {
    const double x = angle;
    const double growth = x <= kPi ? 1 : 2;
    return {static_cast<float>(std::cos(x) + direction(angle, 31) * growth * std::exp2(-21.19)),
            static_cast<float>(std::sin(x) + direction(angle, 30) * growth * std::exp2(-21.41))};
  }
};

}  // namespace conform::gpu
