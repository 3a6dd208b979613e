// Protocol 1 (docs/protocol.md), as text and bytes. A message is one line of JSON; a reply that
// says "raw":N is followed by N bytes. Every reader throws InputError for what breaks the protocol.
#pragma once

#include "conformance/backend/backend.hpp"
#include "conformance/backend/profiles.hpp"
#include "conformance/backend/request_json.hpp"
#include "vectors/encoding/field.hpp"

namespace conform {

inline constexpr int kProtocol = 1;

// Gives the next `count` bytes after a reply's line.
using RawReader = std::function<std::vector<u8>(size_t count)>;

// How arrays travel. Between the supervisor and its own `conform serve`, and nowhere else, a long
// one is `attached`: its bytes follow the line, before any raw ones. The line gives their sizes as
// "attachments", and an index into that list in each array's place.
enum class Wire { protocol, attached };

// Reads the attachments of a message, of which there may be up to `most_bytes`.
void read_attachments(const Field& message, const RawReader& raw, u64 most_bytes);

// Lines come with their newline, and are read without it.
struct Frame {
  std::string line;
  std::span<const u8> raw;  // points into the reply that it was made from
};

// The harness's side.
std::string hello_line(std::string_view profile);
std::string request_line(const Request& request, u64 id, Wire wire = Wire::protocol);
std::string request_line(const ProgramRequest& request, u64 id, Wire wire = Wire::protocol);

// Throws BackendUnavailable if the backend declines.
Description read_hello_reply(std::string_view line, std::string_view profile);
Reply read_reply(std::string_view line, const RawReader& raw, const Profile& profile,
                 const Request& request, u64 id, Wire wire = Wire::protocol);
ProgramReply read_reply(std::string_view line, const RawReader& raw, const Profile& profile,
                        const ProgramRequest& request, u64 id, Wire wire = Wire::protocol);

// How many elements a reply can carry, keys included. Size limits and time-outs follow from it.
u64 reply_size(const Profile& profile, const Request& request);
u64 reply_size(const Profile& profile, const ProgramRequest& request);

// The plug-in that `conform serve` was given is no plug-in, or refuses its --device or --impl: bad
// input, and not a missing device.
struct BadPlugin : InputError {
  using InputError::InputError;
};

// The backend's side.
std::string hello_reply_line(const Description& description, std::string_view profile);
std::string declined_hello_line(std::string_view status, const std::string& message,
                                bool bad_input = false);
Frame reply_frame(const Reply& reply, bool has_key, u64 id, Wire wire = Wire::protocol);
Frame reply_frame(const ProgramReply& reply, u64 id, Wire wire = Wire::protocol);

}  // namespace conform
