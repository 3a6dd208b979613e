// Batches of keys: how they lie in an output, and outputs that they fit and that they do not.
#pragma once

#include <string>
#include <vector>

#include "conform/oracle/profile.hpp"

namespace conform {

struct BatchLayout {
  Shape batch;
  Shape output;

  // "3x1-to-3x5"
  [[nodiscard]] std::string name() const;
};

std::vector<BatchLayout> valid_layouts(Batching batching);
std::vector<BatchLayout> invalid_layouts(Batching batching);

// The axes of a request's work: a draw's shape, or else the keys' batch and then split's children.
Shape axes_of(const Call& call);
// The number of leading axes along which keys can differ.
size_t keyed_axes_of(Batching batching, const Shape& batch);  // in a draw
size_t keyed_axes_of(const Profile& profile, const Call& call);
// The elements or children that each key gives.
u64 stream_length_of(const Profile& profile, const Call& call);
// Whether some key fills more than one slice of the output.
bool has_shared_keys(const Profile& profile, const Call& call);
// Where split puts the axis of the children, for these keys.
size_t child_axis(const Profile& profile, const Array& keys);

}  // namespace conform
