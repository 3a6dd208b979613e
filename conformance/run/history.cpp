#include "conformance/run/history.hpp"

#include <algorithm>

#include "conformance/cases/attempt.hpp"
#include "conformance/diagnosis/causes.hpp"
#include "conformance/experiments/repeats.hpp"

namespace conform {
namespace {

// Each look for hidden state restarts the backend, so only the first few causes get one.
constexpr size_t kCausesRetried = 4;
constexpr size_t kProgramsRetried = 2;  // of each rule

// Passes requests on, and keeps those that the present process has met.
class Journal : public Backend {
 public:
  explicit Journal(Backend& backend) : backend_(backend) {}

  const Description& describe() override { return backend_.describe(); }
  Reply call(const Request& request) override {
    requests.emplace_back(request);
    return backend_.call(request);
  }
  ProgramReply run(const ProgramRequest& request) override {
    requests.emplace_back(request);
    return backend_.run(request);
  }
  Ending finish() override {
    requests.clear();
    return backend_.finish();
  }

  std::vector<AnyRequest> requests;

 private:
  Backend& backend_;
};

}  // namespace

void History::note_failure(size_t index, size_t first_in_process) {
  first_in_process_[index] = first_in_process;
}

// What the last of these cases comes to when a new process runs only them.
CaseResult History::run_afresh(const std::vector<const Case*>& cases) {
  CaseResult result;
  for (const Case* one : cases) result = attempt(session_, *one).result;
  session_.backend.finish();
  return result;
}

// Whether a new process that runs these cases fails at the request that the last one failed at.
bool History::reproduces(const std::vector<size_t>& indices) {
  std::vector<const Case*> cases(indices.size());
  std::transform(indices.begin(), indices.end(), cases.begin(),
                 [&](size_t index) { return cases_[index]; });
  const CaseResult again = run_afresh(cases);
  // A transcript may not have these calls, and then shows nothing to the contrary.
  if (again.outcome == Outcome::skipped) return true;
  return again.failure && again.failure->request == run_.cases[indices.back()].failure->request;
}

// Ever more of the cases before it, until it fails as it did.
Rerun History::rerun(size_t index, bool is_whole) {
  const Failure& failure = *run_.cases[index].failure;
  const size_t before = index - first_in_process_.at(index);
  for (const size_t count :
       std::set<size_t>{0, std::min<size_t>(before, 1), std::min<size_t>(before, 32), before}) {
    Journal journal(session_.backend);
    journal.finish();
    CaseResult again;
    for (size_t i = index - count; i <= index; ++i) {
      // What crashed, or was set aside for that, was not met by this process.
      if (i == index || run_.cases[i].outcome != Outcome::skipped)
        again = attempt(session_.through(journal), *cases_[i]).result;
    }
    if (again.outcome == Outcome::skipped) return {};
    if (!again.failure || again.failure->request != failure.request ||
        !are_alike(*again.failure, failure))
      continue;
    // A law may have made more calls before it blamed this one.
    std::vector<AnyRequest>& requests = journal.requests;
    const auto blamed =
        std::find_if(requests.rbegin(), requests.rend(), [&](const AnyRequest& any) {
          return std::holds_alternative<Request>(any) &&
                 std::get<Request>(any).call == failure.sent->call;
        });
    if (blamed != requests.rend()) requests.erase(std::prev(blamed.base()), requests.end());
    return {Rerun::Outcome::same, std::move(requests)};
  }
  return {is_whole ? Rerun::Outcome::other : Rerun::Outcome::unknown};
}

bool History::could_depend_on_history(size_t index) const {
  const Symptom symptom = run_.cases[index].failure->symptom;
  // A hang would cost its time-out again.
  return first_in_process_.contains(index) && symptom != Symptom::timeout &&
         symptom != Symptom::unexpected_pass && symptom != Symptom::missing_operation &&
         symptom != Symptom::wrong_profile;
}

void History::retry(const Cause& cause) {
  const size_t smallest = cause.cases.front();
  // Other findings have shown that one request is enough.
  if (!could_depend_on_history(smallest) ||
      (cause.finding && cause.id != kHiddenState && !cause.finding->needs_any({Factor::history})))
    return;
  const bool fails_alone = reproduces({smallest});
  if (fails_alone && cause.id != kHiddenState) return;

  for (const size_t index : cause.cases) {
    if (first_in_process_.contains(index))
      run_.cases[index].failure->command = command_with_history(index);
  }
  std::string& again = run_.cases[smallest].failure->command;
  if (fails_alone) {
    again = command({smallest});
  } else if (smallest > 0 && reproduces({smallest - 1, smallest})) {
    again = command({smallest - 1, smallest});
  }
}

void History::investigate_failures(bool is_whole) {
  investigate(session_, run_, [&](size_t index) { return rerun(index, is_whole); });
  assign_causes(run_);
  for (const Cause& cause :
       std::span(run_.causes).first(std::min(run_.causes.size(), kCausesRetried)))
    retry(cause);
  drop_programs_that_need_history();
}

// A shrunk program is worth saving only if it fails without the programs of earlier cases. At this
// point, only failures that history may explain have a replay command.
void History::drop_programs_that_need_history() {
  std::map<const Rule*, size_t> tried;
  for (size_t i = 0; i < cases_.size(); ++i) {
    std::optional<Failure>& failure = run_.cases[i].failure;
    if (!failure || failure->program.empty() || failure->command.empty()) continue;
    const CaseResult again =
        ++tried[cases_[i]->rule] <= kProgramsRetried ? run_afresh({cases_[i]}) : CaseResult{};
    failure->program = again.failure ? again.failure->program : "";
  }
}

void History::add_replay_commands() {
  for (size_t i = 0; i < cases_.size(); ++i) {
    std::optional<Failure>& failure = run_.cases[i].failure;
    if (failure && failure->command.empty()) failure->command = command({i});
  }
}

std::string History::command(const std::vector<size_t>& indices) const {
  Selection selection{.seed = run_.selection.seed, .variant = run_.selection.variant};
  for (const size_t index : indices) {
    selection.tier = std::max(selection.tier, cases_[index]->tier_for(run_.backend));
    selection.filters.push_back(escape_glob(cases_[index]->id));
  }
  const bool needs_list = run_.cases[indices.back()].failure->symptom == Symptom::unexpected_pass;
  return command_for_ ? command_for_(selection, needs_list) : "";
}

std::string History::command_with_history(size_t index) const {
  Selection selection = run_.selection;
  selection.from = cases_[first_in_process_.at(index)]->id;
  selection.to = cases_[index]->id;
  // On the way there, waived cases must not stop the run.
  return command_for_ ? command_for_(selection, true) : "";
}

}  // namespace conform
