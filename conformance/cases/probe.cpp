#include "conformance/cases/probe.hpp"

#include <fmt/format.h>

#include "conformance/backend/request_text.hpp"
#include "conformance/compare/screen/screen.hpp"
#include "conformance/diagnosis/hypotheses.hpp"
#include "conformance/diagnosis/wrong_elements.hpp"
#include "vectors/programs/program_file.hpp"

namespace conform {
namespace {

// Outputs that only a law has seen are kept for diagnosis, up to this size. A larger one is
// asked for again.
constexpr u64 kLargestKept = u64{1} << 17;
// Only what needs gigabytes may be declined for want of memory.
constexpr u64 kSmallestDeclined = u64{1} << 27;
constexpr u64 kGarbageCounted = 4 * kPieceSize;
constexpr u64 kSmallLength = 9;
constexpr const char* kOneKeyACall = "the backend takes one key a call";

bool fits(const Profile& profile, const Golden& golden) {
  const Call& call = golden.call;
  return !refusal(profile, call) && golden.shape == output_shape(profile, call) &&
         (takes_key(call.op) ? call.key.dtype
          : golden.sha256    ? profile.key_dtype
                             : golden.expected.first.dtype) == profile.key_dtype;
}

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
          .sent_program = latest_program_};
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

Reply Probe::send(Request& request) {
  settle();
  if (is_spared(request.call)) skip(Skip::no_batching, kOneKeyACall);
  if (!request.variant) request.variant = variant;
  latest_ = std::make_shared<const Request>(request);
  latest_program_.reset();
  latest_elements_ = whole_output(profile, request.call).count;
  latest_kind_ = kind_of(request);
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
  if (!refusal(profile, request.call)) {
    const Reply reply = send(request);
    require_ok(reply.status, reply.message);
  }
  skip(Skip::out_of_memory, message);
}

Reply Probe::checked(const Request& request, Reply reply) {
  if (reply.status == Status::unsupported && latest_elements_ >= kSmallestDeclined)
    skip_for_memory(request, reply.message);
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

ProgramReply Probe::get(ProgramRequest request) {
  settle();
  if (!request.variant) request.variant = variant;
  latest_.reset();
  latest_program_ = std::make_shared<const ProgramRequest>(request);
  latest_elements_ = request.program.steps.size();
  latest_kind_ = kind_of(request);
  ProgramReply reply = session_.backend.run(request);
  if (reply.wrote_outside) fail(Symptom::wrote_outside, reply.message);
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

Expecter Probe::oracle_for(const Call& call, const JudgedOutput& sample) const {
  if (screens) return screened_oracle(profile, call, sample, backend.normal);
  return [this, &call](Range range) { return expect(profile, call, range, {backend.normal}); };
}

CaseFailed Probe::wrong_values(const Request& request, const JudgedOutput& sample,
                               const Expecter& expecter) {
  const Call call = request.effective_call();
  // Where the start of a long output is garbage, to count the rest would tell no more.
  if (const JudgedOutput start = sample.leading(kGarbageCounted);
      profile.has_oracle() && sample.size() > 8 * kGarbageCounted &&
      !agreement(start, expecter).holds()) {
    const auto earlier_errors = result_.normal_errors;
    CaseFailed failed = wrong_values(request, start, expecter);
    if (failed.failure.evidence->grade.look == Look::far &&
        failed.failure.difference->wrong > kGarbageCounted / 2)
      return failed;
    result_.normal_errors = earlier_errors;
  }
  // So that the run's worst normal error counts the cases that fail.
  if (profile.has_oracle() && call.op == Op::normal && call.mean == 0 && call.std == 1 &&
      !result_.normal_errors)
    result_.normal_errors = screened_normal_errors(profile, call, sample, backend.normal);
  const u64 elements = whole_output(profile, call).count;
  const bool has_streams = draws(call.op) && profile.has_oracle();
  const auto [difference, pattern] =
      mismatch(sample, expecter, has_streams ? profile.locate(profile, call, 0).length : elements);
  Evidence evidence{call.feature(), !call.batch_shape().empty() && takes_key(call.op), pattern};
  if (profile.has_oracle()) {
    evidence.hypotheses = session_.hypotheses.test(call, sample, difference.index, backend.normal);
    evidence.grade = grade({profile, call, sample, backend.normal}, difference);
  }
  if (request.variant != session_.variant) evidence.trait = Trait::variants;
  if (request.replay) evidence.trait = Trait::replay;
  if (request.key_view || request.out_view) evidence.trait = Trait::views;
  return {{.symptom = Symptom::wrong_values,
           .message = profile.has_oracle() ? "the values are not the contract's"
                                           : "the values are not the vector's",
           .request = request_text(request),
           .elements = elements,
           .difference = difference,
           .evidence = evidence,
           .kind = kind_of(request),
           .sent = std::make_shared<const Request>(request)}};
}

void Probe::judge(const Request& request, const JudgedOutput& sample, const Expecter& expecter) {
  settle();
  result_.compared += sample.size();
  const Agreement agreed = agreement(sample, expecter);
  if (!agreed.holds() && is_widened(profile, request.effective_call(), sample)) return;
  if (!agreed.holds()) throw wrong_values(request, sample, expecter);
  if (agreed.fused != agreed.unfused)
    result_.fusing = agreed.fused ? Fusing::fused : Fusing::unfused;
}

const Array& Probe::check(Call call) { return check(Request{std::move(call)}); }

const Array& Probe::check(Request request) {
  settle();
  checked_ = {};
  if (is_spared(request.call)) {
    spared_ = true;
    return checked_;
  }
  checked_ = output_of(request);
  defer([this, sent = latest_] { check_output(*sent, checked_); });
  return checked_;
}

void Probe::check_output(const Call& call, const Array& output) {
  const JudgedOutput sample(output);
  judge({call}, sample, oracle_for(call, sample));
}

void Probe::check_output(const Request& request, const Array& output) {
  const Call call = request.effective_call();
  const JudgedOutput sample(output, request.windows);
  judge(request, sample, oracle_for(call, sample));
}

void Probe::check(const Golden& golden) {
  if (golden.call.op == Op::key) require_seed_fits(*this, golden.call.seed);
  if (golden.refusal) return check_refused(golden.call);
  if (!profile.has_oracle() && !is_spared(golden.call) && !fits(profile, golden))
    fail(Symptom::wrong_shape,
         "the vector is of a backend with other keys, or other batching, than hello declares");
  Request request{golden.call};
  const Array output = output_of(request);
  if (golden.next_key && backend.has(Trait::next_key))
    same("the next key is the vector's", *golden.next_key, next_key());
  if (!golden.sha256)
    return judge(request, JudgedOutput(output), slices_of(golden.expected_in(backend.normal)));
  if (sha256(output.bytes) == *golden.sha256) {
    result_.compared += output.size();
    return;
  }
  // A digest cannot say which element is wrong; the oracle can.
  if (profile.has_oracle()) check_output(golden.call, output);
  fail(Symptom::wrong_values,
       "the output's SHA-256 is " + sha256(output.bytes) + ", not " + *golden.sha256);
}

void Probe::check_refused(const Call& call) {
  Request request{call};
  const Reply reply = send(request);
  const std::string reason = refusal(profile, call).value_or("the vector says so");
  if (reply.status == Status::ok)
    fail_on(Symptom::accepted_invalid, "an invalid call was accepted", reason);
  if (reply.status != Status::invalid) {
    fail_on(Symptom::error_reply,
            fmt::format("an invalid call ({}) was answered `{}`, not `invalid`", reason,
                        name(reply.status)),
            reply.message);
  }
}

// A law says that two answers clash; the oracle, where there is one, says which is wrong and how.
void Probe::blame_wrong_reply(const std::string& complaint) {
  for (auto& [request, output] : unjudged_) {
    const Call call = request.effective_call();
    const Array values = output ? *output : output_of(request);
    const JudgedOutput sample(values, request.windows);
    if (agreement(sample, oracle_for(call, sample)).holds() || is_widened(profile, call, sample))
      continue;
    CaseFailed found = wrong_values(request, sample, oracle_for(call, sample));
    found.failure.message = complaint + "; against the oracle, this call is wrong";
    throw std::move(found);
  }
}

void Probe::fail_law(Failure broken) {
  blame_wrong_reply(broken.message);
  throw CaseFailed{std::move(broken)};
}

void Probe::same(const std::string& claim, const Array& expected, const Array& actual) {
  result_.compared += actual.size();
  if (expected.bytes == actual.bytes) return;
  Failure broken = failure(Symptom::law_broken, "this law is broken: " + claim);
  if (expected.bytes.size() == actual.bytes.size())
    broken.difference = exact_difference(expected, actual);
  fail_law(std::move(broken));
}

void Probe::differ(const std::string& claim, const Array& one, const Array& other) {
  result_.compared += one.size();
  require_but_for_chance(one.bytes != other.bytes, "this law is broken: " + claim);
}

void Probe::require_but_for_chance(bool holds, const std::string& complaint,
                                   const std::string& grounds) {
  if (!holds && profile.has_oracle() && profile.key_bits() < 64)
    return blame_wrong_reply(complaint);
  require(holds, complaint, grounds);
}

// A case's nth claim gets 1 / (n (n + 1)) of its share, so that any number of them fit.
void Probe::require_plausible(const std::vector<Count>& counts, const std::string& grounds) {
  const double nth = ++statistical_claims_;
  const double share = kFalseAlarmBudget / 2 / static_cast<double>(session_.registered_cases);
  if (const auto finding = implausible(counts, share / (nth * (nth + 1))))
    require_but_for_chance(false, *finding, grounds);
}

void require_seed_fits(Probe& probe, Int seed) {
  if (probe.backend.seed_bits == 32 && (seed < 0 || seed >= pow2(32))) {
    Probe::skip(Skip::narrow_seeds, "the backend declares 32-bit seeds");
  }
}

void Probe::require(bool holds, const std::string& complaint, const std::string& grounds) {
  if (holds) return;
  Failure broken = failure(Symptom::law_broken, complaint);
  broken.grounds = grounds;
  fail_law(std::move(broken));
}

}  // namespace conform
