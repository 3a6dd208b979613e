// Division by a number that is known before the launch. A GPU has no integer divider, so the host
// divides once and each thread multiplies.
#pragma once

#include "kernels/arithmetic.hpp"

namespace conform::gpu {

template <class Word>
class Divisor {
 public:
  struct Result {
    Word quotient, remainder;
  };

  Divisor() = default;
  // `value` is not 0.
  explicit Divisor(Word value) : value_(value), reciprocal_(~Word{0} / value) {}

  CONFORM_PORTABLE Word value() const { return value_; }

  // Exact for every n: the reciprocal is at most 1 below 2^bits / value, so the estimate is the
  // quotient or one less.
  CONFORM_PORTABLE Result divide(Word n) const {
    const Word estimate = high_product(n, reciprocal_);
    const Word rest = n - estimate * value_;
    return rest < value_ ? Result{estimate, rest} : Result{estimate + 1, rest - value_};
  }

 private:
  Word value_ = 1;
  Word reciprocal_ = ~Word{0};
};

}  // namespace conform::gpu
