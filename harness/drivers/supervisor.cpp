#include "harness/drivers/supervisor.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>

#include "conform/oracle/oracle.hpp"
#include "conformance/backend/description_json.hpp"
#include "harness/protocol/messages.hpp"
#include "vectors/encoding/json.hpp"

namespace conform {
namespace {

// Any small call, on a loaded machine, with a kernel to compile first.
constexpr double kCallSeconds = 30;
// Enough for a port in an interpreted language.
constexpr double kSecondsPerElement = 2e-5;
// For huge outputs, of which only windows come back.
constexpr double kMostSeconds = 1800;
// A graph compiler's first run can build C++.
constexpr double kProgramSeconds = 300;
// Importing a framework and waking a GPU: ten times a request's allowance, within these.
constexpr double kLeastStartSeconds = 10;
constexpr double kMostStartSeconds = 120;
// At the end of its input, a backend may have a sanitizer's report to write. One that has let the
// first allowance pass is not waiting for that.
constexpr double kExitSeconds = 10;
constexpr double kExitSecondsOnceSlow = 1;

// When it is impatient, it waits this many times as long as the slowest reply took.
constexpr double kPatience = 8;

// A restart can take seconds, so after this many errors one is made only where it is needed.
constexpr int kUnconditionalRestarts = 20;
// For a backend that has never answered well, there is no telling whether it is needed.
constexpr double kSecondsOfBlindRestarts = 30;
constexpr u64 kLargestCanary = 4096;

// Room for hello or a message, and for an element with its quotes and any spacing.
constexpr size_t kLineBytes = size_t{1} << 20;
constexpr size_t kBytesPerElement = 32;

double seconds_since(std::chrono::steady_clock::time_point start) {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

// Throws InputError. Only the note is free to change, since nothing is judged by it.
void require_same_hello(const Description& first, const Description& again,
                        const std::string& profile) {
  for (const Json& change :
       Json::diff(description_json(first, profile), description_json(again, profile))) {
    const Json::json_pointer member(change["path"].get<std::string>());
    if (member.to_string() == "/note") continue;
    const auto shown = [&](const Description& description) {
      const Json hello = description_json(description, profile);
      return hello.contains(member) ? excerpt(json_line(hello[member])) : "absent";
    };
    throw InputError(fmt::format("after a restart, its hello differs: {} was {}, and is now {}",
                                 member.to_string().substr(1), shown(first), shown(again)));
  }
}

}  // namespace

Supervisor::~Supervisor() {
  try {
    const Ending ending = Supervisor::finish();
    if (ending.kind != Ending::Kind::clean && options_.warn)
      options_.warn(ending.message + "\n" + ending.log);
  } catch (const Interrupted&) {
    // The worker has been killed, and the command is ending anyway.
    return;
  }
}

template <class Read>
auto Supervisor::converse(const std::string& request, double seconds, u64 elements,
                          const Read& read) {
  // Unless the exchange ends well, the worker is in no state to go on, and dies with this.
  std::unique_ptr<Worker> worker = std::move(worker_);
  try {
    const std::string line =
        worker->exchange(request, seconds, kLineBytes + kBytesPerElement * elements, meanwhile_);
    auto reply = read(line, [&](size_t count) { return worker->read_raw(count); });
    worker->require_silence();
    worker_ = std::move(worker);
    return reply;
  } catch (const BadPlugin&) {
    throw;
  } catch (const InputError& error) {
    worker->lose(BackendLost::Kind::protocol_error, error.what());
  }
}

Description Supervisor::greet() {
  worker_ = std::make_unique<Worker>(options_.launch);
  const double timeout = options_.timeout.value_or(kCallSeconds);
  const double seconds =
      std::max(timeout, std::clamp(10 * timeout, kLeastStartSeconds, kMostStartSeconds));
  next_id_ = 1;
  return converse(hello_line(options_.profile), seconds, 0,
                  [&](const std::string& line, const RawReader&) {
                    Description description = read_hello_reply(line, options_.profile);
                    if (!options_.impl.empty()) description.impl = options_.impl;
                    description.build += options_.build;
                    if (description_)
                      require_same_hello(*description_, description, options_.profile);
                    return description;
                  });
}

const Description& Supervisor::describe() {
  if (description_) return *description_;
  try {
    description_ = greet();
  } catch (const CannotStart& error) {
    if (!options_.advice_if_missing) throw InputError(error.what());
    const std::string& advice = *options_.advice_if_missing;
    throw BackendUnavailable(error.what() + (advice.empty() ? "" : "; " + advice));
  } catch (BackendLost& lost) {
    lost.at_start = true;
    throw;
  }
  profile_ = profile_for(options_.profile, *description_);
  return *description_;
}

void Supervisor::ensure_worker() {
  describe();
  if (worker_) return;
  const auto start = std::chrono::steady_clock::now();
  try {
    greet();
  } catch (BackendLost& lost) {
    lost.at_start = true;
    throw;
  } catch (const std::runtime_error& error) {
    // It has run here before, so this is its failure.
    BackendLost lost(BackendLost::Kind::crash,
                     fmt::format("it did not start again: {}", error.what()), "");
    lost.at_start = true;
    throw std::move(lost);
  }
  restart_seconds_ += seconds_since(start);
}

template <class AnyRequest>
auto Supervisor::ask(const AnyRequest& request, double default_seconds) {
  const u64 id = next_id_++;
  double seconds = options_.timeout.value_or(default_seconds);
  if (is_impatient_) seconds = std::min(seconds, std::ceil(kPatience * slowest_reply_ + 0.5));
  const auto start = std::chrono::steady_clock::now();
  auto reply =
      converse(request_line(request, id, options_.wire), seconds, reply_size(profile_, request),
               [&](const std::string& line, const RawReader& raw) {
                 return read_reply(line, raw, profile_, request, id, options_.wire);
               });
  slowest_reply_ = std::max(slowest_reply_, seconds_since(start));
  return reply;
}

// A draw is the best canary, since `key` may never reach the device.
void Supervisor::consider_as_canary(const Request& request, const Reply& reply) {
  const u64 size = reply.data.size();
  if (reply.status != Status::ok || size == 0 || size > kLargestCanary) return;
  if (!canary_ ||
      (gives_keys(canary_->request.call.op) && request.call.op > canary_->request.call.op))
    canary_ = {request, reply.data};
}

bool Supervisor::answers_canary() {
  try {
    const Reply reply = ask(canary_->request, kCallSeconds);
    return reply.status == Status::ok && reply.data == canary_->data;
  } catch (const BackendLost&) {
    return false;
  }
}

// A device's errors can be sticky, and then every later request of the process would fail too.
void Supervisor::recover_from(Status status) {
  if (status == Status::ok || status == Status::invalid) return;
  const bool restart = ++errors_ <= kUnconditionalRestarts ||
                       (canary_ ? !answers_canary() : restart_seconds_ < kSecondsOfBlindRestarts);
  if (restart) worker_.reset();
}

Reply Supervisor::call(const Request& request) {
  ensure_worker();
  const auto elements = static_cast<double>(whole_output(profile_, request.call).count);
  Reply reply = ask(request, std::min(kCallSeconds + kSecondsPerElement * elements, kMostSeconds));
  consider_as_canary(request, reply);
  recover_from(reply.status);
  return reply;
}

ProgramReply Supervisor::run(const ProgramRequest& request) {
  ensure_worker();
  ProgramReply reply = ask(request, kProgramSeconds);
  recover_from(reply.status);
  return reply;
}

bool Supervisor::while_waiting(const std::function<void()>& work) {
  meanwhile_ = work;
  return true;
}

Ending Supervisor::finish() {
  if (!worker_) return {};
  Ending ending =
      std::exchange(worker_, nullptr)
          ->finish(exits_slowly_ ? kExitSecondsOnceSlow
                                 : std::min(kExitSeconds, options_.timeout.value_or(kExitSeconds)));
  exits_slowly_ |= ending.kind == Ending::Kind::slow;
  return ending;
}

}  // namespace conform
