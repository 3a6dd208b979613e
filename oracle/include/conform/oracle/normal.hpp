// The exact standard normal, its accuracy bound, and the outputs that the two allow.
#pragma once

#include "conform/oracle/profile.hpp"

namespace conform {

enum class NormalClass { strict, fast };

struct Tolerance {
  NormalClass normal = NormalClass::strict;
  // Computes with MPFR, which gives the same ends on every machine. Otherwise the C library does
  // the work, and the bound grows by at most 2^-9 of itself to cover that library's own error.
  bool exact = false;
  // Scales the bound: for backends that sit just inside or outside it on purpose.
  double share = 1;
};

// z*, and how far from it a backend's z may be.
struct NormalReference {
  long double z = 0;
  long double bound = 0;
};

void normal_references(NormalMethod method, DType dtype, NormalClass normal,
                       std::span<const NormalInput> inputs, std::span<NormalReference> out);

// The bits of the least and the greatest accepted output (NRM-4, JAX-9).
void normal_intervals(NormalMethod method, const Call& call, Tolerance tolerance,
                      std::span<const NormalInput> inputs, std::span<u64> low, std::span<u64> high);

// The bits of one accepted output: the `out` formula at z* rounded to the working type.
void normal_outputs(NormalMethod method, const Call& call, Fusing fusing,
                    std::span<const NormalInput> inputs, std::span<u64> out);

}  // namespace conform
