#include "conformance/backend/request_json.hpp"

#include "conform/oracle/oracle.hpp"
#include "vectors/encoding/json.hpp"
#include "vectors/programs/program_file.hpp"

namespace conform {
namespace {

constexpr size_t kUsualMembers = 8;

Json view_json(const View& view) {
  Json json{{"size", view.size}, {"offset", view.offset}, {"strides", view.strides}};
  if (view.is_far) json["far"] = true;
  return json;
}

std::optional<View> read_view(const Field& request, const char* member, const Shape& shape) {
  const auto field = request.find(member);
  if (!field) return std::nullopt;
  const bool is_far = field->flag_or("far", false);
  const auto bounded = [=](const Field& number) {
    return static_cast<u64>(number.integer(0, pow2(is_far ? 40 : 32)));
  };
  View view{bounded((*field)["size"]), bounded((*field)["offset"]), {}, is_far};
  for (const Field& stride : (*field)["strides"].items()) view.strides.push_back(bounded(stride));
  if (!view.fits(shape)) field->refuse("the view does not fit its shape and its buffer");
  return view;
}

std::vector<Range> read_windows(const Field& list, u64 elements) {
  std::vector<Range> windows;
  for (const Field& item : list.items()) {
    const auto pair = item.items();
    if (pair.size() != 2) item.refuse("expected [FIRST, COUNT]");
    const Int first = pair[0].integer(0, elements);
    windows.push_back(
        {static_cast<u64>(first), static_cast<u64>(pair[1].integer(0, elements - first))});
  }
  return windows;
}

}  // namespace

Json members_after_key(const Request& request) {
  const Call& call = request.call;
  Json rest = Json::object();
  // Growing an object copies its members.
  rest.get_ref<Json::object_t&>().reserve(kUsualMembers);
  write_parameters(rest, call);
  if (request.variant) rest["variant"] = *request.variant;
  if (request.key_view) rest["key_view"] = view_json(*request.key_view);
  if (request.out_view) rest["out_view"] = view_json(*request.out_view);
  for (const Range& window : request.windows)
    rest["windows"].push_back({window.first, window.count});
  if (request.replay) {
    rest["replay"]["key"] = hex_list(request.replay->key);
    if (call.op == Op::fold_in) rest["replay"]["value"] = decimal(request.replay->value);
  }
  if (request.digest) rest["digest"] = true;
  return rest;
}

Json request_json(const Request& request) {
  Json json{{"op", name(request.call.op)}};
  if (takes_key(request.call.op)) json["key"] = key_json(request.call.key);
  json.update(members_after_key(request));
  return json;
}

Json members_after_arguments(const ProgramRequest& request) {
  Json rest = Json::object();
  if (request.variant) rest["variant"] = *request.variant;
  if (request.gradient)
    rest["gradient"] = {{"of", request.gradient->step},
                        {"weights", hex_list(request.gradient->weights)}};
  return rest;
}

Json request_json(const ProgramRequest& request) {
  Json json{{"op", "program"},
            {"program", program_json(request.program)},
            {"arguments", arguments_json(request.arguments)}};
  json.update(members_after_arguments(request));
  return json;
}

Request read_request(const Field& field, const Profile& profile) {
  Request request{read_call(field, profile.key_dtype)};
  const Call& call = request.call;
  if (const auto variant = field.find("variant")) request.variant = variant->text();
  request.digest = field.flag_or("digest", false);
  if (call.op == Op::key) return request;

  request.key_view = read_view(field, "key_view", call.key.shape);
  if (draws(call.op)) request.out_view = read_view(field, "out_view", call.shape);
  if (request.digest && request.has_far_view())
    field["digest"].refuse("digest cannot be combined with a far view");
  if (const auto windows = field.find("windows")) {
    if (request.out_view) windows->refuse("windows cannot be combined with out_view");
    request.windows = read_windows(*windows, whole_output(profile, call).count);
  }
  if (const auto replay = field.find("replay")) {
    request.replay = {(*replay)["key"].array(call.key.dtype, call.key.shape),
                      call.op == Op::fold_in ? (*replay)["value"].integer() : 0};
  }
  return request;
}

ProgramRequest read_program_request(const Field& field, const Profile& profile) {
  ProgramRequest request{read_program(field["program"], profile.key_width),
                         read_arguments(field["arguments"], profile.key_dtype)};
  if (const auto variant = field.find("variant")) request.variant = variant->text();
  try {
    const auto types = check_program(profile, request.program);
    check_arguments(profile, request.program, request.arguments);
    if (const auto gradient = field.find("gradient")) {
      const auto type = types.find((*gradient)["of"].text());
      if (type == types.end()) (*gradient)["of"].refuse("no step has this name");
      request.gradient = {type->first,
                          (*gradient)["weights"].array(type->second.dtype, type->second.shape)};
    }
  } catch (const std::invalid_argument& error) {
    field.refuse(error.what());
  }
  return request;
}

}  // namespace conform
