#include "conformance/experiments/asks.hpp"

#include "conformance/cases/self_laws.hpp"
#include "conformance/experiments/edits.hpp"

namespace conform {

Ask usual_ask(Lab& lab) {
  return [&lab](const Request& request) { return lab.ask(request); };
}

Ask ask_after_stranger(Lab& lab) {
  return [&lab](const Request& request) {
    Dice dice("stranger", 0);
    if (takes_key(request.call.op) && lab.can_ask(request))
      lab.replay(std::array{AnyRequest(rekeyed(request, 0, dice))});
    return lab.ask(request);
  };
}

Ask ask_for(Lab& lab, const Failure& failed) {
  constexpr int kCallsOfALaw = 4;
  const SelfLaw* law = lab.session.profile.has_oracle() ? nullptr : self_law_of(failed);
  if (law == nullptr) return usual_ask(lab);
  return [&lab, law](const Request& request) -> Observation {
    if (!lab.can_ask(request) || !law->applies(lab.session.profile, request.call)) return {};
    Observation seen = lab.try_out(
        request,
        [law](Probe& probe, const Request& sent, Array&) { law->require(probe, sent.call); },
        kCallsOfALaw);
    if (seen.failure && self_law_of(*seen.failure) == law && law->counts_against != nullptr &&
        !law->counts_against(seen.failure->sent->call, request.call))
      seen.failure.reset();
    return seen;
  };
}

std::optional<Ask> ask_against_new_process(Lab& lab, const Request& request) {
  const std::optional<Array> first = lab.restart() ? lab.draw(request) : std::nullopt;
  if (!first || !lab.restart()) return std::nullopt;
  const auto trial = [held = request.effective_call(), first = *first](
                         Probe& probe, const Request& sent, Array& output) {
    const bool is_held = sent.effective_call() == held;
    const Array due = is_held ? first : accepted_output(probe, {sent.effective_call()});
    output = accepted_output(probe, sent);
    probe.same(
        is_held ? "it gives what it does in a new process" : "a repeated call gives the same bits",
        due, output);
  };
  return [&lab, trial](const Request& other) {
    return lab.can_ask(other) ? lab.try_out(other, trial) : Observation{};
  };
}

}  // namespace conform
