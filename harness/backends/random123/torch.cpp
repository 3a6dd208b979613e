// The profile torch-philox4x32.
#include <cmath>
#include <numbers>

#include "frontend/dtypes.hpp"
#include "random123/blocks.hpp"
#include "random123/fill.hpp"
#include "random123/profiles.hpp"

namespace conform::backends::random123 {
namespace {

// A key's values. It keeps the current block and pair of normals, so i must count up from 0.
class TorchStream {
 public:
  explicit TorchStream(Key key) : seed_(key[0]), offset_(key[1]) {}

  Key child(uint64_t j) const {
    const Quad w = block(j);
    return {join(w[1], w[0]), join(w[3], w[2])};
  }

  // The raw value of element i: 64 bits for a 64-bit T, and else a whole word.
  template <class T>
  auto raw(uint64_t i) {
    if constexpr (sizeof(T) == 8) {
      if (i % 2 == 0) words_ = block(i / 2);
      return i % 2 == 0 ? join(words_[0], words_[1]) : join(words_[2], words_[3]);
    } else {
      if (i % 4 == 0) words_ = block(i / 4);
      return words_[i % 4];
    }
  }

  // Box-Muller. U and the angle are rounded in W as the profile says; the rest is done in f64.
  template <class W>
  W normal(uint64_t i) {
    if (i % 2 == 1) return static_cast<W>(second_normal_);
    const double radius = std::sqrt(-2 * std::log(double{unit(raw<W>(i))}));
    const double angle = 2 * std::numbers::pi_v<W> * unit(raw<W>(i + 1));
    second_normal_ = radius * std::sin(angle);
    return static_cast<W>(radius * std::cos(angle));
  }

 private:
  static float unit(uint32_t w) { return static_cast<float>(w) * 0x1p-32F + 0x1p-33F; }
  static double unit(uint64_t w) { return hi(w) * 0x1p-32 + (lo(w) * 0x1p-64 + 0x1p-65); }

  Quad block(uint64_t j) const {
    const uint64_t n = offset_ + j;
    return philox({lo(seed_), hi(seed_)}, {lo(n), hi(n), 0, 0});
  }

  uint64_t seed_;
  uint64_t offset_;
  Quad words_{};
  double second_normal_ = 0;
};

template <class Element>
void fill_torch(const Layout& layout, const Element& element) {
  fill(layout, [&](Key key) {
    return [&, stream = TorchStream(key)](uint64_t i) mutable { return element(stream, i); };
  });
}

// bits is randint with a span of 0.
template <class T>
void torch_integers(const Job& job) {
  fill_torch(job.layout, [&](TorchStream& stream, uint64_t i) {
    const auto v = stream.raw<T>(i);
    return static_cast<T>(job.low + (job.span == 0 ? v : v % static_cast<decltype(v)>(job.span)));
  });
}

template <class T>
void torch_floats(const Job& job) {
  using W = Working<T>;
  constexpr int64_t kSteps = int64_t{1} << kPrecision<T>;
  const auto scale = static_cast<W>(job.scale);
  const auto shift = static_cast<W>(job.shift);
  if (job.op == CONFORM_OP_UNIFORM) {
    fill_torch(job.layout, [&](TorchStream& stream, uint64_t i) {
      const W x = static_cast<W>(stream.raw<T>(i) % kSteps) / kSteps;
      return static_cast<T>(x * scale + shift);
    });
  } else {
    fill_torch(job.layout, [&](TorchStream& stream, uint64_t i) {
      return static_cast<T>(stream.normal<W>(i) * scale + shift);
    });
  }
}

}  // namespace

void run_torch(const Job& job) {
  switch (job.op) {
    case CONFORM_OP_KEY:
      return Walk(job.layout.out, 0).put(Key{job.seed, 0});
    case CONFORM_OP_SPLIT:
    case CONFORM_OP_FOLD_IN:
      return fill_torch(job.layout, [&](const TorchStream& stream, uint64_t j) {
        return stream.child(job.first_child + j);
      });
    case CONFORM_OP_BITS:
    case CONFORM_OP_RANDINT:
      return with_unsigned_type(job.dtype, [&]<class T>() { torch_integers<T>(job); });
    default:
      return with_float_type(job.dtype, [&]<class T>() { torch_floats<T>(job); });
  }
}

}  // namespace conform::backends::random123
