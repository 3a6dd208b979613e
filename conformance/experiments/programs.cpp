#include "conformance/experiments/programs.hpp"

#include <fmt/format.h>

#include "conformance/backend/request_json.hpp"
#include "conformance/diagnosis/program_identity.hpp"
#include "conformance/experiments/asks.hpp"
#include "conformance/experiments/study.hpp"
#include "vectors/programs/builder.hpp"
#include "vectors/programs/program_file.hpp"

namespace conform {
namespace {

// Each costs up to five new processes.
constexpr size_t kMostProgramsStudied = 6;
constexpr size_t kMostStepsTried = 8;

const Condition kCompiled{Factor::program, "a compiled program"};

ProgramRequest as_program(const Profile& profile, const Request& request) {
  auto [program, arguments] = program_of_one_call(profile, request.call);
  return {std::move(program), std::move(arguments), request.variant};
}

// Sends each call as a program of one step, so that it can be shrunk like any other.
class OneStepPrograms : public Backend {
 public:
  explicit OneStepPrograms(const Session& session)
      : session_(session), description_(session.description) {
    description_.traits.erase(Trait::next_key);
  }

  const Description& describe() override { return description_; }
  Reply call(const Request& request) override {
    ProgramReply compiled = run(as_program(session_.profile, request));
    Reply reply{.status = compiled.status,
                .message = compiled.message,
                .wrote_outside = compiled.wrote_outside};
    if (compiled.status != Status::ok) return reply;
    reply.data = std::move(compiled.outputs.front());
    reply.shape = std::exchange(reply.data.shape, {reply.data.size()});
    if (!compiled.keys.empty()) reply.key = compiled.keys.begin()->second;
    return reply;
  }
  ProgramReply run(const ProgramRequest& request) override { return session_.backend.run(request); }
  void set_impatient(bool is_impatient) override { session_.backend.set_impatient(is_impatient); }
  Ending finish() override { return session_.backend.finish(); }

 private:
  const Session& session_;
  Description description_;
};

class ProgramInvestigation {
 public:
  ProgramInvestigation(const Session& session, u64 elements)
      : backend_(session),
        session_{backend_,           session.profile, backend_.describe(),
                 session.hypotheses, session.seed,    session.variant},
        lab_(session_, elements, Lab::Compiles::every_call) {}

  // Without an experiment, if the fault of one step is known and this program has such a step.
  bool explain(Failure& failed) const {
    const std::vector<Call> calls = calls_of(*failed.sent_program);
    // A program that could not be shrunk to one draw has a fault of its own.
    if (!failed.program.empty() &&
        std::ranges::count_if(calls, [](const Call& call) { return draws(call.op); }) > 1)
      return false;
    for (const Known& known : known_) {
      const auto meets_needs = [&](const Call& call) {
        return (call.op == known.finding->op ? !known.right_dtypes.contains(call.dtype)
                                             : !known.needs.empty()) &&
               meets({call}, known.needs);
      };
      if (known.symptom != failed.symptom || std::ranges::none_of(calls, meets_needs)) continue;
      failed.finding = known.finding;
      return true;
    }
    return false;
  }

  // A backend often runs a program as it does a replayed graph, and then a fault of replay shows in
  // both.
  bool explain_as_replay(Failure& failed,
                         const std::map<Feature, std::shared_ptr<Finding>>& replayed) const {
    for (const Call& call : calls_of(*failed.sent_program)) {
      if (const auto found = replayed.find(call.feature()); found != replayed.end())
        failed.finding = found->second;
    }
    return failed.finding != nullptr;
  }

  void study(Failure& failed) {
    lab_.expect_hangs(failed.symptom == Symptom::timeout);
    find_cause(failed);
    lab_.expect_hangs(false);
    // How long the lab waited is not the same in each run.
    if (failed.finding && failed.symptom == Symptom::timeout)
      failed.finding->outcome = failed.message;
  }

 private:
  void find_cause(Failure& failed) {
    const ProgramRequest& request = *failed.sent_program;
    if (const Observation seen = afresh({}, request); seen.failure) {
      if (study_steps(failed) == Specimen::Answer::passes && request.program.steps.size() > 1)
        failed.finding = finding_of(request, seen, {Factor::program, "several steps"}, {});
      return;
    }
    // A reply that came late once may come of a busy machine.
    if (failed.symptom == Symptom::timeout) return;
    for (const auto& [condition, earlier] : earlier_runs(failed)) {
      const Observation seen = afresh(earlier, request);
      if (!seen.failure) continue;
      // Under a race, any one run can be right or wrong.
      if (afresh({}, request).is_right() && afresh(earlier, request).outputs == seen.outputs)
        failed.finding = finding_of(request, seen, {Factor::history, condition}, earlier);
      return;
    }
  }

  struct Known {
    Symptom symptom;
    std::shared_ptr<Finding> finding;
    std::vector<Need> needs;
    std::set<DType> right_dtypes;
  };

  [[nodiscard]] std::vector<Call> calls_of(const ProgramRequest& request) const {
    std::vector<Call> calls;
    for (auto& [step, call] : step_calls(session_.profile, request.program, request.arguments))
      calls.push_back(std::move(call));
    return calls;
  }

  Observation afresh(const std::optional<ProgramRequest>& earlier, const ProgramRequest& request) {
    if (!lab_.restart()) return {};
    if (earlier) lab_.ask(*earlier);
    return lab_.ask(request);
  }

