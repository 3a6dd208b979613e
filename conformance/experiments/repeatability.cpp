#include "conformance/experiments/repeatability.hpp"

#include "conformance/experiments/asks.hpp"

namespace conform {
namespace {

// Each takes several new processes.
constexpr size_t kMostRepeatabilityStudies = 2;

bool compares_replies(const CaseResult& result) {
  return is_failure(result.outcome) && !result.failure->finding &&
         (result.failure->symptom == Symptom::compiled_differs ||
          (result.failure->symptom == Symptom::law_broken && result.failure->difference));
}

bool has_operation(const Failure& failure, Op op) {
  if (failure.sent) return failure.sent->call.op == op;
  return failure.sent_program &&
         std::ranges::any_of(failure.sent_program->program.steps, [&](const Program::Step& step) {
           return !step.pick && step.call.op == op;
         });
}

std::optional<Finding> study_repeats(Lab& lab, const Failure& failed,
                                     const std::function<Rerun()>& rerun) {
  const std::optional<Ask> ask = ask_against_new_process(lab, *failed.sent);
  if (!ask) return std::nullopt;
  Repeats repeats = repeat(lab, *ask, failed);
  // The first reply of each process is unlike that of the one before.
  if (repeats.constancy == Constancy::constant) repeats.constancy = Constancy::by_process;
  if (repeats.constancy == Constancy::unknown) return std::nullopt;
  return repeats.constancy == Constancy::right ? finding_of_history(lab, *ask, failed, rerun())
                                               : finding_of_repeats(lab, *ask, repeats);
}

}  // namespace

void investigate_repeatability(Lab& lab, RunResult& run,
                               const std::function<Rerun(size_t)>& rerun) {
  std::shared_ptr<Finding> finding;
  size_t studies = 0;
  for (size_t index = 0; index < run.cases.size(); ++index) {
    const CaseResult& result = run.cases[index];
    if ((family_of(result.rule) != "repeatability" && result.rule != "refusals/survived") ||
        !compares_replies(result) || !result.failure->sent)
      continue;
    const Failure& failed = *result.failure;
    if (!finding && ++studies <= kMostRepeatabilityStudies) {
      if (auto found = study_repeats(lab, failed, [&] { return rerun(index); }))
        finding = std::make_shared<Finding>(std::move(*found));
    }
    for (CaseResult& other : run.cases) {
      if (compares_replies(other) && has_operation(*other.failure, failed.sent->call.op))
        other.failure->finding = finding;
    }
  }
}

}  // namespace conform
