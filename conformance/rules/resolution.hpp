// Whether values have all the random bits that their type, or their range, has room for.
#pragma once

#include "conformance/rules/sampling.hpp"

namespace conform::rules {

// Each of the low `bits` bits is 1 in half of the words, to within `slack`.
void append_bit_counts(const std::vector<u64>& words, int bits, double slack, const char* of,
                       std::vector<Count>& counts);

// For randint.
void append_integer_resolution(const Call& call, const Array& draw, std::vector<Count>& counts);
void require_integer_resolution(Probe& probe, const Call& call, const Array& draw);

void require_float_resolution(Probe& probe, const Call& call, const Array& draw);

}  // namespace conform::rules
