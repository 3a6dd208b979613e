// Calls in the JSON of docs/protocol.md, which vectors and programs use as well.
#pragma once

#include "conform/oracle/operation.hpp"
#include "vectors/encoding/field.hpp"

namespace conform {

using Json = nlohmann::ordered_json;

Json key_json(const Array& key);
Array read_key(const Field& field, DType default_dtype);

// What follows `op` and `key` in a request. A float parameter that is left out has its default.
void write_parameters(Json& request, const Call& call);
void read_parameters(const Field& request, Call& call);

Json call_json(const Call& call);
Call read_call(const Field& request, DType key_dtype);
Op read_op(const Field& field);

// The request on one line, for people: a long key is cut short.
std::string call_text(const Call& call);
// "uniform-f32 low=0.0 high=1.0"
std::string parameters_text(const Call& call);
// The same without the operation: "low=0.0 high=1.0".
std::string arguments_text(const Call& call);

}  // namespace conform
