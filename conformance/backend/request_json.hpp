// A request as JSON, without its id. The protocol sends it, and known failures store it.
#pragma once

#include "conformance/backend/request.hpp"
#include "vectors/encoding/call_json.hpp"

namespace conform {

Json request_json(const Request& request);
Json request_json(const ProgramRequest& request);
// All but `op` and `key`.
Json members_after_key(const Request& request);
// All but `op`, `program` and `arguments`.
Json members_after_arguments(const ProgramRequest& request);

// Each throws InputError.
Request read_request(const Field& field, const Profile& profile);
ProgramRequest read_program_request(const Field& field, const Profile& profile);

}  // namespace conform
