#include "conformance/run/witness.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "conformance/backend/request_json.hpp"
#include "conformance/cases/attempt.hpp"
#include "vectors/encoding/digest.hpp"
#include "vectors/encoding/json.hpp"

namespace conform {
namespace {

using State = WitnessCheck::State;

// A longer request would make its entry hard to read.
constexpr size_t kLongestWitness = 2000;

std::string short_digest(const std::string& text) { return sha256(text).substr(0, 16); }

std::string array_digest(const Array& array) {
  return fmt::format("[{}]{}", fmt::join(array.shape, ","), sha256(array.bytes));
}

// These digests are stored, so they must stay as they are. They leave messages out, which can hold
// addresses and times.
std::string reply_digest(const Reply& reply) {
  if (reply.status != Status::ok) return name(reply.status);
  return short_digest(fmt::format("{} {} {}", fmt::join(reply.shape, ","), sha256(reply.data.bytes),
                                  sha256(reply.key.bytes)));
}

std::string reply_digest(const ProgramReply& reply) {
  if (reply.status != Status::ok) return name(reply.status);
  std::string text = array_digest(reply.gradient);
  for (const Array& output : reply.outputs) text += array_digest(output);
  for (const auto& [input, key] : reply.keys) text += array_digest(key);
  return short_digest(text);
}

// Passes requests on, and keeps each with the digest of its reply.
class Tap : public Backend {
 public:
  struct Exchange {
    std::string request;
    std::string reply = "none";
    bool is_program = false;
  };

  explicit Tap(Backend& backend) : backend_(backend) {}

  const Description& describe() override { return backend_.describe(); }
  Reply call(const Request& request) override {
    return keep({json_line(request_json(request))}, [&] { return backend_.call(request); });
  }
  ProgramReply run(const ProgramRequest& request) override {
    return keep({.request = json_line(request_json(request)), .is_program = true},
                [&] { return backend_.run(request); });
  }
  Ending finish() override { return backend_.finish(); }

  // The last one with the failure's request, or else the last of all.
  [[nodiscard]] Exchange failing(const std::optional<Failure>& failure) const {
    return exchange_of(failure ? failure->sent.get() : nullptr);
  }

  // A law cannot say which of two calls is wrong, so this is a digest of both replies.
  [[nodiscard]] std::string both_replies(const std::optional<Failure>& failure) const {
    if (!failure || !failure->beside) return failing(failure).reply;
    const auto [one, other] =
        std::minmax({failing(failure).reply, exchange_of(failure->beside.get()).reply});
    return short_digest(one + other);
  }

  [[nodiscard]] Exchange exchange_of(const Request* request) const {
    const std::string wanted = request != nullptr ? json_line(request_json(*request)) : "";
    const auto found = std::find_if(exchanges_.rbegin(), exchanges_.rend(),
                                    [&](const Exchange& one) { return one.request == wanted; });
    if (found != exchanges_.rend()) return *found;
    return exchanges_.empty() ? Exchange{} : exchanges_.back();
  }

  [[nodiscard]] std::set<std::string> replies() const {
    std::set<std::string> all;
    for (const Exchange& one : exchanges_) all.insert(one.reply);
    return all;
  }

 private:
  template <class Ask>
  std::invoke_result_t<Ask> keep(Exchange exchange, const Ask& ask) {
    exchanges_.push_back(std::move(exchange));
    auto reply = ask();
    exchanges_.back().reply = reply_digest(reply);
    return reply;
  }

  Backend& backend_;
  std::vector<Exchange> exchanges_;
};

struct Shown {
  CaseResult result;
  Tap::Exchange exchange;
  std::string reply;              // what a new witness stores
  std::set<std::string> replies;  // of all the case's requests

  // A stored witness of a broken law may have the reply of any one of its calls.
  [[nodiscard]] bool has_reply(const std::string& stored) const {
    return stored == reply || (has(Symptom::law_broken) && replies.contains(stored));
  }

