// At which sizes of one axis a failure comes. A limit is claimed only if sizes on both sides of it
// agree, since a fault in a tail or a chunk has a smallest size too.
#pragma once

#include "conformance/experiments/specimen.hpp"

namespace conform {

// The size of an axis, and the words for it.
struct Measured {
  size_t axis = 0;
  Factor factor = Factor::size;
  std::string unit;  // "elements or more"
  std::string noun;  // "a length"
  // The same size, in any request.
  std::function<u64(const Request&)> of;
};

// Becomes the request with that size, if it fails.
bool fails_at_size(Specimen& specimen, size_t axis, u64 size);
// To a size at which the next smaller passes.
void shrink_axis(Specimen& specimen, size_t axis);
// For an axis that has been shrunk. It may find a smaller size still.
void note_sizes(Specimen& specimen, const Measured& measured);

}  // namespace conform
