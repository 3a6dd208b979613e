#include "planning/refusals.hpp"

#include <bit>
#include <string>
#include <string_view>

#include "planning/failure.hpp"

namespace conform::gpu {
namespace {

using Wide = __int128_t;

constexpr Wide power_of_two(int exponent) { return Wide{1} << exponent; }

Wide widen(conform_int128 x) { return Wide{x.high} * power_of_two(64) + x.low; }

[[noreturn]] void refuse(const std::string& cause) { throw Failure(CONFORM_INVALID, cause); }

std::string shape_text(const conform_array& array) {
  std::string text = "(";
  for (int axis = 0; axis < array.rank; ++axis) {
    text.append(axis == 0 ? "" : ", ").append(std::to_string(array.shape[axis]));
  }
  return text + ")";
}

}  // namespace

uint64_t checked_seed(const conform_request& request) {
  if (request.algorithm != nullptr && std::string_view(request.algorithm) != "philox4x32-10") {
    refuse("the algorithm '" + std::string(request.algorithm) + "' is unknown; use philox4x32-10");
  }
  if (request.seed.high != 0) refuse("the seed must be in [0, 2^64)");
  return request.seed.low;
}

uint64_t checked_fold_value(conform_int128 value) {
  if (widen(value) < -power_of_two(63) || widen(value) >= power_of_two(64)) {
    refuse("fold_in's value must be in [-2^63, 2^64)");
  }
  return value.low;
}

void check_child_count(int64_t num) {
  if (num <= 0) refuse("split's num must be at least 1, not " + std::to_string(num));
}

void check_key(const conform_array& key) {
  if (key.dtype != CONFORM_U64) refuse("a key's words must be u64");
  if (key.rank == 0 || key.shape[key.rank - 1] != 2) {
    refuse("a key's last dimension must be 2, but its shape is " + shape_text(key));
  }
}

void check_batching(const conform_array& key, const conform_array& out) {
  if (key.rank == 1) return;
  bool fits = key.rank - 1 == out.rank;
  for (int axis = 0; fits && axis < out.rank; ++axis) {
    fits = key.shape[axis] == 1 || key.shape[axis] == out.shape[axis];
  }
  if (!fits) {
    refuse("keys of shape " + shape_text(key) + " do not fit an output of shape " +
           shape_text(out) +
           "; give the batch the output's rank, each dimension 1 or the output's");
  }
}

IntegerRange checked_range(const conform_request& request, int bits, bool is_signed) {
  const Wide low = widen(request.int_low);
  const Wide high = widen(request.int_high);
  const Wide minimum = is_signed ? -power_of_two(bits - 1) : 0;
  if (high <= low) refuse("randint's high must be above its low");
  if (low < minimum) refuse("randint's low must not be below the dtype's minimum");
  if (high > minimum + power_of_two(bits)) {
    refuse("randint's high must not be above the dtype's maximum + 1");
  }
  const auto count = static_cast<uint64_t>(high - low);
  if (bits == 32 && count >= power_of_two(28) && !std::has_single_bit(count)) {
    refuse("a 32-bit randint range of 2^28 or more must be a power of two; use a 64-bit dtype");
  }
  return {static_cast<uint64_t>(low), count, high - low == power_of_two(bits)};
}

}  // namespace conform::gpu
