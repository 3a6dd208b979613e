// What most rules range over: an operation that takes a key, in one dtype.
#pragma once

#include "conformance/cases/rule.hpp"
#include "vectors/inputs/edges.hpp"
#include "vectors/inputs/invalid_calls.hpp"
#include "vectors/inputs/layouts.hpp"
#include "vectors/inputs/parameters.hpp"

namespace conform::rules {

inline constexpr Feature kUniform32{Op::uniform, DType::f32};
inline constexpr Feature kNormal32{Op::normal, DType::f32};
inline constexpr Feature kKey{Op::key};
inline constexpr Feature kSplit{Op::split};
inline constexpr Feature kFoldIn{Op::fold_in};

// With no `rows`, a single key.
struct Extent {
  u64 length = 0;
  std::optional<u64> rows;

  // "9" or "3x67"
  [[nodiscard]] std::string name() const;
};

// Rules use these sizes where any would do, so that a backend that compiles each shape sees few.
inline constexpr Extent kShort{9};
inline constexpr Extent kBulk{1031};
inline constexpr Extent kRows{67, 3};

// A tile need not be a power of two. Most of the likely ones divide one of these, and leave no
// tail.
inline constexpr Extent kWholeTiles{u64{1024} * 3 * 5 * 7};
inline constexpr Extent kWholeDecimalTiles{u64{1000} * 8 * 9};

struct Subject {
  Feature feature;
  // Defaults, whose arithmetic is exact: a law may compare two calls' bits.
  Call plain;
  // Parameters that all take effect, where the profile has such.
  Call general;
  // Among the features that get the costliest cases: both block layouts, and each transform.
  bool main = false;

  [[nodiscard]] bool has_general() const { return general != plain; }
};

std::vector<Subject> subjects(const Profile& profile);
std::vector<Subject> sampler_subjects(const Profile& profile);

// The batch shape that gives each of `rows` keys one row of a matrix.
Shape row_batch(const Profile& profile, u64 rows);

// `call` on these keys: `length` elements or children for each.
Call sized(const Profile& profile, Call call, const Array& keys, Extent extent);
// The same on random keys, and with a random fold value.
Call sized(Probe& probe, Call call, Extent extent);

// Calls that differ from `base` in one field each, by that field's name.
std::vector<Named<Call>> near_twins(const Profile& profile, const Call& base);

// A single key's f32 uniforms, as the backend draws them.
Array unit_draw(Probe& probe, const Array& key, const Shape& shape);
std::vector<double> numbers(const Array& floats);

}  // namespace conform::rules
