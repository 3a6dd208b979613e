#include "vectors/encoding/call_json.hpp"

#include <fmt/format.h>
#include <cmath>

#include "vectors/encoding/json.hpp"

namespace conform {
namespace {

using ParameterType = Parameter::Type;

double read_float(const Field& request, const std::string& key, double fallback) {
  const auto number = request.find(key);
  const auto bits = request.find(key + "_bits");
  if (!bits) return number ? number->number() : fallback;
  const double value = float_value(DType::f64, bits->bits(DType::f64));
  if (!std::isfinite(value)) bits->refuse("expected a finite number");
  // A last-place difference is a parser's doing; more means that someone edited one of the two.
  if (number && std::abs(number->number() - value) > std::abs(value) * 0x1p-48 + 0x1p-1022) {
    bits->refuse(
        fmt::format("these are the bits of {}, but \"{}\" is {}", value, key, number->dump()));
  }
  return value;
}

void write_parameter(Json& request, const Parameter& parameter, const Parameter::Value& value) {
  Json& member = request[parameter.name];
  switch (parameter.type) {
    case ParameterType::real:
      member = std::get<double>(value);
      request[parameter.name + "_bits"] =
          hex(DType::f64, float_bits(DType::f64, std::get<double>(value)));
      break;
    case ParameterType::integer:
      member = decimal(std::get<Int>(value));
      break;
    case ParameterType::count:
      member = static_cast<std::int64_t>(std::get<Int>(value));
      break;
    case ParameterType::reals:
      member = std::get<std::vector<double>>(value);
  }
}

Parameter::Value read_parameter(const Field& request, const Parameter& parameter) {
  if (parameter.type == ParameterType::real)
    return read_float(request, parameter.name, std::get<double>(parameter.fallback));
  const Field member = request[parameter.name];
  if (parameter.type == ParameterType::integer) return member.integer();
  if (parameter.type == ParameterType::count) return member.integer(INT64_MIN, pow2(40));
  std::vector<double> numbers;
  for (const Field& item : member.items()) numbers.push_back(item.number());
  return numbers;
}

}  // namespace

Json key_json(const Array& key) {
  Json json;
  json["dtype"] = name(key.dtype);
  json["shape"] = key.shape;
  json["data"] = hex_list(key);
  return json;
}

Array read_key(const Field& field, DType default_dtype) {
  const auto dtype = field.find("dtype");
  return field["data"].array(dtype ? dtype->dtype() : default_dtype,
                             field["shape"].shape(kMaxRank));
}

void write_parameters(Json& request, const Call& call) {
  if (draws(call.op)) {
    request["shape"] = call.shape;
    request["dtype"] = name(call.dtype);
  }
  for (const Parameter& parameter : operation(call.op).parameters)
    write_parameter(request, parameter, parameter.get(call));
  if (call.algorithm) request["algorithm"] = *call.algorithm;
}

void read_parameters(const Field& request, Call& call) {
  if (draws(call.op)) {
    call.shape = request["shape"].shape();
    call.dtype = request["dtype"].dtype();
  }
  for (const Parameter& parameter : operation(call.op).parameters)
    parameter.set(call, read_parameter(request, parameter));
  if (const auto algorithm = request.find("algorithm"); algorithm && call.op == Op::key)
    call.algorithm = algorithm->text();
}

Json call_json(const Call& call) {
  // Members go in before the key, because adding one copies those that are already there.
  Json request;
  request["op"] = name(call.op);
  write_parameters(request, call);
  if (takes_key(call.op)) request["key"] = key_json(call.key);
  return request;
}

Op read_op(const Field& field) {
  const auto op = parse_op(field.text());
  if (!op) field.refuse(fmt::format("unknown operation \"{}\"", excerpt(field.text())));
  return *op;
}

Call read_call(const Field& request, DType key_dtype) {
  Call call{.op = read_op(request["op"])};
  if (takes_key(call.op)) call.key = read_key(request["key"], key_dtype);
  read_parameters(request, call);
  return call;
}

std::string arguments_text(const Call& call) {
  constexpr size_t kLongest = 60;
  Json written;
  write_parameters(written, call);
  std::string text;
  for (const Parameter& parameter : operation(call.op).parameters) {
    const Json& value = written[parameter.name];
    text += (text.empty() ? "" : " ") + parameter.name + "=" +
            excerpt(value.is_string() ? value.get<std::string>() : json_line(value), kLongest);
  }
  return text;
}

std::string parameters_text(const Call& call) {
  const std::string arguments = arguments_text(call);
  return name(call.feature()) + (arguments.empty() ? "" : " ") + arguments;
}

std::string call_text(const Call& call) {
  constexpr u64 kShownWords = 12;
  Json request;
  request["op"] = name(call.op);
  if (takes_key(call.op)) {
    auto words = hex_list(call.key.slice({0, std::min(call.key.size(), kShownWords)}));
    if (call.key.size() > kShownWords) words.emplace_back("...");
    request["key"] = {{"shape", call.key.shape}, {"data", words}};
  }
  write_parameters(request, call);
  for (const Parameter& parameter : operation(call.op).parameters)
    request.erase(parameter.name + "_bits");
  return json_line(request);
}

}  // namespace conform
