#include "conformance/diagnosis/other_profile.hpp"

#include "conform/oracle/oracle.hpp"

namespace conform {
namespace {

// How many of two calls that tell all profiles apart are answered as `profile` would.
int calls_answered_as(Backend& backend, const Profile& profile) {
  const Array key = evaluate(profile, key_call(42));
  int right = 0;
  for (const Call& call : {split_call(key, 3), sampler_call({Op::uniform, DType::f32}, key, {9})}) {
    try {
      if (backend.call({call}).data.bytes == evaluate(profile, call).bytes) ++right;
    } catch (const std::runtime_error&) {
      // However the backend fails at these calls, it has not answered them.
      break;
    }
  }
  return right;
}

}  // namespace

const Profile* other_profile(Backend& backend, const Profile& asked) {
  if (!asked.has_oracle() || calls_answered_as(backend, asked) > 0) return nullptr;
  for (const Profile& other : oracle_profiles()) {
    if (other.name != asked.name && calls_answered_as(backend, other) == 2) return &other;
  }
  return nullptr;
}

}  // namespace conform
