#include "conformance/experiments/program_law_study.hpp"

#include "conformance/backend/request_json.hpp"
#include "conformance/cases/program_laws.hpp"
#include "conformance/cases/program_trial.hpp"
#include "conformance/experiments/programs.hpp"
#include "conformance/experiments/study.hpp"
#include "vectors/encoding/json.hpp"
#include "vectors/programs/builder.hpp"

namespace conform {
namespace {

// Each costs a few new processes.
constexpr size_t kMostProgramLawStudies = 6;
constexpr size_t kMostStepsAlone = 8;

bool is_of_compilations(const Failure& failure) {
  return failure.grounds == kNewKeyCompiles || failure.grounds == kNewValueCompiles;
}

std::string id_of(const Failure& failure) {
  if (is_of_compilations(failure)) return kCompilesAgain;
  if (failure.symptom != Symptom::law_broken) return name(failure.symptom);
  return failure.difference ? kWrongGradient : kKeysCarryGradient;
}

// A law's message goes on to say what it found, which varies with the call.
bool are_of_one_law(const Failure& one, const Failure& other) {
  return one.symptom == other.symptom && one.grounds == other.grounds &&
         one.difference.has_value() == other.difference.has_value();
}

class ProgramLawStudy {
 public:
  ProgramLawStudy(Lab& lab, const Failure& failed)
      : lab_(lab), failed_(failed), given_(*failed.sent_program) {}

  // Those in which the step that was shrunk passes.
  std::set<DType> right_dtypes;

  std::optional<Finding> carry_out() {
    lab_.try_law(
        [&](Probe& probe) { values_ = step_by_step(probe, given_.program, given_.arguments); });
    if (values_.empty()) return std::nullopt;
    if (is_of_compilations(failed_)) return shrunk_by_steps();
    if (lab_.restart() && test(given_).failure) {
      auto finding = study_of_a_step();
      return finding ? finding : shrunk_by_steps();
    }
    return given_.gradient ? std::nullopt : after_earlier_run();
  }

 private:
  // The run before it, in which its keys or else its fold values were others.
  [[nodiscard]] ProgramRequest run_before(Probe& probe, ProgramRequest request) const {
    const Arguments others = random_arguments(probe, request.program);
    if (failed_.grounds == kNewKeyCompiles) {
      request.arguments.keys = others.keys;
    } else {
      request.arguments.values = others.values;
    }
    return request;
  }

  void require_law(Probe& probe, const ProgramRequest& request) {
    if (given_.variant) probe.variant = given_.variant;
    if (request.gradient) return require_constant_sample(probe, request);
    if (!is_of_compilations(failed_))
      return try_program_once(probe, request.program, request.arguments);
    const ProgramRequest& before = earlier_.emplace(run_before(probe, request));
    require_no_compilation(probe, before, compilations_after(probe, before), request);
  }

  // Empty if it has no sample to ask the gradient of.
  [[nodiscard]] std::optional<ProgramRequest> request_for(const BoundProgram& bound) const {
    ProgramRequest request{bound.program, bound.arguments, given_.variant};
    if (!given_.gradient) return request;
    request.gradient = gradient_of_sample(lab_.session.profile, bound.program);
    return request.gradient ? std::optional(request) : std::nullopt;
  }

  // Any other failure says nothing of this law.
  [[nodiscard]] Observation of_this_law(Observation seen) const {
    return seen.failure && !are_of_one_law(*seen.failure, failed_) ? Observation{} : seen;
  }

  Observation test(const ProgramRequest& request) {
    return of_this_law(lab_.try_law([&](Probe& probe) { require_law(probe, request); }));
  }

  Observation test_alone(const Request& step) {
    const auto request = lab_.can_ask(step)
                             ? request_for(program_of_one_call(lab_.session.profile, step.call))
                             : std::nullopt;
    if (!request) return {};
    Observation seen = of_this_law(lab_.try_out(
        step, [&](Probe& probe, const Request&, Array&) { require_law(probe, *request); }));
    if (seen.failure) seen.failure->sent = std::make_shared<const Request>(step);
    return seen;
  }

