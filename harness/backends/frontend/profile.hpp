#pragma once

#include <string_view>
#include <vector>

#include "conform/plugin.h"

namespace conform::backends {

enum class Profile { kTorchPhilox, kJaxThreefry, kJaxPhilox, kJaxLegacy };

// Throws a Refusal for an unknown name.
Profile profile_named(std::string_view name);

// Every operation and dtype that the profile defines.
std::vector<conform_support> operations_of(Profile profile);

constexpr conform_dtype key_dtype_of(Profile profile) {
  return profile == Profile::kTorchPhilox ? CONFORM_U64 : CONFORM_U32;
}

}  // namespace conform::backends