  [[nodiscard]] std::vector<Named<ProgramRequest>> earlier_runs(const Failure& failed) const {
    const Profile& profile = session_.profile;
    Dice dice("experiments", 0);
    const auto on_new_inputs = [&](const Program& program) {
      ProgramRequest request{.program = program, .variant = failed.sent_program->variant};
      for (const auto& [input, shape] : program.inputs) {
        if (shape) {
          request.arguments.keys[input] = dice.keys(profile, {shape->begin(), shape->end() - 1});
        } else {
          request.arguments.values[input] = dice.within(profile.fold_values);
        }
      }
      return request;
    };
    std::vector<Named<ProgramRequest>> all;
    for (const auto& [condition, program] : earlier_programs(profile, failed))
      all.push_back({condition, on_new_inputs(program)});
    return all;
  }

  // Compiles each step alone, and studies the first that fails.
  Specimen::Answer study_steps(Failure& failed) {
    using enum Specimen::Answer;
    const std::vector<Call> calls = calls_of(*failed.sent_program);
    if (!lab_.restart()) return unknown;
    bool all_pass = calls.size() <= kMostStepsTried;
    for (const Call& call : std::span(calls).last(std::min(calls.size(), kMostStepsTried))) {
      const Observation seen = lab_.ask(Request{call});
      all_pass &= seen.is_right();
      if (!seen.failure) continue;
      Study made = study_alone(
          session_, Specimen(lab_, usual_ask(lab_), {call}, seen, [&](const Failure& other) {
            return other.symptom == seen.failure->symptom;
          }));
      Finding& finding = made.finding;
      as_one_step(finding, as_program(session_.profile, made.minimal));
      failed.finding = std::make_shared<Finding>(std::move(finding));
      known_.push_back({failed.symptom, failed.finding, std::move(made.needs), made.right_dtypes});
      return fails;
    }
    return all_pass ? passes : unknown;
  }

  [[nodiscard]] std::shared_ptr<Finding> finding_of(
      const ProgramRequest& request, const Observation& seen, const Condition& condition,
      const std::optional<ProgramRequest>& earlier) const {
    Finding finding = program_finding(request, *seen.failure, earlier);
    finding.conditions.push_back(condition);
    if (const auto identity = identify_in_program(session_.profile, session_.description.normal,
                                                  request, seen.outputs, earlier)) {
      finding.id = identity->id;
      finding.text = identity->text;
    }
    return std::make_shared<Finding>(std::move(finding));
  }

  OneStepPrograms backend_;
  Session session_;
  Lab lab_;
  std::vector<Known> known_;
};

}  // namespace

std::vector<Named<Program>> earlier_programs(const Profile& profile, const Failure& failed) {
  std::vector<Named<Program>> all{{"an earlier run on other inputs", failed.sent_program->program}};
  if (failed.program.empty()) return all;
  const Field file = Field::parse(failed.program, "a shrunk program", Spelling::relaxed);
  if (const auto after = read_program_file(file, profile).after)
    all.push_back({"an earlier program that is much like it", *after});
  return all;
}

Finding program_finding(const ProgramRequest& request, const Failure& seen,
                        const std::optional<ProgramRequest>& earlier) {
  return {.id = name(seen.symptom),
          .conditions = {kCompiled},
          .minimal = json_line(request_json(request)),
          .earlier = earlier ? json_line(request_json(*earlier)) : "",
          .summary = seen.request,
          .outcome = seen.message,
          .elements = request.program.steps.size()};
}

void as_one_step(Finding& finding, const ProgramRequest& program) {
  finding.minimal = json_line(request_json(program));
  finding.summary = "a program of one step: " + finding.summary;
  finding.conditions.insert(finding.conditions.begin(), kCompiled);
}

void investigate_programs(const Session& session, RunResult& run) {
  if (!session.profile.has_oracle()) return;
  std::vector<CaseResult*> open;
  std::map<Feature, std::shared_ptr<Finding>> replayed;
  for (CaseResult& result : run.cases) {
    if (result.failure && result.failure->finding &&
        result.failure->finding->needs_any({Factor::replay}))
      replayed.try_emplace(result.failure->sent->call.feature(), result.failure->finding);
    // A law needs more than the outputs.
    if (is_failure(result.outcome) && result.failure->sent_program &&
        !result.failure->sent_program->gradient && !result.failure->finding &&
        result.failure->symptom != Symptom::law_broken)
      open.push_back(&result);
  }
  // Hangs go last, since they may use up the lab.
  std::ranges::stable_sort(open, {}, [](const CaseResult* one) {
    return std::pair(one->failure->symptom == Symptom::timeout, one->failure->elements);
  });
  ProgramInvestigation investigation(session, budget_of(run) / 2);
  // The programs of a rule are alike, so one is studied, unless that explains only some.
  std::set<std::string> rules;
  size_t studies = 0;
  for (CaseResult* result : open) {
    Failure& failed = *result->failure;
    // A larger program has not been shrunk to what it needs.
    if (failed.symptom == Symptom::compiled_differs && failed.elements <= 2 &&
        investigation.explain_as_replay(failed, replayed))
      continue;
    if (investigation.explain(failed) || rules.contains(result->rule) ||
        ++studies > kMostProgramsStudied)
      continue;
    investigation.study(failed);
    if (failed.finding && !investigation.explain(failed)) rules.insert(result->rule);
  }
}

}  // namespace conform
