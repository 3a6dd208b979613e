// From words to elements. A 64-bit lane holds its block's first word in its low half.
#if defined(CONFORM_CPU_SAMPLERS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef CONFORM_CPU_SAMPLERS_INL
#undef CONFORM_CPU_SAMPLERS_INL
#else
#define CONFORM_CPU_SAMPLERS_INL
#endif

#include <cstring>
#include <numbers>

#include "cpu/elementary-inl.hpp"
#include "cpu/kernels.hpp"
#include "cpu/lanes-inl.hpp"
#include "cpu/rounding-inl.hpp"
#include "frontend/dtypes.hpp"

HWY_BEFORE_NAMESPACE();
namespace conform::backends::cpu::HWY_NAMESPACE {

template <class T>
inline constexpr size_t kWordsPerElement = sizeof(T) == 8 ? 2 : 1;

// The contracts' raw value: a word, or two with the first one high.
template <class T>
HWY_INLINE auto load_raw(const uint32_t* words, size_t element) {
  if constexpr (sizeof(T) == 8) {
    return swap_halves(load<uint64_t>(words + 2 * element));
  } else {
    return load<uint32_t>(words + element);
  }
}

template <class T, class V>
HWY_INLINE void store_low_bits(V raw, T* target) {
  if constexpr (sizeof(T) < 4) {
    store(hn::TruncateTo(hn::Rebind<T, Tag<uint32_t>>(), raw), target);
  } else {
    store(raw, target);
  }
}

template <class T>
void bits(const Job& /*job*/, uint32_t* words, size_t word_count, void* out) {
  for (size_t i = 0; i < word_count / kWordsPerElement<T>; i += kLanes<Working<T>>) {
    store_low_bits(load_raw<T>(words, i), static_cast<T*>(out) + i);
  }
}

// Barrett's reduction: the quotient from a rounded-down reciprocal is at most 1 too small. With a
// span of 0 it leaves the value whole, as it should.
template <class T>
void torch_randint(const Job& job, uint32_t* words, size_t word_count, void* out) {
  if constexpr (sizeof(T) == 8) {
    // No target has a vector multiply this wide.
    const uint64_t span = job.span;
    const uint64_t low = job.low;
    const uint64_t reciprocal = span == 0 ? 0 : UINT64_MAX / span;
    for (size_t i = 0; i < word_count / 2; ++i) {
      const uint64_t v = uint64_t{words[2 * i]} << 32 | words[2 * i + 1];
      const uint64_t quotient = static_cast<unsigned __int128>(v) * reciprocal >> 64;
      const uint64_t rest = v - quotient * span;
      static_cast<T*>(out)[i] = low + std::min(rest, rest - span);
    }
  } else {
    const uint32_t reciprocal = job.span == 0 ? 0 : UINT32_MAX / job.span;
    const U32s span = splat<uint32_t>(job.span);
    const U32s low = splat<uint32_t>(job.low);
    for (size_t i = 0; i < word_count; i += kLanes<uint32_t>) {
      const U32s v = load_raw<T>(words, i);
      const U32s rest = hn::Sub(v, hn::Mul(twist(twisted_product(v, reciprocal).high), span));
      store_low_bits(hn::Add(low, hn::Min(rest, hn::Sub(rest, span))), static_cast<T*>(out) + i);
    }
  }
}

// (raw mod 2^p) / 2^p
template <class T>
HWY_INLINE Vector<Working<T>> torch_unit(Vector<Bits<Working<T>>> raw) {
  if constexpr (sizeof(T) == 8) {
    // 53 bits are one more than a mantissa field holds: bit 52 decides whether 1/2 is taken off.
    const U64s top = splat(uint64_t{1} << 52);
    const auto biased = with_mantissa(0.5, hn::And(raw, hn::Sub(top, splat<uint64_t>(1))));
    const auto upper = hn::RebindMask(Tag<double>(), hn::TestBit(raw, top));
    return hn::Sub(biased, hn::IfThenZeroElse(upper, splat(0.5)));
  } else {
    constexpr uint32_t kSteps = 1U << kPrecision<T>;
    const auto steps = as<int32_t>(hn::And(raw, splat(kSteps - 1)));
    return hn::Mul(hn::ConvertTo(Tag<float>(), steps), splat(1.0F / kSteps));
  }
}

template <class T>
void torch_uniform(const Job& job, uint32_t* words, size_t word_count, void* out) {
  using W = Working<T>;
  const auto scale = splat<W>(job.scale);
  const auto shift = splat<W>(job.shift);
  for (size_t i = 0; i < word_count / kWordsPerElement<T>; i += kLanes<W>) {
    const auto x = torch_unit<T>(load_raw<T>(words, i));
    store_rounded(hn::Add(hn::Mul(x, scale), shift), static_cast<T*>(out) + i);
  }
}

// Box-Muller's U, in (0, 1]. Both halves convert exactly, so their sum rounds as the whole would.
HWY_INLINE Vector<float> torch_positive_unit(U32s w) {
  const auto high = hn::Sub(with_mantissa(0x1p7F, hn::ShiftRight<16>(w)), splat(0x1p7F + 0x1p-9F));
  const auto low = with_mantissa(0x1p-9F, hn::And(w, splat(0xffffU)));
  return hn::Add(hn::Add(high, low), splat(0x1p-33F));
}

HWY_INLINE Vector<double> torch_positive_unit(U64s w) {
  const auto high = with_mantissa(0x1p20, hn::And(w, splat<uint64_t>(UINT32_MAX)));
  const auto low = with_mantissa(0x1p-12, hn::ShiftRight<32>(w));
  return hn::Add(hn::Sub(high, splat(0x1p20)), hn::Sub(low, splat(0x1p-12 - 0x1p-65)));
}

// The normals take several short passes over their words, because a processor overlaps the
// iterations of a short loop, but would wait out each step of one long chain.
template <class W>
HWY_NOINLINE void torch_radii_and_angles(uint32_t* words, size_t word_count) {
  constexpr size_t kVectorWords = kLanes<W> * kWordsPerElement<W>;
  for (uint32_t* at = words; at < words + word_count; at += 2 * kVectorWords) {
    Vector<Bits<W>> a;
    Vector<Bits<W>> b;
    hn::LoadInterleaved2(Tag<Bits<W>>(), reinterpret_cast<const Bits<W>*>(at), a, b);
    store(torch_positive_unit(a), at);
    store(hn::Mul(torch_positive_unit(b), splat(2 * std::numbers::pi_v<W>)), at + kVectorWords);
  }
  for (uint32_t* at = words; at < words + word_count; at += 2 * kVectorWords) {
    const auto half_square = negative_log<W>(load<W>(at));
    store(hn::Sqrt(hn::Add(half_square, half_square)), at);
  }
}

template <class T>
void torch_normal(const Job& job, uint32_t* words, size_t word_count, void* out) {
  using W = Working<T>;
  const auto scale = splat<W>(job.scale);
  const auto shift = splat<W>(job.shift);
  torch_radii_and_angles<W>(words, word_count);
  for (size_t i = 0; i < word_count / kWordsPerElement<T>; i += 2 * kLanes<W>) {
    const auto radius = load<W>(words + i * kWordsPerElement<T>);
    Vector<W> cosine;
    Vector<W> sine;
    cosine_and_sine<W>(load<W>(words + (i + kLanes<W>)*kWordsPerElement<T>), cosine, sine);
    store_rounded_pairs(hn::Add(hn::Mul(hn::Mul(radius, cosine), scale), shift),
                        hn::Add(hn::Mul(hn::Mul(radius, sine), scale), shift),
                        static_cast<T*>(out) + i);
  }
}

// The top bits of the draw, as the mantissa of a float in [base, 2 * base).
template <class T>
HWY_INLINE Vector<Working<T>> jax_float(Working<T> base, Vector<Bits<Working<T>>> raw) {
  constexpr int kKept = kPrecision<T> - 1;
  if constexpr (sizeof(T) == 2) {
    constexpr int kDrawn = kKept < 8 ? 8 : 16;
    const U32s mask = splat(((1U << kKept) - 1) << (23 - kKept));
    return with_mantissa(base, hn::And(hn::ShiftLeft<23 - kDrawn>(raw), mask));
  } else {
    return with_mantissa(base, hn::ShiftRight<8 * sizeof(T) - kKept>(raw));
  }
}

template <class T>
void jax_uniform(const Job& job, uint32_t* words, size_t word_count, void* out) {
  using W = Working<T>;
  const auto scale = splat<W>(job.scale);
  const auto shift = splat<W>(job.shift);
  for (size_t i = 0; i < word_count / kWordsPerElement<T>; i += kLanes<W>) {
    const auto u = hn::Sub(jax_float<T>(1, load_raw<T>(words, i)), splat<W>(1));
    const auto value = hn::Add(nearest<T>(hn::Mul(u, scale)), shift);
    // Targets differ in what Max makes of zeros and NaN.
    store_rounded(hn::IfThenElse(hn::Gt(value, shift), value, shift), static_cast<T*>(out) + i);
  }
}

// sqrt(2) erfinv(x) as x times a polynomial in -ln(1 - x^2), the form of M. Giles, "Approximating
// the erfinv function" (2010).
template <class T>
void jax_normal(const Job& job, uint32_t* words, size_t word_count, void* out) {
  using W = Working<T>;
  using C = Coefficients<W>;
  const auto scale = splat<W>(job.scale);
  const auto shift = splat<W>(job.shift);
  const auto one = splat<W>(1);
  const auto half_step = splat(W{1} / (uint64_t{1} << kPrecision<T>));
  const size_t count = word_count / kWordsPerElement<T>;
  HWY_ALIGN W logs[kTileWords / kWordsPerElement<T>];

  for (size_t i = 0; i < count; i += kLanes<W>) {
    const auto x = hn::Add(hn::Sub(jax_float<T>(2, load_raw<T>(words, i)), splat<W>(3)), half_step);
    store(x, words + i * kWordsPerElement<T>);
    store(hn::Mul(hn::Sub(one, x), hn::Add(one, x)), logs + i);
  }
  for (size_t i = 0; i < count; i += kLanes<W>) store(negative_log<W>(load<W>(logs + i)), logs + i);
  for (size_t i = 0; i < count; i += kLanes<W>) {
    const auto w = load<W>(logs + i);
    auto ratio = polynomial(hn::Sub(w, splat(C::kBodyCentre)), C::kBody);
    const auto in_tail = hn::Ge(w, splat(C::kTailStart));
    if (HWY_UNLIKELY(!hn::AllFalse(Tag<W>(), in_tail))) {
      const auto tail = polynomial(hn::Sub(hn::Sqrt(w), splat(C::kTailCentre)), C::kTail);
      ratio = hn::IfThenElse(in_tail, tail, ratio);
    }
    const auto z = hn::Mul(load<W>(words + i * kWordsPerElement<T>), ratio);
    store_rounded(hn::Add(hn::Mul(z, scale), shift), static_cast<T*>(out) + i);
  }
}

inline Sampler sampler_for(Profile profile, conform_op op, conform_dtype dtype) {
  const bool torch = profile == Profile::kTorchPhilox;
  switch (op) {
    case CONFORM_OP_BITS:
      return with_unsigned_type(
          dtype, []<class T>() -> Sampler { return sizeof(T) == 4 ? nullptr : bits<T>; });
    case CONFORM_OP_RANDINT:
      return with_unsigned_type(dtype, []<class T>() -> Sampler { return torch_randint<T>; });
    case CONFORM_OP_UNIFORM:
      return with_float_type(
          dtype, [&]<class T>() -> Sampler { return torch ? torch_uniform<T> : jax_uniform<T>; });
    case CONFORM_OP_NORMAL:
      return with_float_type(
          dtype, [&]<class T>() -> Sampler { return torch ? torch_normal<T> : jax_normal<T>; });
    default:
      return nullptr;
  }
}

}  // namespace conform::backends::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