  [[nodiscard]] bool has(Symptom symptom) const {
    return result.failure && result.failure->symptom == symptom;
  }
};

Shown run_tapped(const Session& session, const Case& one, const Witness& witness) {
  Tap tap(session.backend);
  Attempt made = attempt({tap, session.profile, session.description, session.hypotheses,
                          witness.seed, witness.variant, Tier::huge},
                         one);
  tap.finish();
  return {made.result, tap.failing(made.result.failure), tap.both_replies(made.result.failure),
          tap.replies()};
}

// Sends the witness's request alone, and holds its reply to all that one reply can be held to.
Shown send_alone(const Session& session, const Witness& witness) {
  const Request request =
      read_request(Field::parse(witness.request, "a witness", Spelling::relaxed), session.profile);
  const Rule rule{.id = "witness", .trait = kind_of(request).trait};
  const Case alone{rule.id, &rule, {request.call.feature()}, [&](Probe& probe) {
                     if (refusal(probe.profile, request.call))
                       return probe.check_refused(request.call);
                     if (probe.profile.has_oracle()) {
                       probe.check(request);
                     } else {
                       probe.get(request);
                     }
                   }};
  return run_tapped(session, alone, witness);
}

WitnessCheck check_missing_operations(const Description& backend, const KnownCause& entry) {
  for (const Feature feature : entry.features) {
    if (backend.features.contains(feature))
      return {State::fixed, "the backend has " + name(feature)};
  }
  return {State::same};
}

WitnessCheck judge_witness(Shown shown, const KnownCause& entry) {
  const CaseResult& result = shown.result;
  WitnessCheck check{.reply = shown.reply};
  if (result.outcome == Outcome::pass) {
    check = {State::fixed, "its witness passes"};
  } else if (!result.failure) {
    const bool dropped = result.skip == Skip::missing_feature || result.skip == Skip::missing_trait;
    check = {dropped ? State::fixed : State::unknown, result.reason};
  } else if (!shown.has(entry.symptom)) {
    check.state = State::changed;
    check.text = fmt::format("its witness shows {}, not {}: {}", name(result.failure->symptom),
                             name(entry.symptom), result.failure->message);
  } else if (!entry.witness->reply.empty() && !shown.has_reply(entry.witness->reply)) {
    check.state = State::changed;
    check.text = "its witness gets another wrong reply";
  } else {
    check.state = State::same;
  }
  check.result = std::move(shown.result);
  return check;
}

}  // namespace

WitnessCheck check_witness(const Session& session, const std::vector<Case>& all,
                           const KnownCause& entry) {
  if (!entry.witness) return check_missing_operations(session.description, entry);
  const Witness& witness = *entry.witness;
  const auto found = std::find_if(all.begin(), all.end(),
                                  [&](const Case& one) { return one.id == witness.case_id; });
  if (!witness.case_id.empty() && found == all.end())
    return {State::unknown, "there is no case " + witness.case_id};
  const auto check = [&] {
    return judge_witness(
        found == all.end() ? send_alone(session, witness) : run_tapped(session, *found, witness),
        entry);
  };
  // Under a race, any one reply can be right.
  WitnessCheck seen = check();
  for (int turn = 1; turn < kRepeatsInARace && witness.reply.empty() && seen.state == State::fixed;
       ++turn)
    seen = check();
  return seen;
}

std::optional<Witness> find_witness(const Session& session, const Case& failed, Symptom symptom,
                                    bool is_race) {
  Witness in_case{.case_id = failed.id, .seed = session.seed, .variant = session.variant};
  // Its reply is never the same for sure.
  if (is_race) return in_case;
  const Shown first = run_tapped(session, failed, in_case);
  if (!first.has(symptom)) return std::nullopt;
  if (first.exchange.request.size() <= kLongestWitness) in_case.request = first.exchange.request;

  if (!in_case.request.empty() && !first.exchange.is_program) {
    const Witness alone{in_case.request, first.exchange.reply};
    const Shown again = send_alone(session, alone);
    if (again.has(symptom) && again.exchange.reply == alone.reply) return alone;
  }
  const Shown second = run_tapped(session, failed, in_case);
  if (!second.has(symptom)) return std::nullopt;
  if (second.reply == first.reply) in_case.reply = first.reply;
  return in_case;
}

}  // namespace conform
