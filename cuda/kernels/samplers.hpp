// From one block to its elements. A sampler names its `Element`, an unsigned integer of the
// output's width, and maps a block to four words: four elements in the low bits of one word each,
// or two 64-bit elements in the order of memory.
#pragma once

#include <type_traits>

#include "kernels/box_muller.hpp"
#include "kernels/divisor.hpp"
#include "kernels/philox.hpp"

namespace conform::gpu {

// The raw value that one element is made from.
template <class Element>
using Raw = std::conditional_t<sizeof(Element) == 8, uint64_t, uint32_t>;

CONFORM_PORTABLE Words in_memory_order(uint64_t first, uint64_t second) {
  return {low_half(first), high_half(first), low_half(second), high_half(second)};
}

// A 64-bit raw value has its first word high, unlike a derived key.
template <class Sampler>
CONFORM_PORTABLE Words map_raw_values(const Sampler& sampler, Words block) {
  if constexpr (sizeof(typename Sampler::Element) == 8) {
    return in_memory_order(sampler.element(join(block.w0, block.w1)),
                           sampler.element(join(block.w2, block.w3)));
  } else {
    return {sampler.element(block.w0), sampler.element(block.w1), sampler.element(block.w2),
            sampler.element(block.w3)};
  }
}

template <class Unsigned>
struct Bits {
  using Element = Unsigned;

  CONFORM_PORTABLE Element element(Raw<Element> raw) const { return static_cast<Element>(raw); }
  CONFORM_PORTABLE Words operator()(Words block) const { return map_raw_values(*this, block); }
};

// Serves signed types too: in two's complement the sum has the same bits.
template <class Unsigned>
struct Randint {
  using Element = Unsigned;

  Raw<Element> low;
  Divisor<Raw<Element>> range;

  CONFORM_PORTABLE Element element(Raw<Element> raw) const {
    return static_cast<Element>(low + range.divide(raw).remainder);
  }
  CONFORM_PORTABLE Words operator()(Words block) const { return map_raw_values(*this, block); }
};

// The fused one of the profile's two forms.
template <class Format>
struct Uniform {
  using Element = typename Format::Element;
  using Working = typename Format::Working;

  Working low, span;  // both already rounded to the format

  CONFORM_PORTABLE Element element(Raw<Element> raw) const {
    constexpr Raw<Element> steps = Raw<Element>{1} << Format::precision;
    constexpr Working step = Working{1} / steps;
    const Working unit = product(static_cast<Working>(raw & (steps - 1)), step);
    return Format::encode(fused(unit, span, low));
  }
  CONFORM_PORTABLE Words operator()(Words block) const { return map_raw_values(*this, block); }
};

template <class Format, class Math>
struct Normal {
  using Element = typename Format::Element;
  using Working = typename Format::Working;

  Working mean, deviation;

  CONFORM_PORTABLE Element scaled(Working z) const {
    return Format::encode(fused(z, deviation, mean));
  }

  CONFORM_PORTABLE Words operator()(Words block) const {
    if constexpr (sizeof(Element) == 8) {
      const auto z =
          box_muller<Math>(positive_unit(block.w0, block.w1), positive_unit(block.w2, block.w3));
      return in_memory_order(scaled(z.x), scaled(z.y));
    } else {
      const auto first = box_muller<Math>(positive_unit(block.w0), positive_unit(block.w1));
      const auto second = box_muller<Math>(positive_unit(block.w2), positive_unit(block.w3));
      return {scaled(first.x), scaled(first.y), scaled(second.x), scaled(second.y)};
    }
  }
};

}  // namespace conform::gpu
