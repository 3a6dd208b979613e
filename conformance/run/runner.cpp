#include "conformance/run/runner.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>

#include "conformance/cases/attempt.hpp"
#include "conformance/diagnosis/causes.hpp"
#include "conformance/diagnosis/hypotheses.hpp"
#include "conformance/diagnosis/other_profile.hpp"
#include "conformance/results/verdict.hpp"
#include "conformance/run/draft.hpp"
#include "conformance/run/jobs.hpp"
#include "conformance/run/select.hpp"

namespace conform {
namespace {

// A run is not worth finishing once crashes and hangs that nobody expected have cost this much.
constexpr double kMostSecondsLost = 300;

class Run {
 public:
  Run(Backend& backend, const Profile& profile, const std::vector<Case>& all,
      const RunOptions& options)
      : all_(all),
        options_(options),
        hypotheses_(profile, options.unknown_faults),
        session_{backend,
                 profile,
                 run_.backend,
                 hypotheses_,
                 options.selection.seed,
                 options.selection.variant,
                 options.selection.tier,
                 all.size()},
        waivers_(options.known_failures, profile, all),
        history_(session_, cases_, run_, options.command_for) {
    run_.suite_version = CONFORM_VERSION;
    run_.profile = profile.name;
    run_.selection = options.selection;
    run_.requirements = options.requirements;
    choose_cases();
  }

  RunResult execute() {
    const auto start = std::chrono::steady_clock::now();
    bool unavailable = false;
    try {
      unavailable = !greet();
      if (run_.message.empty()) judge();
    } catch (const Interrupted&) {
      run_.interrupted = true;
      run_.message = "interrupted";
    }
    for (CaseResult& result : run_.cases) {
      if (result.outcome == Outcome::not_run && result.reason.empty())
        result.reason = unavailable ? "the backend is unavailable" : "the run stopped early";
    }
    waivers_.report(run_);
    history_.add_replay_commands();
    assign_causes(run_);
    if (unavailable) {
      run_.verdict = Verdict::unavailable;
    } else {
      settle_verdict(run_);
    }
    run_.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    return std::move(run_);
  }

 private:
  void choose_cases() {
    const auto selected = select_cases(all_, run_.selection);
    std::vector<std::string> ids;
    std::set<const Rule*> rules;
    for (const Case* one : selected) {
      ids.push_back(one->id);
      if (rules.insert(one->rule).second)
        run_.rules.push_back({one->rule->id, one->rule->sentence, one->rule->spec});
    }
    run_.selected = ids.size();
    run_.selection_digest = digest_of_ids(ids);
    cases_ = narrow_cases(selected, run_.selection);
    for (const Case* one : cases_) run_.cases.push_back(result_for(*one));
  }

  // False if the backend is unavailable.
  bool greet() {
    try {
      run_.backend = session_.backend.describe();
    } catch (const BackendUnavailable& error) {
      run_.message = error.what();
      return false;
    } catch (const BackendLost& lost) {
      run_.message = fmt::format("the backend did not start: {}", lost.what());
      if (cases_.empty()) {
        run_.run_failures.push_back({RunFailure::Kind::unclean_exit, run_.message, lost.log});
      } else {
        record_loss(run_.cases.front(), {.request = "hello"}, lost);
      }
      return true;
    }
    const auto& variants = run_.backend.variants;
    if (session_.variant && std::count(variants.begin(), variants.end(), *session_.variant) == 0) {
      throw InputError(fmt::format("the backend has no variant \"{}\"; it has [{}]",
                                   *session_.variant, fmt::join(variants, ", ")));
    }
    note_unheeded_declines();
    return true;
  }

  void note_unheeded_declines() {
    std::set<const Rule*> rules;
    for (const Case& one : all_) rules.insert(one.rule);
    for (const std::string& glob : run_.backend.declines) {
      std::set<std::string> kept;
      bool matches = false;
      for (const Rule* rule : rules) {
        if (!glob_matches(glob, rule->id)) continue;
        matches = true;
        if (!rule->is_declined(session_.profile, run_.backend)) kept.insert(rule->id);
      }
      if (!kept.empty()) {
        run_.notices.push_back(
            fmt::format("hello declines {}, which under {} cannot be declined, and was judged",
                        fmt::join(kept, ", "), run_.profile));
      } else if (!matches && !run_.is_sweep()) {
        run_.notices.push_back(
            fmt::format("hello declines \"{}\", which is no rule of {}; see `conform list rules`",
                        glob, run_.profile));
      }
    }
  }

