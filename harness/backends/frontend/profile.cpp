#include "frontend/profile.hpp"

#include <string>

#include "frontend/refusal.hpp"

namespace conform::backends {

Profile profile_named(std::string_view name) {
  if (name == "torch-philox4x32") return Profile::kTorchPhilox;
  if (name == "jax-threefry2x32") return Profile::kJaxThreefry;
  if (name == "jax-philox4x32") return Profile::kJaxPhilox;
  if (name == "jax-threefry2x32-legacy") return Profile::kJaxLegacy;
  throw Refusal(CONFORM_UNSUPPORTED, "this backend does not serve the profile '" +
                                         std::string(name) +
                                         "'; choose another from `conform list profiles`");
}

std::vector<conform_support> operations_of(Profile profile) {
  constexpr uint32_t kUnsigned = CONFORM_DTYPE_BIT(CONFORM_U8) | CONFORM_DTYPE_BIT(CONFORM_U16) |
                                 CONFORM_DTYPE_BIT(CONFORM_U32) | CONFORM_DTYPE_BIT(CONFORM_U64);
  const bool torch = profile == Profile::kTorchPhilox;
  std::vector<conform_support> ops = {
      {CONFORM_OP_KEY, 0},
      {CONFORM_OP_SPLIT, 0},
      {CONFORM_OP_FOLD_IN, 0},
      {CONFORM_OP_BITS, torch ? CONFORM_ALL_INTEGERS : kUnsigned},
      {CONFORM_OP_UNIFORM, CONFORM_ALL_FLOATS},
      {CONFORM_OP_NORMAL, CONFORM_ALL_FLOATS},
      {CONFORM_OP_RANDINT, CONFORM_ALL_INTEGERS},
  };
  if (!torch) ops.push_back({CONFORM_OP_BERNOULLI, CONFORM_ALL_FLOATS});
  return ops;
}

}  // namespace conform::backends
