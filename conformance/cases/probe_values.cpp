// The probe's claims on values, against the oracle or a vector.
#include <fmt/format.h>

#include "conformance/backend/request_text.hpp"
#include "conformance/cases/probe.hpp"
#include "conformance/compare/screen/screen.hpp"
#include "conformance/diagnosis/hypotheses.hpp"
#include "conformance/diagnosis/wrong_elements.hpp"

namespace conform {
namespace {

constexpr u64 kGarbageCounted = 4 * kPieceSize;

bool fits(const Profile& profile, const Golden& golden) {
  const Call& call = golden.call;
  return !refusal(profile, call) && golden.shape == output_shape(profile, call) &&
         (takes_key(call.op) ? call.key.dtype
          : golden.sha256    ? profile.key_dtype
                             : golden.expected.first.dtype) == profile.key_dtype;
}

}  // namespace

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

}  // namespace conform
