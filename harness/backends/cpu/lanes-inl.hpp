// Names for Highway's vectors, and the few operations that its one-lane target lacks.
#if defined(CONFORM_CPU_LANES_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef CONFORM_CPU_LANES_INL
#undef CONFORM_CPU_LANES_INL
#else
#define CONFORM_CPU_LANES_INL
#endif

#include <hwy/highway.h>

#include <cstdint>

HWY_BEFORE_NAMESPACE();
namespace conform::backends::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <class T>
using Tag = hn::ScalableTag<T>;
template <class T>
using Vector = hn::Vec<Tag<T>>;
template <class T>
inline constexpr size_t kLanes = hn::MaxLanes(Tag<T>());

using U32s = Vector<uint32_t>;
using U64s = Vector<uint64_t>;

template <class T>
HWY_INLINE Vector<T> splat(T value) {
  return hn::Set(Tag<T>(), value);
}

template <class T, class V>
HWY_INLINE Vector<T> as(V vector) {
  return hn::BitCast(Tag<T>(), vector);
}

template <class T>
HWY_INLINE Vector<T> load(const void* source) {
  return hn::LoadU(Tag<T>(), static_cast<const T*>(source));
}

template <class V>
HWY_INLINE void store(V vector, void* target) {
  hn::StoreU(vector, hn::DFromV<V>(), static_cast<hn::TFromV<V>*>(target));
}

HWY_INLINE U64s swap_halves(U64s x) {
#if HWY_TARGET == HWY_SCALAR
  return hn::RotateRight<32>(x);
#else
  return as<uint64_t>(hn::Shuffle2301(as<uint32_t>(x)));
#endif
}

struct Product {
  U32s high, low;
};

#if HWY_TARGET == HWY_SCALAR

HWY_INLINE U32s twist(U32s x) { return x; }

HWY_INLINE Product twisted_product(U32s x, uint32_t factor) {
  const U64s product = hn::MulEven(x, splat(factor));
  return {as<uint32_t>(swap_halves(product)), as<uint32_t>(product)};
}

#else

// In each 128-bit block, the even (0) or odd (1) lanes of `a`, and then those of `b`. Highway's own
// operation pays a second shuffle to order the lanes across blocks.
template <int kParity>
HWY_INLINE U32s pick_lanes(U32s a, U32s b) {
  [[maybe_unused]] constexpr int kPattern = kParity == 0 ? 0x88 : 0xdd;
#if HWY_TARGET == HWY_AVX3
  return as<uint32_t>(
      Vector<float>{_mm512_shuffle_ps(as<float>(a).raw, as<float>(b).raw, kPattern)});
#elif HWY_TARGET == HWY_AVX2
  return as<uint32_t>(
      Vector<float>{_mm256_shuffle_ps(as<float>(a).raw, as<float>(b).raw, kPattern)});
#else
  static_assert(kLanes<uint32_t> == 4);
  return kParity == 0 ? hn::ConcatEven(Tag<uint32_t>(), b, a)
                      : hn::ConcatOdd(Tag<uint32_t>(), b, a);
#endif
}

// Swaps the middle two of every four lanes. Two twists cancel.
HWY_INLINE U32s twist(U32s x) { return pick_lanes<0>(x, hn::Shuffle2301(x)); }

// The 64-bit products, left in the twisted order in which they are cheapest to collect.
HWY_INLINE Product twisted_product(U32s x, uint32_t factor) {
  const U32s even = as<uint32_t>(hn::MulEven(x, splat(factor)));
  const U32s odd = as<uint32_t>(hn::MulEven(hn::Shuffle2301(x), splat(factor)));
  return {pick_lanes<1>(even, odd), pick_lanes<0>(even, odd)};
}

#endif

}  // namespace conform::backends::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
