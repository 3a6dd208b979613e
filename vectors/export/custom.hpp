// Vectors from a user's own seeds and shapes.
#pragma once

#include "vectors/golden/golden.hpp"

namespace conform {

// Begins the name of each such topic, so that none takes the place of a golden one.
inline constexpr std::string_view kCustomPrefix = "custom-";

// Each once, in the order of their numbers.
std::vector<std::string> operation_names(const std::set<Feature>& features);

// A topic for each of `operations`. With no seeds it takes 42, and with no shapes (9).
// Throws InputError, before any long work, if the cases would be too many or too large.
std::vector<Topic> custom_topics(const Profile& profile, const std::vector<std::string>& operations,
                                 std::set<Int> seeds, std::set<Shape> shapes);

}  // namespace conform
