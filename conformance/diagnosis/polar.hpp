// A pair of Box-Muller normals is a radius and an angle, which different code works out.
#pragma once

#include "conformance/diagnosis/wrong_elements.hpp"

namespace conform {

// Says which of the two is wrong, if it is the same one for each of these elements.
std::optional<std::string> blame_radius_or_angle(const Answered& answered,
                                                 std::span<const WrongElement> wrong);

}  // namespace conform
