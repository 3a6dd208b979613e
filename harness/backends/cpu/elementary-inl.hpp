// The logarithm, sine, cosine and polynomials behind the normals, for float and double.
#if defined(CONFORM_CPU_ELEMENTARY_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef CONFORM_CPU_ELEMENTARY_INL
#undef CONFORM_CPU_ELEMENTARY_INL
#else
#define CONFORM_CPU_ELEMENTARY_INL
#endif

#include <bit>
#include <limits>
#include <numbers>

#include "cpu/coefficients.hpp"
#include "cpu/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace conform::backends::cpu::HWY_NAMESPACE {

template <class W>
using Bits = hwy::MakeUnsigned<W>;

template <class W>
inline constexpr int kMantissaBits = std::numeric_limits<W>::digits - 1;

// The float whose last place is 1: its mantissa field reads as an integer.
template <class W>
inline constexpr W kIntegerBase = static_cast<W>(Bits<W>{1} << kMantissaBits<W>);

// base + field * (base's last place), for a power of two `base`. No conversion is needed for it.
template <class W>
HWY_INLINE Vector<W> with_mantissa(W base, Vector<Bits<W>> field) {
  return hn::Or(splat(base), as<W>(field));
}

template <size_t kExponent, class V>
HWY_INLINE V power(V x) {
  if constexpr (kExponent == 1) {
    return x;
  } else {
    const V root = power<kExponent / 2>(x);
    return hn::Mul(root, root);
  }
}

// Estrin's scheme: without fused operations, Horner's chain of dependencies would set the pace.
template <size_t kTerms, class W>
HWY_INLINE Vector<W> estrin(Vector<W> x, const W* terms) {
  if constexpr (kTerms == 1) {
    return splat(terms[0]);
  } else {
    constexpr size_t kLow = std::bit_floor(kTerms - 1);
    const Vector<W> high = estrin<kTerms - kLow>(x, terms + kLow);
    return hn::Add(estrin<kLow>(x, terms), hn::Mul(power<kLow>(x), high));
  }
}

template <class W, size_t kTerms>
HWY_INLINE Vector<W> polynomial(Vector<W> x, const W (&terms)[kTerms]) {
  return estrin<kTerms>(x, terms);
}

// -ln x for a normal x > 0. The error is relative, also near x = 1, and -ln 1 is +0.
template <class W>
HWY_INLINE Vector<W> negative_log(Vector<W> x) {
  using B = Bits<W>;
  constexpr B kOne = std::bit_cast<B>(W{1});
  constexpr B kLowest = std::bit_cast<B>(std::numbers::sqrt2_v<W> / 2);
  constexpr B kMantissaMask = (B{1} << kMantissaBits<W>)-1;

  // x = 2^-k * m, with m in [sqrt(1/2), sqrt(2)).
  const auto shifted = hn::Add(as<B>(x), splat(kOne - kLowest));
  const auto m = as<W>(hn::Add(hn::And(shifted, splat(kMantissaMask)), splat(kLowest)));
  const auto k = hn::Sub(splat<W>(kIntegerBase<W> + (kOne >> kMantissaBits<W>)),
                         with_mantissa(kIntegerBase<W>, hn::ShiftRight<kMantissaBits<W>>(shifted)));

  const auto s = hn::Div(hn::Sub(m, splat<W>(1)), hn::Add(m, splat<W>(1)));
  const auto square = hn::Mul(s, s);
  const auto rest = hn::Mul(hn::Mul(s, square), polynomial(square, Coefficients<W>::kLog));
  return hn::Sub(hn::Sub(hn::Mul(k, splat(std::numbers::ln2_v<W>)), hn::Add(s, s)), rest);
}

// For an angle in [0, 7]. The error is absolute.
template <class W>
HWY_INLINE void cosine_and_sine(Vector<W> angle, Vector<W>& cosine, Vector<W>& sine) {
  using B = Bits<W>;
  // pi/2 in two parts. The first is short enough for exact products with up to 4 quarter turns.
  constexpr W kQuarterHigh = sizeof(W) == 8 ? 0x1.921fb54442d18p0 : 0x1.921fbp0;
  constexpr W kQuarterLow = sizeof(W) == 8 ? 0x1.1a62633145c07p-54 : 0x1.5110b4p-22;

  const auto rounded =
      hn::Add(hn::Mul(angle, splat(2 * std::numbers::inv_pi_v<W>)), splat(kIntegerBase<W>));
  const auto quarters = hn::Sub(rounded, splat(kIntegerBase<W>));
  const auto y = hn::Sub(hn::Sub(angle, hn::Mul(quarters, splat(kQuarterHigh))),
                         hn::Mul(quarters, splat(kQuarterLow)));
  const auto square = hn::Mul(y, y);
  const auto c =
      hn::Add(splat<W>(1), hn::Mul(square, polynomial(square, Coefficients<W>::kCosine)));
  const auto s =
      hn::Add(y, hn::Mul(hn::Mul(y, square), polynomial(square, Coefficients<W>::kSine)));

  // An odd quarter turns (c, s) into (-s, c), and a half turn negates both.
  const auto count = as<B>(rounded);
  const auto odd = hn::RebindMask(Tag<W>(), hn::TestBit(count, splat<B>(1)));
  const auto half_turn = as<W>(hn::ShiftLeft<8 * sizeof(W) - 1>(hn::ShiftRight<1>(count)));
  cosine = hn::Xor(hn::IfThenElse(odd, hn::Neg(s), c), half_turn);
  sine = hn::Xor(hn::IfThenElse(odd, c, s), half_turn);
}

}  // namespace conform::backends::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
