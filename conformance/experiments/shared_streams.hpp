// What the streams of two keys have in common, where there is no oracle.
#pragma once

#include "conformance/experiments/lab.hpp"

namespace conform {

// Each implies those after it.
enum class Depth { key, stream, stretch };

// Equal draws of this length are of one stream.
inline constexpr u64 kTellingLength = 1031;

// Empty if one of the two cannot be had.
std::optional<bool> have_equal_draws(Lab& lab, const Call& one, const Call& other);

// Where a stretch that two draws of one sampler share begins, in each.
std::optional<std::pair<u64, u64>> shared_stretch(const Array& one, const Array& other,
                                                  Feature sampler);
std::optional<std::pair<u64, u64>> shared_stretch(Lab& lab, const Call& one, const Call& other);

}  // namespace conform
