// What the profile torch-philox4x32 refuses. Each check throws a Failure with CONFORM_INVALID.
#pragma once

#include <conform/plugin.h>

#include <cstdint>

namespace conform::gpu {

// Gives the seed.
uint64_t checked_seed(const conform_request& request);

// Gives the value modulo 2^64.
uint64_t checked_fold_value(conform_int128 value);

void check_child_count(int64_t num);
void check_key(const conform_array& key);

// `key` has passed check_key.
void check_batching(const conform_array& key, const conform_array& out);

// Both modulo 2^64.
struct IntegerRange {
  uint64_t low, count;
  bool is_whole_type;
};

IntegerRange checked_range(const conform_request& request, int bits, bool is_signed);

}  // namespace conform::gpu
