// Messages, against the text of docs/protocol.md.
#include "catch.hpp"
#include "harness/protocol/messages.hpp"

namespace conform {
namespace {

const Profile& torch_profile() { return *find_oracle_profile(kDefaultProfile); }

Request uniform_request(u64 length) {
  return {sampler_call({Op::uniform, DType::f32}, torch_profile().key_array({42, 0}), {length})};
}

Reply read_frame(const Frame& frame, const Request& request, u64 id) {
  const RawReader raw = [&](size_t) { return std::vector(frame.raw.begin(), frame.raw.end()); };
  return read_reply(frame.line, raw, torch_profile(), request, id);
}

}  // namespace

// A transcript finds its requests by these very bytes.
TEST_CASE("a request's line is that of protocol 1") {
  CHECK(request_line(uniform_request(2), 7) ==
        R"({"id":7,"op":"uniform","key":{"dtype":"u64","shape":[2],)"
        R"("data":["000000000000002a","0000000000000000"]},"shape":[2],"dtype":"f32",)"
        R"("low":0.0,"low_bits":"0000000000000000","high":1.0,"high_bits":"3ff0000000000000"})"
        "\n");
}

TEST_CASE("a reply is read back whole, in hex or raw, with its next key") {
  for (const u64 length : {0, 3, 256, 257}) {
    const Request request = uniform_request(length);
    const Reply sent{.shape = {length},
                     .data = evaluate(torch_profile(), request.call),
                     .key = request.call.key,
                     .next_key = torch_profile().key_array({1, 2})};
    const Frame frame = reply_frame(sent, true, 1);
    CHECK(frame.raw.empty() == (length <= 256));
    const Reply read = read_frame(frame, request, 1);
    CHECK(std::tie(read.data, read.key, read.next_key) ==
          std::tie(sent.data, sent.key, sent.next_key));
    CHECK_THROWS_WITH(read_frame(frame, request, 2), containing("expected 2, found 1"));
  }
}

TEST_CASE("long arrays are attached only where both ends have agreed to that") {
  Request request = uniform_request(1);
  request.call.key = Array(DType::u64, {20, 2});
  request.call.key.set(39, 0x0a0a);  // newlines
  request.call.shape = {20};
  const Reply sent{
      .shape = {20}, .data = evaluate(torch_profile(), request.call), .key = request.call.key};
  const std::string message = reply_frame(sent, true, 1, Wire::attached).line;
  const std::string_view line(message.data(), message.find('\n'));
  CHECK(line == R"({"id":1,"status":"ok","shape":[20],"data":0,"key":1,"attachments":[80,320]})");

  auto next = message.begin() + line.size() + 1;
  const RawReader raw = [&](size_t count) {
    next += count;
    return std::vector<u8>(next - count, next);
  };
  CHECK_THROWS_WITH(read_reply(line, raw, torch_profile(), request, 1),
                    containing("expected a list of hex strings"));
  const Reply read = read_reply(line, raw, torch_profile(), request, 1, Wire::attached);
  CHECK(std::tie(read.data.bytes, read.key.bytes) == std::tie(sent.data.bytes, sent.key.bytes));
  CHECK(next == message.end());
}

TEST_CASE("hello says what it ignored, and that a backend takes one key a call") {
  const Description hello = read_hello_reply(
      R"({"status":"ok","protocol":1,"batching":"none","ops":{"key":[],"unifrom":["f32"]}})",
      kDefaultProfile);
  CHECK(hello.features == std::set<Feature>{{Op::key}});
  CHECK_FALSE(hello.batches);
  CHECK_THAT(hello.ignored.at(0), containing("did you mean \"uniform\""));
}

}  // namespace conform
