// Replies, written and read.
#include <fmt/format.h>

#include "conform/oracle/oracle.hpp"
#include "conformance/backend/description_json.hpp"
#include "harness/protocol/line_writer.hpp"
#include "harness/protocol/messages.hpp"
#include "vectors/encoding/json.hpp"

namespace conform {
namespace {

// Outputs up to this size are sent as hex, which a person can read.
constexpr u64 kLargestInHex = 256;
constexpr size_t kLongestMessage = 2000;

Field parse_line(std::string_view line) {
  const size_t start = line.find_first_not_of(" \t\r");
  if (start == std::string_view::npos || line[start] != '{') {
    throw InputError(
        fmt::format("stray text on stdout, where a reply was due: \"{}\"; write logs to stderr",
                    excerpt(line)));
  }
  return Field::parse(line, "the reply", Spelling::protocol, JsonSource::message);
}

std::string message_of(const Field& reply) {
  return excerpt(reply.text_or("message", "(no message)"), kLongestMessage);
}

// Returns whether there is an answer to read as well.
template <class AnyReply>
bool read_status(const Field& field, u64 id, AnyReply& reply) {
  if (field["id"].natural() != id)
    field["id"].refuse(fmt::format("expected {}, found {}", id, field["id"].natural()));
  const auto status = parse_enum<Status>(field["status"].text());
  if (!status)
    field["status"].refuse(fmt::format("expected ok, invalid, unsupported or error, found {}",
                                       excerpt(field["status"].dump())));
  reply.status = *status;
  if (reply.status != Status::ok) reply.message = message_of(field);
  reply.wrote_outside = reply.status == Status::error && field.flag_or("wrote_outside", false);
  return reply.status == Status::ok;
}

// `count` follows from the reply's own shape, and `most` from the request's.
Array read_data(const Field& field, const RawReader& raw, DType dtype, u64 count, u64 most) {
  const auto length = field.find("raw");
  if (!length) return field["data"].array(dtype, {count});
  if (field.find("data")) field.refuse("it has both \"data\" and \"raw\"");
  if (count > most)
    field["shape"].refuse(fmt::format("{} elements are far more than were asked for", count));
  if (length->natural() != count * byte_size(dtype)) {
    length->refuse(fmt::format("expected {} bytes for {} elements of {}, found {}",
                               count * byte_size(dtype), count, name(dtype), length->natural()));
  }
  Array data(dtype, {0});
  data.shape = {count};
  data.bytes = raw(length->natural());
  return data;
}

template <class AnyReply>
void write_status(LineWriter& line, const AnyReply& reply, u64 id) {
  line.add("id", id);
  line.add("status", name(reply.status));
  if (reply.status != Status::ok) line.add("message", reply.message);
  if (reply.wrote_outside) line.add("wrote_outside", true);
}

}  // namespace

u64 reply_size(const Profile& profile, const Request& request) {
  return request.reply_elements(output_shape(profile, request.call)) +
         (request.key_view ? request.key_view->sent_size(request.call.key.shape)
                           : request.call.key.size()) +
         request.call.key.size();
}

u64 reply_size(const Profile& profile, const ProgramRequest& request) {
  const auto types = check_program(profile, request.program);
  // An output's shape and brackets take the room of a few elements.
  u64 size = request.gradient ? request.gradient->weights.size() : 0;
  for (const std::string& output : request.program.outputs)
    size += element_count(types.at(output).shape) + 8;
  for (const auto& [input, key] : request.arguments.keys) size += key.size() + input.size();
  return size;
}

void read_attachments(const Field& message, const RawReader& raw, u64 most_bytes) {
  const auto sizes = message.find("attachments");
  if (!sizes) return;
  std::vector<std::vector<u8>> attachments;
  for (const Field& size : sizes->items()) {
    attachments.push_back(raw(static_cast<size_t>(size.integer(0, most_bytes))));
    most_bytes -= attachments.back().size();
  }
  message.attach(std::move(attachments));
}

Description read_hello_reply(std::string_view line, std::string_view profile) {
  const Field reply = parse_line(line);
  const std::string status = reply["status"].text();
  if (status == "unavailable" && reply.flag_or("bad_input", false))
    throw BadPlugin(message_of(reply));
  if (status == "unavailable") throw BackendUnavailable(message_of(reply));
  if (status == "unsupported") {
    throw BackendUnavailable(
        fmt::format("the backend does not serve the profile {}: {}", profile, message_of(reply)));
  }
  if (status != "ok")
    throw InputError(
        fmt::format("hello was answered `{}`: {}", excerpt(status), message_of(reply)));
  if (reply["protocol"].natural() != kProtocol) {
    reply["protocol"].refuse(
        fmt::format("expected {}, the highest that is not above the request's", kProtocol));
  }
  return read_description(reply, profile);
}

Reply read_reply(std::string_view line, const RawReader& raw, const Profile& profile,
                 const Request& request, u64 id, Wire wire) {
  const Field field = parse_line(line);
  if (wire == Wire::attached)
    read_attachments(field, raw, sizeof(u64) * reply_size(profile, request));
  Reply reply;
  if (!read_status(field, id, reply)) return reply;
  const Call& call = request.call;
  reply.shape = field["shape"].shape();
  if (request.digest) {
    reply.digest = field["digest"].text();
    if (const auto seconds = field.find("seconds")) reply.seconds = seconds->number();
  } else {
    // A derived key has its parent's type, even where that is another profile's.
    const DType dtype =
        gives_keys(call.op) && takes_key(call.op) ? call.key.dtype : output_dtype(profile, call);
    // Leaves room for a wrong shape, which makes a better failure than a protocol error.
    const u64 most = 4 * reply_size(profile, request) + 4096;
    reply.data = read_data(field, raw, dtype, request.reply_elements(reply.shape), most);
  }
  if (takes_key(call.op))
    reply.key = field["key"].array(
        call.key.dtype,
        {request.key_view ? request.key_view->sent_size(call.key.shape) : call.key.size()});
  if (const auto next = field.find("next_key"); next && draws(call.op))
    reply.next_key = next->array(call.key.dtype, {call.key.size()});
  return reply;
}

ProgramReply read_reply(std::string_view line, const RawReader& raw, const Profile& profile,
                        const ProgramRequest& request, u64 id, Wire wire) {
  const Field field = parse_line(line);
  if (wire == Wire::attached)
    read_attachments(field, raw, sizeof(u64) * reply_size(profile, request));
  ProgramReply reply;
  if (!read_status(field, id, reply)) return reply;
  const auto types = check_program(profile, request.program);
  const auto outputs = field["outputs"].items();
  if (outputs.size() != request.program.outputs.size()) {
    field["outputs"].refuse(
        fmt::format("expected {}, found {}", request.program.outputs.size(), outputs.size()));
  }
  for (size_t i = 0; i < outputs.size(); ++i) {
    reply.outputs.push_back(outputs[i]["data"].array(types.at(request.program.outputs[i]).dtype,
                                                     outputs[i]["shape"].shape()));
  }
  for (const auto& [input, key] : request.arguments.keys)
    reply.keys[input] = field["keys"][input].array(key.dtype, {key.size()});
  if (const auto count = field.find("compilations")) reply.compilations = count->natural();
  if (request.gradient) {
    reply.gradient =
        field["gradient"].array(request.gradient->weights.dtype, request.gradient->weights.shape);
    reply.differentiable = field["differentiable"].texts();
  }
  return reply;
}

std::string hello_reply_line(const Description& description, std::string_view profile) {
  Json json{{"status", "ok"}, {"protocol", kProtocol}};
  json.update(description_json(description, profile));
  return json_line(json) + "\n";
}

std::string declined_hello_line(std::string_view status, const std::string& message,
                                bool bad_input) {
  Json json{{"status", status}, {"message", message}};
  if (bad_input) json["bad_input"] = true;
  return json_line(json) + "\n";
}

Frame reply_frame(const Reply& reply, bool has_key, u64 id, Wire wire) {
  LineWriter line(wire);
  write_status(line, reply, id);
  if (reply.status != Status::ok) return {line.finish()};
  line.add("shape", reply.shape);
  std::span<const u8> raw;
  if (!reply.digest.empty()) {
    line.add("digest", reply.digest);
    line.add("seconds", reply.seconds);
  } else if (!reply.in_place.owner && reply.data.size() <= kLargestInHex) {
    line.add_words("data", reply.data);
  } else {
    raw = reply.in_place.owner ? reply.in_place.bytes : reply.data.bytes;
    line.add("raw", raw.size());
  }
  if (has_key) line.add_words("key", reply.key);
  if (reply.next_key) line.add_words("next_key", *reply.next_key);
  return {line.finish(), raw};
}

Frame reply_frame(const ProgramReply& reply, u64 id, Wire wire) {
  LineWriter line(wire);
  write_status(line, reply, id);
  if (reply.status != Status::ok) return {line.finish()};
  line.add_outputs(reply.outputs);
  line.add_object("keys", [&] {
    for (const auto& [input, key] : reply.keys) line.add_words(input, key);
  });
  if (reply.compilations) line.add("compilations", *reply.compilations);
  if (reply.gradient.size() > 0) {
    line.add_words("gradient", reply.gradient);
    line.add("differentiable", reply.differentiable);
  }
  return {line.finish()};
}

}  // namespace conform
