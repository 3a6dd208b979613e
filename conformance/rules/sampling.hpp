// What the statistical rules share: draws from whichever sampler a backend has, and claims on them.
#pragma once

#include "conformance/compare/draw_laws.hpp"
#include "conformance/compare/resolution.hpp"
#include "conformance/rules/subject.hpp"

namespace conform::rules {

inline constexpr Extent kStatisticalDraw{65'537};
// Long enough to be divided among threads.
inline constexpr Extent kLongDraw{263'173};
// About as many elements as kStatisticalDraw, and no axis is a multiple of a block.
inline const Shape kCuboid{7, 73, 131};
// One request of a count that takes many.
inline constexpr u64 kChunkOfCount = u64{1} << 21;

// The sampler that shows most of a generator's stream, of those that the backend lists.
Feature source_of(Probe& probe);
// With the default parameters, from a single key.
Array draw_from(Probe& probe, Feature sampler, const Array& key, u64 length);
// The features whose elements are independent of each other.
std::vector<Subject> elementwise_subjects(const Profile& profile);

// The output, or nothing where the backend may refuse the call, and does.
std::optional<Array> draw_if_accepted(Probe& probe, const Call& call);
// The defaults and then, if the sampler has parameters, a setting in which all of them take effect.
std::vector<Call> two_settings(Feature sampler);
// The hard settings that have a meaning, but for the defaults.
std::vector<Named<Call>> other_settings(Feature sampler);
bool has_usual_dtype(Feature sampler);

// The backend declines seeds/no-overlap: its seed may be a position in one stream.
bool seeds_may_overlap(const Probe& probe);

// Both hold `draw` to the distribution of one element of `call`. The second includes the first,
// and leaves it to the caller to count the values as compared.
void require_in_range(Probe& probe, const Call& call, const Array& draw);
void require_distributed(Probe& probe, const Call& call, const Array& draw,
                         const std::string& where = "");

// From 0 to 255, in the order of the values, and about evenly spread.
std::vector<u8> ranks_of(Probe& probe, Feature sampler, const Array& values);
// Is told of two draws that share a stretch, the earlier first.
using OnOverlap = std::function<void(size_t one, size_t other, const std::string& complaint)>;
// No stretch of values comes twice. `label` names a draw by its number.
void require_no_repeat(Probe& probe, Feature sampler, const std::vector<Array>& draws,
                       const std::function<std::string(size_t)>& label,
                       const OnOverlap& on_overlap = {});
// Draws about this many values, and holds them to the range and the tails of their distribution.
void count_extremes(Probe& probe, const Call& parameters, u64 values);

}  // namespace conform::rules
