#include "conformance/experiments/asks.hpp"

#include "conformance/cases/self_laws.hpp"
#include "conformance/experiments/edits.hpp"

namespace conform {

namespace {

constexpr int kCallsOfALaw = 4;
constexpr u64 kLongestRekeyed = 8192;

Observation ask_by_law(Lab& lab, const SelfLaw& law, const Request& request) {
  if (!lab.can_ask(request) || !request.windows.empty() ||
      !law.applies(lab.session.profile, request.call))
    return {};
  Observation seen = lab.try_out(
      request,
      [&](Probe& probe, const Request& sent, Array&) {
        if (law.is_beside_oracle && lab.has_plain_twin(sent)) {
          require_as_plain(probe, sent);
        } else {
          law.require(probe, sent.call);
        }
      },
      kCallsOfALaw);
  if (seen.failure && self_law_of(*seen.failure) == &law && law.counts_against != nullptr &&
      !law.counts_against(seen.failure->sent->call, request.call))
    seen.failure.reset();
  return seen;
}

}  // namespace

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
  const SelfLaw* law = self_law_of(failed);
  if (law == nullptr || law->is_beside_oracle != lab.session.profile.has_oracle())
    return usual_ask(lab);
  return [&lab, law](const Request& request) {
    Observation seen = ask_by_law(lab, *law, request);
    // Two ways often give the same bits, so a few elements can pass by chance.
    Dice dice("two ways", 0);
    const int keys = !law->is_beside_oracle                                 ? 0
                     : element_count(request.call.shape) <= kLongestRekeyed ? 7
                                                                            : 1;
    for (int turn = 0; turn < keys && seen.is_right(); ++turn)
      seen = ask_by_law(lab, *law, rekeyed(request, 0, dice));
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
