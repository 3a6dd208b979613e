// Rounding to the output's float type. Highway's own 16-bit conversions truncate on some targets.
#if defined(CONFORM_CPU_ROUNDING_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef CONFORM_CPU_ROUNDING_INL
#undef CONFORM_CPU_ROUNDING_INL
#else
#define CONFORM_CPU_ROUNDING_INL
#endif

#include <type_traits>

#include "cpu/lanes-inl.hpp"
#include "frontend/dtypes.hpp"

HWY_BEFORE_NAMESPACE();
namespace conform::backends::cpu::HWY_NAMESPACE {

struct Rounded {
  Vector<float> value;
  U32s bits;  // in the low half of each lane
};

// To nearest even, with subnormals kept. The compiler drops the half of the result that is unused.
template <class T>
HWY_INLINE Rounded round_to_16_bits(Vector<float> x) {
  const U32s bits = as<uint32_t>(x);
  if constexpr (std::is_same_v<T, Bf16>) {
    const U32s odd = hn::And(hn::ShiftRight<16>(bits), splat(1U));
    const U32s narrow = hn::ShiftRight<16>(hn::Add(hn::Add(bits, splat(0x7fffU)), odd));
    return {as<float>(hn::ShiftLeft<16>(narrow)), narrow};
  } else {
    constexpr uint32_t kSmallestNormal = (127 - 14) << 23;
    constexpr uint32_t kOverflow = (127 + 16) << 23;
    const U32s sign = hn::And(bits, splat(0x80000000U));
    const U32s magnitude = hn::Min(hn::Xor(bits, sign), splat(kOverflow));
    const U32s exponent = hn::Max(hn::And(magnitude, splat(0x7f800000U)), splat(kSmallestNormal));
    // The last place of `base` is f16's at this exponent, so the adder does the rounding.
    const auto base = as<float>(hn::Add(exponent, splat(13U << 23)));
    const auto sum = hn::Add(as<float>(magnitude), base);
    const U32s significand = hn::Sub(as<uint32_t>(sum), as<uint32_t>(base));
    const U32s field = hn::ShiftRight<13>(hn::Sub(exponent, splat(kSmallestNormal)));
    return {hn::Or(hn::Sub(sum, base), as<float>(sign)),
            hn::Or(hn::Add(field, significand), hn::ShiftRight<16>(sign))};
  }
}

// The nearest T, still in the working type. `x` must not overflow T.
template <class T>
HWY_INLINE Vector<Working<T>> nearest(Vector<Working<T>> x) {
  if constexpr (sizeof(T) == 2) {
    return round_to_16_bits<T>(x).value;
  } else {
    return x;
  }
}

template <class T>
HWY_INLINE void store_rounded(Vector<Working<T>> x, T* target) {
  if constexpr (sizeof(T) == 2) {
    store(hn::TruncateTo(hn::Rebind<uint16_t, Tag<float>>(), round_to_16_bits<T>(x).bits), target);
  } else {
    store(x, target);
  }
}

// Stores even[0], odd[0], even[1], odd[1], ...
template <class T>
HWY_INLINE void store_rounded_pairs(Vector<Working<T>> even, Vector<Working<T>> odd, T* target) {
  if constexpr (sizeof(T) == 2) {
    const hn::Rebind<uint16_t, Tag<float>> narrow;
    hn::StoreInterleaved2(hn::TruncateTo(narrow, round_to_16_bits<T>(even).bits),
                          hn::TruncateTo(narrow, round_to_16_bits<T>(odd).bits), narrow,
                          reinterpret_cast<uint16_t*>(target));
  } else {
    hn::StoreInterleaved2(even, odd, Tag<T>(), target);
  }
}

}  // namespace conform::backends::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