  void judge() {
    waivers_.check_witnesses(session_);
    run_all_cases();
    if (can_restart_ && options_.experiments) history_.investigate_failures(options_.jobs == 1);
    // A list from half a run would replace a whole one.
    if (options_.take_draft && run_.count(Outcome::not_run) == 0 && can_restart_)
      options_.take_draft(draft_known_failures(session_, all_, run_, waivers_));
  }

  void run_all_cases() {
    std::vector<std::unique_ptr<Backend>> others;
    while (others.size() + 1 < std::min(options_.jobs, cases_.size()))
      others.push_back(options_.connect());
    Jobs jobs(session_, cases_, waivers_, std::move(others), !options_.fail_fast, [this](size_t i) {
      if (options_.progress) options_.progress(i, cases_.size(), cases_[i]->id);
    });
    for (size_t i = 0; i < cases_.size() && run_.message.empty(); ++i) record(i, jobs.take(i));
    for (const Ending& ending : jobs.finish()) note_ending(ending);
    if (!jobs.complaint().empty())
      run_.notices.push_back("a job did not start, so the others ran its cases: " +
                             jobs.complaint());
  }

  void record(size_t index, Attempt made) {
    CaseResult& result = run_.cases[index] = std::move(made.result);

    const size_t first_in_process = first_in_process_;
    if (made.ending) {
      note_ending(*made.ending);
      first_in_process_ = index;
    }
    if (is_loss(result.outcome)) first_in_process_ = index + 1;
    if (result.outcome == Outcome::not_run)
      note_once({RunFailure::Kind::own_fault, result.reason + ", in " + result.id});
    if (made.lost_at_start) {
      can_restart_ = false;
      run_.message = "the backend did not start again as it was";
      return;
    }
    waivers_.apply(result);
    if (!is_failure(result.outcome)) return;
    history_.note_failure(index, first_in_process);
    if (is_loss(result.outcome)) seconds_lost_ += result.seconds;
    if (options_.fail_fast) run_.message = "a case failed, and --fail-fast was given";
    if (seconds_lost_ >= kMostSecondsLost)
      run_.message = fmt::format("crashes and time-outs have cost over {} s", kMostSecondsLost);
    stop_if_another_profile(*result.failure);
  }

  // Asks the backend once, at its first failure.
  void stop_if_another_profile(Failure& failure) {
    if (failure.symptom == Symptom::timeout || failure.symptom == Symptom::unexpected_pass ||
        std::exchange(profile_checked_, true)) {
      return;
    }
    if (const Profile* other = other_profile(session_.backend, session_.profile)) {
      failure.symptom = Symptom::wrong_profile;
      run_.message = failure.message = fmt::format(
          "the backend's answers are those of the profile {0}, not {1}; run with --profile={0}",
          other->name, run_.profile);
    }
  }

  void note_ending(const Ending& ending) {
    if (ending.kind == Ending::Kind::unclean)
      note_once({RunFailure::Kind::unclean_exit, ending.message, ending.log});
    if (ending.kind == Ending::Kind::slow && !std::exchange(ended_slowly_, true))
      run_.notices.push_back(ending.message);
  }

  void note_once(RunFailure failure) {
    if (!run_.has(failure.kind)) run_.run_failures.push_back(std::move(failure));
  }

  const std::vector<Case>& all_;
  const RunOptions& options_;
  RunResult run_;
  std::vector<const Case*> cases_;
  Hypotheses hypotheses_;
  Session session_;
  Waivers waivers_;
  History history_;
  size_t first_in_process_ = 0;
  double seconds_lost_ = 0;
  bool can_restart_ = true;
  bool profile_checked_ = false;
  bool ended_slowly_ = false;
};

bool shows_hidden_state(const RunResult& run) {
  return std::any_of(run.cases.begin(), run.cases.end(), [](const CaseResult& result) {
    return is_failure(result.outcome) && result.failure->symptom == Symptom::hidden_state;
  });
}

}  // namespace

RunResult run_cases(Backend& backend, const Profile& profile, const std::vector<Case>& all,
                    const RunOptions& options) {
  RunResult run = Run(backend, profile, all, options).execute();
  if (options.jobs == 1 || run.interrupted || !shows_hidden_state(run)) return run;

  // Hidden state depends on the cases that each process met, and only one job's can be replayed.
  RunOptions one_job = options;
  one_job.jobs = 1;
  RunResult again = Run(backend, profile, all, one_job).execute();
  again.seconds += run.seconds;
  if (again.failures() > 0) return again;
  run.notices.emplace_back(
      "these cases failed only with several jobs, so their replay commands may pass");
  return run;
}

}  // namespace conform
