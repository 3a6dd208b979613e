// A backend's description as JSON: the body of its hello, which reports repeat.
#pragma once

#include "conformance/backend.hpp"
#include "vectors/wire.hpp"

namespace conform {

Json description_json(const Description& description, std::string_view profile);
// Operations, dtypes and traits that this release does not know are passed over.
Description read_description(const Field& hello, std::string_view profile);

}  // namespace conform
