#include "conformance/rules/resolution.hpp"

#include <fmt/format.h>

#include <cmath>

#include "conformance/compare/dependence.hpp"

namespace conform::rules {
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

}  // namespace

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

void require_integer_resolution(Probe& probe, const Call& call, const Array& draw) {
  probe.result().compared += draw.size();
  std::vector<Count> counts;
  append_integer_resolution(call, draw, counts);
  probe.require_plausible(counts);
}

void require_float_resolution(Probe& probe, const Call& call, const Array& draw) {
  // A stream that starts again has its values twice too, and that cannot be declined.
  if (has_default_parameters(call))
    require_no_repeat(probe, call.feature(), {draw}, [](size_t) { return "a draw"; });
  else
    probe.result().compared += draw.size();
  const int bits = precision(call.dtype);
  std::vector<Count> counts;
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
  probe.require_plausible(counts);
}

}  // namespace conform::rules
