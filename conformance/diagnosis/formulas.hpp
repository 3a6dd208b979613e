// Finds another way to scale a sampler's values that gives the wrong ones, where they are close.
#pragma once

#include "conformance/diagnosis/wrong_elements.hpp"

namespace conform {

// How it departs from the contract, as in "the span is taken before the bounds are rounded".
// `wrong` is in the order of the positions.
std::optional<std::string> find_formula(const Answered& answered,
                                        std::span<const WrongElement> wrong);

}  // namespace conform
