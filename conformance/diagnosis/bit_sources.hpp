// Finds the raw bits that a sampler's wrong values were made from, where the bits are right.
#pragma once

#include "conformance/diagnosis/identity.hpp"

namespace conform {

// `wrong` is as for `identify`.
std::optional<Identity> find_bit_source(const Answered& answered,
                                        std::span<const WrongElement> wrong);

}  // namespace conform
