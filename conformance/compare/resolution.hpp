// Whether values have all the random bits that their type, or their range, has room for.
#pragma once

#include "conform/oracle/operation.hpp"
#include "conformance/compare/statistics.hpp"

namespace conform {

// A narrower range has few enough values that each is counted.
inline constexpr int kBitsOfResolvedRange = 9;

// With the default parameters, no value has a chance above 2 to the minus this.
int bits_in_a_value(Feature sampler);
// The first p - 1 bits after the point of each unit uniform, as an integer.
std::vector<u64> fractions_of(const Array& units);

// LAW-11, of a float or of randint. Empty where it says nothing of the call.
std::vector<Count> resolution_counts(const Call& call, const Array& draw);
// Of `bits`: whether each bit is fair, which a census of the values is too coarse to see.
std::vector<Count> bit_counts(const Array& draw);

}  // namespace conform
