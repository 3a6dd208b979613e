#include "conformance/compare/resolution.hpp"

#include <fmt/format.h>

#include <cmath>

#include "conformance/compare/dependence.hpp"

namespace conform {
namespace {

// `chance` is that of two values being equal. A sound method may have `allowed` times as much.
Count recurrences(std::span<const u64> values, double chance, double allowed) {
  const double last = static_cast<double>(values.size()) * chance;
  return {"a value that had come before",
          count_recurrences(values),
          values.size(),
          1 + std::expm1(-last) / last,
          0,
          allowed * last};
}

// Each of the low `bits` bits is 1 in half of the words, to within `slack`.
void append_bit_counts(const std::vector<u64>& words, int bits, double slack, const char* of,
                       std::vector<Count>& counts) {
  const std::vector<u64> ones = ones_in_each_bit(words, bits);
  for (int bit = 0; bit < bits; ++bit)
    counts.push_back({fmt::format("a 1 in bit {}{}", bit, of), ones[bit], words.size(), 0.5,
                      0.5 - slack, 0.5 + slack});
}

// An integer that went through a float, or was put together from too few bits, has gaps.
void append_integer_resolution(const Call& call, const Array& draw, std::vector<Count>& counts) {
  constexpr double kSlack = 0x1p-8;
  const Int range = call.int_high - call.int_low;
  std::vector<u64> distances = draw.elements();
  for (u64& distance : distances) distance -= static_cast<u64>(call.int_low);
  const int bits = std::bit_width(static_cast<u64>(range - 1));
  const std::vector<u64> ones = ones_in_each_bit(distances, bits);
  for (int bit = 0; bit < bits; ++bit) {
    const Int half = pow2(bit);
    const Int with_one = range / (2 * half) * half + std::max<Int>(range % (2 * half) - half, 0);
    const double chance = static_cast<double>(with_one) / static_cast<double>(range);
    counts.push_back({fmt::format("a 1 in bit {} of the distance from low", bit), ones[bit],
                      draw.size(), chance, chance - kSlack, chance + kSlack});
  }
  counts.push_back(recurrences(distances, 1 / static_cast<double>(range), 2));
}

void append_float_resolution(const Call& call, const Array& draw, std::vector<Count>& counts) {
  const int bits = precision(call.dtype);
  if (call.op == Op::uniform && has_default_parameters(call)) {
    append_bit_counts(fractions_of(draw), bits - 1, 0.25,
                      " of the fraction, counted from its low end,", counts);
  }
  if (width(call.dtype) > 16) {
    const std::vector<u64> values = draw.elements();
    const auto coarse =
        std::ranges::count_if(values, [](u64 value) { return low_bits(value, 10) == 0; });
    counts.push_back({"a value whose last 10 bits are 0", static_cast<u64>(coarse), draw.size(),
                      0x1p-10, 0, 0.125});
    counts.push_back(recurrences(values, exp2i(-bits), 16));
  }
}

}  // namespace

int bits_in_a_value(Feature sampler) {
  const Distribution law = operation(sampler.op).distribution(sampler_call(sampler, {}, {1}));
  if (law.kind == Distribution::Kind::bit_patterns) return width(sampler.dtype);
  if (law.kind == Distribution::Kind::continuous) return std::min(precision(sampler.dtype) - 2, 22);
  return sampler.op == Op::randint ? 6 : 1;
}

std::vector<u64> fractions_of(const Array& units) {
  const double steps = exp2i(precision(units.dtype) - 1);
  std::vector<u64> fractions(units.size());
  for (u64 i = 0; i < units.size(); ++i) {
    const double unit = std::fmin(std::fmax(float_value(units.dtype, units[i]), 0), 1);
    fractions[i] = static_cast<u64>(unit * steps);
  }
  return fractions;
}

std::vector<Count> resolution_counts(const Call& call, const Array& draw) {
  std::vector<Count> counts;
  if (call.op == Op::randint && call.int_high - call.int_low > pow2(kBitsOfResolvedRange - 1))
    append_integer_resolution(call, draw, counts);
  if (operation(call.op).distribution(call).kind == Distribution::Kind::continuous)
    append_float_resolution(call, draw, counts);
  return counts;
}

std::vector<Count> bit_counts(const Array& draw) {
  std::vector<Count> counts;
  append_bit_counts(draw.elements(), width(draw.dtype), 0, "", counts);
  return counts;
}

}  // namespace conform
