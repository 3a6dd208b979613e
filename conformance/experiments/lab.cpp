#include "conformance/experiments/lab.hpp"

#include "conformance/cases/attempt.hpp"
#include "conformance/diagnosis/program_identity.hpp"
#include "conformance/experiments/edits.hpp"
#include "vectors/inputs/parameters.hpp"

namespace conform {
namespace {

constexpr u64 kMostRequests = 8000;
constexpr u64 kMostRestarts = 32;
constexpr u64 kLargestFarView = 64;
constexpr u64 kMostHangs = 20;
constexpr u64 kMostCompilations = 160;
// So that a run of a few cases can still have its failure shrunk.
constexpr u64 kLeastElements = u64{1} << 25;
// Elements outside the windows are made, but are neither sent nor judged.
constexpr u64 kUnsentPerElement = 64;

const Rule kExperiment{.id = "experiment"};

}  // namespace

bool costs_a_restart(Symptom symptom) {
  return symptom == Symptom::crash || symptom == Symptom::protocol_error ||
         symptom == Symptom::error_reply || symptom == Symptom::timeout;
}

Array accepted_output(Probe& probe, const Request& request) {
  if ((!refusal(probe.profile, request.call) && probe.profile.in_scope(request.call)) ||
      request.out_view || !request.windows.empty())
    return probe.get(request);
  std::optional<Array> output = probe.get_unless_refused(request);
  if (!output) Probe::skip(Skip::refused_argument, "");
  return std::move(*output);
}

Array require_as_plain(Probe& probe, const Request& request) {
  const Array due = accepted_output(probe, {request.effective_call()});
  Array output = probe.get(request);
  probe.same("it gives what the plain call does", due, output);
  return output;
}

u64 budget_of(const RunResult& run) {
  u64 values = 0;
  u64 in_windows = 0;
  for (const CaseResult& result : run.cases) {
    values += result.compared;
    if (result.failure && result.failure->sent && !result.failure->sent->windows.empty())
      in_windows += result.failure->elements / kUnsentPerElement;
  }
  return std::clamp(values / 2, kLeastElements,
                    (run.profile == kLawsProfile ? 8 : 4) * kLeastElements) +
         in_windows / 2;
}

Lab::Lab(const Session& for_session, u64 elements, Compiles compiles)
    : session(for_session),
      compiles_(compiles),
      requests_left_(kMostRequests),
      elements_left_(elements),
      restarts_left_(kMostRestarts),
      // A hang of one that compiles costs the time of several compilations.
      hangs_left_(session.description.has(Trait::compiles_shapes) ? kMostHangs / 4 : kMostHangs) {}

void Lab::expect_hangs(bool expects) { session.backend.set_impatient(expects_hangs_ = expects); }

bool Lab::can_ask(const Request& request) const {
  const Profile& profile = session.profile;
  const Call call = request.effective_call();
  const Range whole = whole_output(profile, call);
  const auto is_within = [&](const Range& window) { return window.end() <= whole.count; };
  // With no oracle, the backend may take more than it must.
  const Bounds wide = call.op == Op::key && session.description.seed_bits == 64
                          ? Bounds{-pow2(63), pow2(64) - 1}
                          : Bounds{0, pow2(32) - 1};
  const bool is_wide = !profile.has_oracle() &&
                       (draws(call.op) ? !refusal(profile, call) && has_meaning(call)
                                       : call.op != Op::split && wide.contain(number_in(call)));
  return profile.has(call.feature()) && session.description.features.contains(call.feature()) &&
         (is_wide || (!refusal(profile, call) && profile.in_scope(call))) &&
         std::ranges::all_of(request.windows, is_within);
}

bool Lab::has_plain_twin(const Request& request) const {
  return request.windows.empty() && (request.key_view || request.out_view || request.replay ||
                                     request.variant != session.variant);
}

bool Lab::pay_for(const Request& request) {
  const Call& call = request.call;
  // Such a call has no output to speak of.
  if (call.num < 0 || refusal(session.profile, call)) return pay(0);
  // A key costs more than an element, since it travels as text.
  const u64 elements = std::max(request.reply_elements(output_shape(session.profile, call)),
                                whole_output(session.profile, call).count / kUnsentPerElement) +
                       8 * call.key.size();
  // Each element of a far view is copied by itself, and each step along it takes gigabytes.
  if (request.has_far_view() && element_count(axes_of(call)) > kLargestFarView) return false;
  if (request.windows.empty() && elements > 4 * kLeastElements) return false;
  if (session.description.has(Trait::compiles_shapes)) {
    const std::tuple shape(call.feature(), call.key.shape, call.shape, call.num,
                           compiles_ == Compiles::every_call ? parameters_text(call) : "");
    if (!shapes_.contains(shape) && shapes_.size() == kMostCompilations) return false;
    shapes_.insert(shape);
  }
  return pay(elements);
}

bool Lab::pay(u64 elements) {
  if (requests_left_ == 0 || elements > elements_left_ || (restarts_left_ == 0 && is_fresh_))
    return false;
  --requests_left_;
  elements_left_ -= elements;
  if (std::exchange(is_fresh_, false)) --restarts_left_;
  return true;
}

void Lab::observe(bool is_paid, Observation& seen, const std::function<void(Probe&)>& body) {
  if (is_paid) {
    Attempt made = attempt(session, {kExperiment.id, &kExperiment, {}, body});
    seen.is_known = made.result.outcome == Outcome::pass || made.result.failure;
    seen.failure = std::move(made.result.failure);
    // A process that did not start has not seen the request, and the next would not either.
    if (made.lost_at_start) {
      requests_left_ = 0;
      seen = {};
    }
  }
  if (!seen.is_known) ++unanswered_;
  if (seen.failure && costs_a_restart(seen.failure->symptom)) is_fresh_ = true;
  if (seen.failure && seen.failure->symptom == Symptom::timeout &&
      (!expects_hangs_ || --hangs_left_ == 0))
    requests_left_ = 0;
}

Observation Lab::try_out(Request request, const Trial& trial, int calls) {
  if (!request.variant) request.variant = session.variant;
  bool is_paid = true;
  for (int call = 0; call < calls; ++call) is_paid = is_paid && pay_for(request);
  Observation seen;
  observe(is_paid, seen, [&](Probe& probe) { trial(probe, request, seen.output); });
  return seen;
}

Observation Lab::ask(Request request) {
  if (!can_ask(request)) return {};
  return try_out(std::move(request), [&](Probe& probe, const Request& sent, Array& output) {
    if (probe.profile.has_oracle()) {
      output = probe.get(sent);
      probe.check_output(sent, output);
    } else if (has_plain_twin(sent)) {
      output = require_as_plain(probe, sent);
    } else {
      output = accepted_output(probe, sent);
    }
  });
}

Observation Lab::ask(const ProgramRequest& request) {
  Observation seen;
  observe(pay(0), seen, [&](Probe& probe) {
    seen.outputs = probe.get(request).outputs;
    if (const auto wrong = wrong_output(probe.profile, probe.backend.normal, request, seen.outputs))
      probe.fail(Symptom::compiled_differs, "compiled, output \"" + wrong->step + "\" is wrong");
  });
  return seen;
}

Observation Lab::try_law(const std::function<void(Probe&)>& law) {
  Observation seen;
  observe(pay(0), seen, law);
  return seen;
}

std::optional<Array> Lab::draw(Request request) {
  if (!request.variant) request.variant = session.variant;
  std::optional<Array> output;
  Observation seen;
  if (session.description.features.contains(request.call.feature()) &&
      !refusal(session.profile, request.call))
    observe(pay_for(request), seen, [&](Probe& probe) {
      output = probe.get_unless_refused(request);
      probe.result().compared = 1;
    });
  return output;
}

const Array& Lab::spare_keys() {
  if (spare_keys_) return *spare_keys_;
  spare_keys_.emplace(session.profile.key_dtype, Shape{0});
  Observation seen;
  // From seeds, since split may be what is wrong.
  observe(pay(kSpareKeys), seen, [&](Probe& probe) {
    for (u64 made = 0; made < kSpareKeys; ++made) spare_keys_->append(probe.keys());
  });
  return *spare_keys_;
}

void Lab::replay(std::span<const AnyRequest> requests) {
  attempt(session, {kExperiment.id, &kExperiment, {}, [&](Probe& probe) {
                      for (const AnyRequest& any : requests) {
                        if (const auto* program = std::get_if<ProgramRequest>(&any)) {
                          session.backend.run(*program);
                        } else if (pay_for(std::get<Request>(any))) {
                          probe.ask(std::get<Request>(any));
                        }
                      }
                    }});
}

bool Lab::restart() {
  if (restarts_left_ == 0) return false;
  session.backend.finish();
  is_fresh_ = true;
  return true;
}

}  // namespace conform
