#include "conformance/experiments/prediction.hpp"

#include "conformance/experiments/edits.hpp"
#include "vectors/inputs/parameters.hpp"

namespace conform {

bool foretells(Lab& lab, const Mutant& mutant, bool is_proved, Request failing,
               bool is_in_few_values) {
  constexpr u64 kLargestPrediction = 1 << 14;
  const Profile& profile = lab.session.profile;
  Dice dice("predictions", 0);
  if (const Shape& shape = failing.call.shape;
      is_in_few_values && shape.size() == 1 && failing.call.batch_shape().empty())
    failing = resized(profile, failing, 0, kLargestPrediction - 64 + shape[0] % 64);
  std::vector<Request> requests(2, failing);
  if (const Call& call = failing.call; draws(call.op)) {
    for (const auto& [label, set] : parameter_sets(profile, call.feature()))
      requests.emplace_back(failing).call = with_key(set, call.key, call.shape);
  } else if (call.op != Op::split) {
    // A slip at one limit gives the same bytes there as a number that is always cut short.
    for (const Int number : {pow2(16) + 7, pow2(31) + 70'001, pow2(40) + pow2(31) + 9}) {
      Request other = failing;
      (call.op == Op::key ? other.call.seed : other.call.value) = number;
      if (!failing.replay && !refusal(profile, other.call) && profile.in_scope(other.call))
        requests.push_back(std::move(other));
    }
  }
  const FaultyOracle faulty(profile, mutant);
  for (const Request& unkeyed : requests) {
    const Request request = rekeyed(unkeyed, 0, dice);
    const Call call = request.effective_call();
    if (!faulty.touches(call) || whole_output(profile, call).count > kLargestPrediction) continue;
    const Observation seen = lab.ask(request);
    if (!seen.is_known || (seen.failure && (is_proved || !seen.failure->evidence))) continue;
    const Expecter predicted = [&](Range range) {
      return expect(faulty.profile(), faulty.misread(call).value_or(call), range,
                    {lab.session.description.normal});
    };
    if (!agreement(JudgedOutput(seen.output, request.windows), predicted, true).holds())
      return false;
  }
  return true;
}

}  // namespace conform
