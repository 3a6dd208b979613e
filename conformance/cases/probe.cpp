// The probe's requests, and what it checks of every reply.
#include "conformance/cases/probe.hpp"

#include <fmt/format.h>

#include "conformance/backend/errors.hpp"
#include "conformance/backend/request_text.hpp"
#include "vectors/encoding/text.hpp"
#include "vectors/programs/program_file.hpp"

namespace conform {
namespace {

// Outputs that only a law has seen are kept for diagnosis, up to this size. A larger one is
// asked for again.
constexpr u64 kLargestKept = u64{1} << 17;
// Only what needs gigabytes may be declined for want of memory.
constexpr u64 kSmallestDeclined = u64{1} << 27;
constexpr u64 kSmallLength = 9;
// With no contract, a call with more dimensions may be refused.
constexpr size_t kRankOfAnyBackend = 8;
constexpr const char* kOneKeyACall = "the backend takes one key a call";

}  // namespace

Probe::Probe(const Session& session, CaseResult& result)
    : profile(session.profile),
      backend(session.description),
      dice(result.id, session.seed),
      variant(session.variant),
      session_(session),
      result_(result) {}

// Statistics take two keys for independent, so no seed serves twice.
Array Probe::seeded_key() {
  Int seed = dice.within(profile.seeds);
  while (!seeds_.insert(seed).second) seed = dice.within(profile.seeds);
  return get(key_call(seed));
}

Array Probe::keys(const Shape& batch) {
  if (profile.has_oracle()) return dice.keys(profile, batch);
  Array all = seeded_key();
  if (batch.empty()) return all;
  const u64 count = element_count(batch);
  if (backend.features.contains({Op::split})) {
    // Counts are rounded up, so that a backend that compiles each shape sees few of them.
    all = get(split_call(all, static_cast<std::int64_t>(std::bit_ceil(std::max<u64>(count, 64)))));
  } else {
    if (!backend.batches) skip(Skip::no_batching, kOneKeyACall);
    for (u64 made = 1; made < count; ++made) all.append(seeded_key());
  }
  all = all.slice({0, count * profile.key_width});
  all.shape = concat(batch, {profile.key_width});
  return all;
}

Failure Probe::failure(Symptom symptom, const std::string& message) const {
  return {.symptom = symptom,
          .message = message,
          .request = latest_           ? request_text(*latest_)
                     : latest_program_ ? excerpt(program_text(latest_program_->program), 600)
                                       : "",
          .elements = latest_elements_,
          .kind = latest_kind_,
          .sent = latest_,
          .sent_program = latest_program_,
          .beside = latest_ ? beside_ : nullptr};
}

void Probe::fail(Symptom symptom, const std::string& message) {
  throw CaseFailed{failure(symptom, message)};
}

void Probe::fail_for_lack_of(Feature feature) {
  latest_kind_ = {feature};
  fail(Symptom::missing_operation,
       "hello does not list " + name(feature) + ", which every backend needs");
}

void Probe::skip(Skip skip, const std::string& reason) { throw CaseSkipped{skip, reason}; }

void Probe::restart() {
  settle();
  ending_ = session_.backend.finish();
}

void Probe::defer(std::function<void()> claim) {
  settle();
  deferred_ = std::move(claim);
  if (!defers) settle();
}

void Probe::settle() {
  if (deferred_) std::exchange(deferred_, nullptr)();
}

void Probe::fail_on(Symptom symptom, const std::string& message, const std::string& grounds) {
  CaseFailed failed{failure(symptom, message + ": " + grounds)};
  failed.failure.grounds = grounds;
  throw std::move(failed);
}

bool Probe::is_spared(const Call& call) const {
  return !backend.batches && call.key.shape.size() > 1;
}

void Probe::conclude() {
  if (!first_refusal_.empty()) {
    if (result_.compared == 0) skip(Skip::refused_argument, first_refusal_);
    if (result_.observation.empty()) result_.observation = first_refusal_;
  }
  if (spared_ && result_.compared == 0) skip(Skip::no_batching, kOneKeyACall);
}

void Probe::refer_to(const Request& request, const std::optional<Call>& beside) {
  beside_ = beside ? std::make_shared<const Request>(Request{*beside, variant}) : nullptr;
  Request whole = request;
  if (!whole.variant) whole.variant = variant;
  latest_ = std::make_shared<const Request>(std::move(whole));
  latest_program_.reset();
  latest_elements_ = whole_output(profile, request.call).count;
  latest_kind_ = kind_of(*latest_);
}

void Probe::look_further(const std::function<void()>& calls) {
  const auto before = std::tuple(latest_, beside_, latest_program_, latest_elements_, latest_kind_);
  try {
    calls();
  } catch (const NotRecorded&) {
    // The case has seen enough to fail by itself.
  }
  std::tie(latest_, beside_, latest_program_, latest_elements_, latest_kind_) = before;
}

Reply Probe::send(Request& request) {
  settle();
  if (is_spared(request.call)) skip(Skip::no_batching, kOneKeyACall);
  if (!request.variant) request.variant = variant;
  refer_to(request);
  Reply reply = session_.backend.call(request);
  if (reply.wrote_outside) fail(Symptom::wrote_outside, reply.message);
  return reply;
}

void Probe::require_ok(Status status, const std::string& message) {
  if (status == Status::invalid)
    fail_on(Symptom::refused_valid, "a valid call was refused", message);
  if (status == Status::unsupported) {
    fail_on(Symptom::error_reply, "a valid call was answered `unsupported`", message);
  }
  if (status == Status::error)
    fail_on(Symptom::error_reply, "the backend reported an error", message);
}

void Probe::require_key_kept(const Array& sent, const Array& returned) {
  if (returned.bytes == sent.bytes) return;
  CaseFailed changed{failure(Symptom::key_changed, "the key is different after the call")};
  if (returned.size() == sent.size()) changed.failure.difference = exact_difference(sent, returned);
  throw std::move(changed);
}

void Probe::require_next_key(const Call& call, const Reply& reply) {
  if (!reply.next_key)
    fail(Symptom::wrong_shape, "hello declares next_key, and the reply has none");
  next_key_ = reply.next_key;
  next_key_->shape = call.key.shape;
  if (!profile.next_key) return;
  const Array expected = next_keys(profile, call);
  if (expected.bytes == next_key_->bytes) return;
  CaseFailed wrong{failure(Symptom::wrong_values, "the next key is not the contract's")};
  wrong.failure.difference = exact_difference(expected, *next_key_);
  throw std::move(wrong);
}

// Memory is a likely reason only if the same request is answered at a small size.
void Probe::skip_for_memory(Request request, const std::string& message) {
  for (u64& dimension : request.call.shape) {
    if (dimension > element_count(request.call.batch_shape())) dimension = kSmallLength;
  }
  request.call.num = std::min<std::int64_t>(request.call.num, kSmallLength);
  if (!request.windows.empty()) request.windows = {{0, 1}};
  request.key_view = request.out_view = std::nullopt;
  if (!refusal(profile, request.call)) {
    const Reply reply = send(request);
    require_ok(reply.status, reply.message);
  }
  skip(Skip::out_of_memory, message);
}

Reply Probe::checked(const Request& request, Reply reply) {
  if (reply.status == Status::unsupported &&
      (latest_elements_ >= kSmallestDeclined || request.has_far_view()))
    skip_for_memory(request, reply.message);
  if (!profile.has_oracle() && (reply.status == Status::invalid || reply.status == Status::error) &&
      std::max(request.call.shape.size(), request.call.batch_shape().size()) > kRankOfAnyBackend)
    skip(Skip::refused_argument,
         fmt::format("the backend refuses more than {} dimensions", kRankOfAnyBackend));
  require_ok(reply.status, reply.message);

  const Shape shape = output_shape(profile, request.call);
  if (reply.shape != shape) {
    fail(Symptom::wrong_shape, fmt::format("the output has shape [{}], not [{}]",
                                           fmt::join(reply.shape, ","), fmt::join(shape, ",")));
  }
  if (takes_key(request.call.op)) require_key_kept(request.key_memory(), reply.key);
  if (draws(request.call.op) && backend.has(Trait::next_key))
    require_next_key(request.effective_call(), reply);
  return reply;
}

Array Probe::output_of(Request& request) {
  Reply reply = sound_reply(request);
  const Shape& shape = reply.shape;
  if (!request.out_view) {
    if (request.windows.empty()) reply.data.shape = shape;
    return std::move(reply.data);
  }
  Array output = request.out_view->gather(reply.data, shape);
  const Array clean = request.out_view->scatter(output);
  if (clean.bytes != reply.data.bytes) {
    CaseFailed outside{
        failure(Symptom::wrote_outside, "the buffer was written outside the output's view")};
    outside.failure.difference = exact_difference(clean, reply.data);
    throw std::move(outside);
  }
  return output;
}

Array Probe::get(Call call) { return get(Request{std::move(call)}); }

Array Probe::get(Request request) {
  Array output = output_of(request);
  if (profile.has_oracle()) {
    unjudged_.push_back({std::move(request)});
    if (output.size() <= kLargestKept) unjudged_.back().output = output;
  }
  return output;
}

// A step that the backend has once compiled is no reason for a refusal.
void Probe::skip_if_fairly_refused(const Program& program, const ProgramReply& reply) {
  for (const Program::Step& step : program.steps) {
    if (step.pick || must_accept(profile, step.call) ||
        std::ranges::count(compiled_, step.call) > 0)
      continue;
    if (reply.status == Status::invalid || reply.status == Status::error)
      skip(Skip::refused_argument,
           "the backend refuses a program with wide arguments: " + excerpt(reply.message, 200));
    compiled_.push_back(step.call);
  }
}

ProgramReply Probe::get(ProgramRequest request) {
  settle();
  if (!request.variant) request.variant = variant;
  latest_.reset();
  latest_program_ = std::make_shared<const ProgramRequest>(request);
  latest_elements_ = request.program.steps.size();
  latest_kind_ = kind_of(request);
  ProgramReply reply = session_.backend.run(request);
  if (reply.wrote_outside) fail(Symptom::wrote_outside, reply.message);
  if (!profile.has_oracle()) skip_if_fairly_refused(request.program, reply);
  require_ok(reply.status, reply.message);
  for (const auto& [input, key] : request.arguments.keys) require_key_kept(key, reply.keys[input]);
  return reply;
}

Reply Probe::digest(const Call& call) {
  Request request{.call = call, .digest = backend.has(Trait::digests)};
  Reply reply = sound_reply(request);
  if (!request.digest) reply.digest = quick_digest(reply.data.bytes);
  return reply;
}

std::optional<Array> Probe::get_unless_refused(Request request) {
  Reply reply = send(request);
  if (reply.status == Status::invalid || reply.status == Status::error) {
    if (first_refusal_.empty())
      first_refusal_ = fmt::format("the backend refuses {}: {}", parameters_text(request.call),
                                   excerpt(reply.message.substr(0, reply.message.find('\n')), 200));
    return std::nullopt;
  }
  reply = checked(request, std::move(reply));
  reply.data.shape = reply.shape;
  return std::move(reply.data);
}

bool Probe::ask(Request request) {
  return !is_spared(request.call) && send(request).status == Status::ok;
}

bool must_accept(const Profile& profile, const Call& call) {
  if (!profile.has_oracle() && call.op == Op::bernoulli)
    return call.p == 0.5 || call.p == 0.3 || call.p == 0.25;
  return profile.in_scope(call);
}

void require_seed_fits(Probe& probe, Int seed) {
  if (probe.backend.seed_bits == 32 && (seed < 0 || seed >= pow2(32))) {
    Probe::skip(Skip::narrow_seeds, "the backend declares 32-bit seeds");
  }
}

}  // namespace conform
