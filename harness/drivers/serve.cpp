#include "harness/drivers/serve.hpp"

#include <fcntl.h>

#include <cstdlib>

#include "harness/process/watcher.hpp"
#include "harness/protocol/messages.hpp"

namespace conform {
namespace {

class Server {
 public:
  Server(std::FILE* in, std::FILE* out, const Opener& open, const std::string& impl,
         const std::string& build)
      : in_(in), out_(out), open_(open), impl_(impl), build_(build) {
    // No program that a plug-in starts has that promise.
    unsetenv(kLockstepVariable);
  }

  void answer(std::string_view line) {
    lent_ = {};
    u64 id = 0;
    try {
      const Field request =
          Field::parse(line, "the request", Spelling::relaxed, JsonSource::message);
      if (in_lockstep_)
        read_attachments(
            request, [this](size_t count) { return receive(count); }, UINT64_MAX);
      if (const auto given = request.find("id")) id = given->natural();
      const std::string op = request["op"].text();
      if (op == "hello") return send({greet(request)});
      if (!backend_) throw InputError("the first request must be a hello that succeeds");
      if (op == "program" && description_.has(Trait::programs)) {
        return send(
            reply_frame(backend_->run(read_program_request(request, profile_)), id, wire()));
      }
      Reply reply = lists(request)
                        ? call(read_request(request, profile_))
                        : Reply{Status::unsupported, "hello does not list this operation or dtype"};
      send(reply_frame(reply, op != "key", id, wire()));
      lent_ = std::move(reply);
    } catch (const std::bad_alloc&) {
      send(reply_frame({Status::error, "the output does not fit in memory"}, false, id));
    } catch (const std::exception& error) {
      send(reply_frame({Status::error, error.what()}, false, id));
    }
  }

  [[nodiscard]] bool is_in_lockstep() const { return in_lockstep_; }

  void finish() const {
    if (declined_) std::rethrow_exception(declined_);
  }

 private:
  [[nodiscard]] Wire wire() const { return in_lockstep_ ? Wire::attached : Wire::protocol; }

  std::vector<u8> receive(size_t count) {
    std::vector<u8> bytes(count);
    if (std::fread(bytes.data(), 1, count, in_) < count)
      throw InputError("the request is cut short");
    return bytes;
  }

  std::string greet(const Field& hello) {
    if (backend_) return declined_hello_line("error", "hello comes only once");
    if (hello["protocol"].natural() < kProtocol)
      return declined_hello_line("unsupported", "the lowest protocol is 1");
    const std::string profile = hello["profile"].text();
    try {
      if (profile != kLawsProfile && find_oracle_profile(profile) == nullptr)
        throw UnsupportedProfile("unknown profile");
      backend_ = open_(profile);
      description_ = backend_->describe();
      description_.traits.insert(Trait::digests);
      description_.impl = impl_;
      description_.build = build_;
      profile_ = profile_for(profile, description_);
      return hello_reply_line(description_, profile);
    } catch (const UnsupportedProfile& error) {
      return declined_hello_line("unsupported", error.what());
    } catch (const BackendUnavailable& error) {
      declined_ = std::current_exception();
      return declined_hello_line("unavailable", error.what());
    } catch (const BadPlugin& error) {
      declined_ = std::current_exception();
      return declined_hello_line("unavailable", error.what(), true);
    }
  }

  [[nodiscard]] bool lists(const Field& request) const {
    const auto op = parse_op(request["op"].text());
    const auto dtype = op && draws(*op) ? parse_dtype(request["dtype"].text()) : DType::u8;
    return op && dtype && description_.features.contains({*op, *dtype});
  }

  Reply call(const Request& request) {
    if (takes_key(request.call.op) && request.call.key.dtype != profile_.key_dtype) {
      return {Status::invalid, "the profile's keys are " + name(profile_.key_dtype)};
    }
    for (const auto& [used, trait] : {std::pair(request.key_view || request.out_view, Trait::views),
                                      {request.has_far_view(), Trait::far_views},
                                      {!request.windows.empty(), Trait::windows},
                                      {request.replay.has_value(), Trait::replay}}) {
      if (used && !description_.has(trait))
        return {Status::unsupported, "hello does not list the trait " + name(trait)};
    }
    Reply reply = backend_->call(request);
    if (request.digest && reply.status == Status::ok && reply.digest.empty())
      reply.digest = quick_digest(reply.data.bytes);
    return reply;
  }

  void send(const Frame& frame) {
    std::fwrite(frame.line.data(), 1, frame.line.size(), out_);
    const std::span<const u8> rest = lend(frame.raw);
    if (!rest.empty()) std::fwrite(rest.data(), 1, rest.size(), out_);
    std::fflush(out_);
  }

  // Returns what must be written in the usual way, as all must where the system refuses.
  std::span<const u8> lend(std::span<const u8> bytes) {
    if (!in_lockstep_ || bytes.size() < Reply::InPlace::kLeastBytes || std::fflush(out_) != 0)
      return bytes;
    while (!bytes.empty()) {
      const iovec memory{const_cast<u8*>(bytes.data()), bytes.size()};
      const ssize_t count = vmsplice(fileno(out_), &memory, 1, 0);
      if (count <= 0) break;
      bytes = bytes.subspan(static_cast<size_t>(count));
    }
    return bytes;
  }

  std::FILE* in_;
  std::FILE* out_;
  const Opener& open_;
  const std::string& impl_;
  const std::string& build_;
  std::unique_ptr<Backend> backend_;
  Description description_;
  Profile profile_;
  std::exception_ptr declined_;
  bool in_lockstep_ = std::getenv(kLockstepVariable) != nullptr;
  Reply lent_;  // the pipe may refer to it until the next request
};

}  // namespace

void serve(std::FILE* in, std::FILE* out, const Opener& open, const std::string& impl,
           const std::string& build) {
  Server server(in, out, open, impl, build);
  Watcher watcher;
  char* line = nullptr;
  size_t capacity = 0;
  for (ssize_t length = 0;
       std::ferror(out) == 0 && (length = getline(&line, &capacity, in)) >= 0;) {
    const std::string_view text(line, static_cast<size_t>(length));
    if (text.find_first_not_of(" \t\r\n") != std::string_view::npos) server.answer(text);
    if (server.is_in_lockstep()) watcher.watch(fileno(in));
  }
  std::free(line);
  server.finish();
}

}  // namespace conform