  // Compiles each step alone, from the last, and shrinks the first that fails like a call.
  std::optional<Finding> study_of_a_step() {
    const Ask ask = [&](const Request& step) { return test_alone(step); };
    const std::vector<Program::Step>& steps = given_.program.steps;
    for (size_t tried = 0; tried < std::min(steps.size(), kMostStepsAlone); ++tried) {
      const Program::Step& step = steps[steps.size() - 1 - tried];
      if (step.pick) continue;
      const Request alone{bind_step(step, values_, given_.arguments)};
      Observation seen = ask(alone);
      if (!seen.failure) continue;
      Study made = study_alone(lab_.session, Specimen(lab_, ask, alone, std::move(seen),
                                                      [](const Failure&) { return true; }));
      right_dtypes = made.right_dtypes;
      made.finding.id = id_of(failed_);
      // One value is too few to say what a gradient is.
      made.finding.text = given_.gradient ? failed_.message : made.message;
      as_one_step(
          made.finding,
          request_for(program_of_one_call(lab_.session.profile, made.minimal.call)).value());
      return std::move(made.finding);
    }
    return std::nullopt;
  }

  std::optional<Finding> shrunk_by_steps() {
    std::optional<Finding> finding;
    const auto fails = [&](const BoundProgram& bound) {
      const auto request = request_for(bound);
      // What has been compiled once need not be again.
      if (!request || (is_of_compilations(failed_) && !lab_.restart())) return false;
      const Observation seen = test(*request);
      if (!seen.failure) return false;
      finding = program_finding(*request, *seen.failure, earlier_);
      if (request->program.steps.size() > 1)
        finding->conditions.push_back({Factor::program, "several steps"});
      return true;
    };
    const BoundProgram whole{given_.program, given_.arguments};
    if (fails(whole)) shrink(whole, values_, fails);
    if (finding && is_of_compilations(failed_))
      finding->conditions.push_back({Factor::history, "an earlier run on other inputs"});
    if (finding) std::tie(finding->id, finding->text) = std::pair(id_of(failed_), finding->outcome);
    return finding;
  }

  std::optional<Finding> after_earlier_run() {
    for (const auto& [condition, program] : earlier_programs(lab_.session.profile, failed_)) {
      if (!lab_.restart()) break;
      const Observation seen = of_this_law(lab_.try_law([&, &program = program](Probe& probe) {
        probe.get(earlier_.emplace(
            ProgramRequest{program, random_arguments(probe, program), given_.variant}));
        require_law(probe, given_);
      }));
      // Under a race, any one run can be right or wrong.
      if (!seen.failure || !lab_.restart() || !test(given_).is_right()) continue;
      Finding finding = program_finding(given_, *seen.failure, earlier_);
      finding.conditions.push_back({Factor::history, condition});
      finding.text = finding.outcome;
      return finding;
    }
    return std::nullopt;
  }

  Lab& lab_;
  const Failure& failed_;
  const ProgramRequest& given_;
  std::map<std::string, Array> values_;
  std::optional<ProgramRequest> earlier_;
};

}  // namespace

void investigate_program_laws(const Session& session, RunResult& run) {
  Lab lab(session, budget_of(run) / 2, Lab::Compiles::every_call);
  struct Known {
    const CaseResult* first;
    std::set<DType> right_dtypes;
  };
  std::vector<CaseResult*> open;
  for (CaseResult& result : run.cases) {
    if (!is_failure(result.outcome) || !result.failure->sent_program || result.failure->finding)
      continue;
    const Failure& failed = *result.failure;
    const bool differs = failed.symptom == Symptom::compiled_differs;
    if (is_of_compilations(failed) || (differs && !session.profile.has_oracle()) ||
        (failed.sent_program->gradient && (differs || failed.symptom == Symptom::law_broken)))
      open.push_back(&result);
  }
  std::ranges::stable_sort(open, {}, [](const CaseResult* one) { return one->failure->elements; });
  std::vector<Known> known;
  size_t studies = 0;
  for (CaseResult* result : open) {
    Failure& failed = *result->failure;
    const auto found = std::ranges::find_if(known, [&](const Known& one) {
      const Failure& first = *one.first->failure;
      // What is said of a gradient, and of a draw's parameters, may not hold of another.
      return one.first->rule == result->rule && are_of_one_law(first, failed) &&
             (!failed.sent_program->gradient || first.message == failed.message) &&
             !first.finding->needs_any({Factor::parameters}) &&
             !(failed.sent_program->gradient &&
               one.right_dtypes.contains(failed.sent_program->gradient->weights.dtype));
    });
    if (found != known.end()) {
      failed.finding = found->first->failure->finding;
    } else if (++studies <= kMostProgramLawStudies) {
      ProgramLawStudy study(lab, failed);
      if (auto finding = study.carry_out()) {
        failed.finding = std::make_shared<Finding>(std::move(*finding));
        known.push_back({result, study.right_dtypes});
      }
    }
  }
}

}  // namespace conform
