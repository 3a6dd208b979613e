// The backend's end of the protocol.
#pragma once

#include <cstdio>
#include <memory>

#include "conformance/backend/backend.hpp"

namespace conform {

// The backend does not serve this profile.
struct UnsupportedProfile : BackendUnavailable {
  using BackendUnavailable::BackendUnavailable;
};

// May throw UnsupportedProfile, BackendUnavailable or BadPlugin, which hello then reports.
using Opener = std::function<std::unique_ptr<Backend>(const std::string& profile)>;

// Set in the environment of a `conform serve` whose stdout the supervisor itself reads, one whole
// reply before the next request. A reply's memory can then be lent to the pipe, with no copy, and
// arrays travel as Wire::attached.
inline constexpr const char* kLockstepVariable = "CONFORM_SERVE_IN_LOCKSTEP";

// Answers requests until the input ends. A bad request gets an error reply, and no more. If the
// backend could not be opened, that is thrown again at the end.
// Hello gives `impl` and `build` as the description's.
void serve(std::FILE* in, std::FILE* out, const Opener& open, const std::string& impl = "",
           const std::string& build = "");

}  // namespace conform
