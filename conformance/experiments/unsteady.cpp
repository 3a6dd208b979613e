#include "conformance/experiments/unsteady.hpp"

#include <fmt/format.h>

#include "conformance/backend/request_json.hpp"
#include "conformance/experiments/study.hpp"
#include "vectors/encoding/json.hpp"
#include "vectors/encoding/text.hpp"

namespace conform {
namespace {

constexpr int kTriesInARace = 4;
constexpr const char* kRaceText =
    "a race, or memory that was never set: replies to the same call vary";

// With what sets it apart from the later one, if that is little: a cache may overlook just that.
std::string earlier_call_text(const Profile& profile, const Call& earlier, const Call& later) {
  if (refusal(profile, earlier)) return "an earlier call such as one that is refused";
  std::vector<std::string> differences;
  if (earlier.op != later.op) differences.emplace_back("operation");
  if (earlier.feature().dtype != later.feature().dtype) differences.emplace_back("dtype");
  if (earlier.shape != later.shape || earlier.key.shape != later.key.shape)
    differences.emplace_back("shape");
  if (earlier.key.bytes != later.key.bytes) differences.emplace_back("key");
  for (const Parameter& parameter : operation(later.op).parameters) {
    if (earlier.op == later.op && parameter.get(earlier) != parameter.get(later))
      differences.push_back(parameter.name);
  }
  if (differences.empty()) return "an earlier call such as the very same one";
  const std::string text = fmt::format("an earlier call such as {} of {}", parameters_text(earlier),
                                       counted(whole_output(profile, earlier).count, "element"));
  return differences.size() > 2 ? text
                                : fmt::format("{}, which differs only in its {}", text,
                                              fmt::join(differences, " and "));
}

Finding finding_after(const Session& session, const Request& request, const Observation& failing,
                      const AnyRequest& earlier) {
  Finding finding = bare_finding(*failing.failure);
  finding.id = kHiddenState;
  finding.text = "hidden state: the call is right in a new process, and an earlier one spoils it";
  finding.earlier =
      std::visit([](const auto& any) { return json_line(request_json(any)); }, earlier);
  const auto* call = std::get_if<Request>(&earlier);
  finding.conditions = {
      {Factor::history,
       call == nullptr
           ? "an earlier program, such as the one shown"
           : earlier_call_text(session.profile, call->effective_call(), request.effective_call()),
       true}};
  const Identity identity =
      describe_output(session, request, failing,
                      call != nullptr ? std::optional(call->effective_call()) : std::nullopt)
          .identity;
  if (identity.id == "stale" || identity.id == kFlushed) finding.text += ": " + identity.text;
  return finding;
}

}  // namespace

Finding finding_of_repeats(Lab& lab, const Ask& ask, const Repeats& repeats) {
  const Request& request = *repeats.failing.failure->sent;
  if (repeats.constancy == Constancy::after_itself)
    return finding_after(lab.session, request, repeats.failing, request);
  if (repeats.constancy == Constancy::by_process) {
    Finding finding = bare_finding(*repeats.failing.failure);
    finding.id = "differs-by-process";
    finding.text =
        "each process gives its own wrong answer to the same call, as if it were seeded at its "
        "start, or read memory that was never set";
    return finding;
  }
  const Symptom symptom = repeats.failing.failure->symptom;
  Finding finding =
      study_alone(lab.session,
                  Specimen(
                      lab, ask, request, repeats.failing,
                      [&](const Failure& seen) { return seen.symptom == symptom; }, kTriesInARace))
          .finding;
  // What one wrong reply holds may say where its values strayed from, but not where the next
  // one's will.
  const bool has_strayed = finding.layer == Layer::layout;
  finding.text = kRaceText + (has_strayed ? "; in one reply, " + finding.text : "");
  finding.where.clear();
  finding.id = kRace;
  finding.layer = Layer::other;
  std::erase_if(finding.conditions, [](const Condition& condition) {
    // A lucky pass proves nothing, and only these were tried with other keys too.
    return !condition.is_general() ||
           (condition.factor != Factor::size && condition.factor != Factor::keys);
  });
  finding.features.clear();
  finding.dtypes.clear();
  return finding;
}

Finding finding_of_history(Lab& lab, const Ask& ask, const Failure& failed, Rerun again) {
  Finding finding = bare_finding(failed);
  if (again.outcome == Rerun::Outcome::other) {
    finding.id = kRace;
    finding.text = fmt::format(
        "{}; this one did not fail in the same way again, alone or after the same calls",
        kRaceText);
    return finding;
  }
  const size_t calls = again.earlier.size();
  if (const auto earlier = find_earlier_call(lab, ask, std::move(again.earlier), *failed.sent))
    return finding_after(lab.session, *failed.sent, earlier->failing, earlier->request);
  finding.id = kHiddenState;
  finding.text = "hidden state: the call is right in a new process, and earlier ones spoil it";
  if (calls > 0)
    finding.conditions = {{Factor::history,
                           "earlier calls, of which no one was found to be enough, such as those "
                           "of the replay command",
                           true}};
  return finding;
}

}  // namespace conform
