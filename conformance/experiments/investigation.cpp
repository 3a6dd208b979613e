#include "conformance/experiments/investigation.hpp"

#include "conformance/cases/rule.hpp"
#include "conformance/cases/self_laws.hpp"
#include "conformance/diagnosis/causes.hpp"
#include "conformance/diagnosis/hypotheses.hpp"
#include "conformance/experiments/asks.hpp"
#include "conformance/experiments/clashes.hpp"
#include "conformance/experiments/decisions.hpp"
#include "conformance/experiments/draw_causes.hpp"
#include "conformance/experiments/prediction.hpp"
#include "conformance/experiments/program_law_study.hpp"
#include "conformance/experiments/programs.hpp"
#include "conformance/experiments/related_keys.hpp"
#include "conformance/experiments/repeatability.hpp"
#include "conformance/experiments/shared_streams.hpp"
#include "conformance/experiments/shuffles.hpp"
#include "conformance/experiments/study.hpp"
#include "conformance/experiments/unsteady.hpp"

namespace conform {
namespace {

constexpr size_t kMostStudies = 28;
// Each of the first studies starts in a new process. A later one does only if there is hidden
// state.
constexpr size_t kStudiesAfresh = 3;
constexpr size_t kMostAskedAgain = 300;
// Shares of an output that are wrong.
constexpr double kFewValues = 0.02;
constexpr double kMostValues = 0.4;

Look look_of(const Failure& failure) {
  return failure.evidence ? failure.evidence->grade.look : Look::unclear;
}

// Garbage may or may not leave the range.
bool could_look_alike(Look one, Look other) {
  const auto is_garbage = [](Look look) { return look == Look::far || look == Look::out_of_range; };
  return one == other || one == Look::unclear || other == Look::unclear ||
         (is_garbage(one) && is_garbage(other));
}

bool is_of_same_kind(const Failure& one, const Failure& other) {
  return one.symptom == other.symptom && one.grounds_start() == other.grounds_start() &&
         could_look_alike(look_of(one), look_of(other));
}

// Whether one request shows it, and can be asked again cheaply.
bool can_be_studied(const Lab& lab, const CaseResult& result) {
  constexpr std::array kSymptoms{
      Symptom::wrong_values, Symptom::key_changed,    Symptom::wrote_outside,
      Symptom::wrong_shape,  Symptom::refused_valid,  Symptom::error_reply,
      Symptom::crash,        Symptom::protocol_error, Symptom::timeout};
  if (!is_failure(result.outcome) || !result.failure->sent) return false;
  const Failure& failure = *result.failure;
  const bool has_oracle = lab.session.profile.has_oracle();
  if (const SelfLaw* law = self_law_of(failure))
    return has_oracle == law->is_beside_oracle &&
           law->applies(lab.session.profile, failure.sent->call);
  if (failure.symptom == Symptom::law_broken)
    return !has_oracle && failure.difference && lab.has_plain_twin(*failure.sent);
  return std::ranges::count(kSymptoms, failure.symptom) > 0 &&
         (failure.symptom != Symptom::wrong_values || (failure.difference && has_oracle));
}

class Investigation {
 public:
  Investigation(const Session& session, RunResult& run, const std::function<Rerun(size_t)>& rerun)
      : session_(session), run_(run), rerun_(rerun), lab_(session, budget_of(run)) {}

  void carry_out() {
    if (!session_.profile.has_oracle()) investigate_repeatability(lab_, run_, rerun_);
    assign_causes(run_);
    std::set<size_t> named;
    for (const Cause& cause : std::vector(run_.causes)) {
      if (cause.reproduced && confirm(cause)) named.insert(cause.cases.begin(), cause.cases.end());
    }
    std::vector<size_t> open;
    for (size_t index = 0; index < run_.cases.size(); ++index) {
      if (can_be_studied(lab_, run_.cases[index]) && !named.contains(index) &&
          lab_.can_ask(*failure(index).sent))
        open.push_back(index);
    }
    // In the order of their looks, and of those the smallest first. An empty output shows least.
    std::stable_sort(open.begin(), open.end(), [&](size_t a, size_t b) {
      const auto order = [&](size_t index) {
        const Look look = look_of(failure(index));
        const bool is_range_of_floats =
            look == Look::out_of_range && failure(index).sent->call.op != Op::randint;
        return std::pair(is_range_of_floats ? Look::far : look, failure(index).elements - 1);
      };
      return order(a) < order(b);
    });
    const auto explain_each = [&](bool hangs) {
      lab_.expect_hangs(hangs);
      for (const size_t index : open) {
        if ((failure(index).symptom == Symptom::timeout) == hangs && !explain_by_known(index) &&
            studies_ < kMostStudies)
          study(index, open);
      }
      lab_.expect_hangs(false);
    };
    explain_each(false);
    investigate_decisions(lab_, run_);
    if (!session_.profile.has_oracle()) {
      investigate_clashes(lab_, run_);
      investigate_shuffles(lab_, run_);
      investigate_draws(lab_, run_);
    }
    // These go last, since they may use up the lab.
    explain_each(true);
    note_exceptions();
    if (unsteady_) blame_laws_on(unsteady_);
    if (!session_.profile.has_oracle()) investigate_related_keys(session_, run_);
    investigate_programs(session_, run_);
    investigate_program_laws(session_, run_);
    session_.backend.finish();
  }

 private:
  struct Known {
    std::shared_ptr<Finding> finding;
    std::vector<Need> needs;
    const Failure* first;
    std::optional<double> wrong_share;
    std::set<DType> right_dtypes;
  };

  Failure& failure(size_t index) { return *run_.cases[index].failure; }

  Repeats begin_study(const Failure& failed) {
    if (++studies_ <= kStudiesAfresh || unsteady_) lab_.restart();
    return repeat(lab_, ask_for(lab_, failed), failed);
  }

  // A known fault that gives the bytes received is shrunk like any other. It must also foretell the
  // replies to further calls. Bytes that are far from right count as proof that it is there.
  bool confirm(const Cause& cause) {
    const auto all = hypotheses_for(session_.profile);
    const size_t own = std::ranges::find(all, find_mutant(cause.id)) - all.begin();
    Failure& smallest = failure(cause.cases.front());
    if (!smallest.sent || studies_ >= kMostStudies) return true;
    const Repeats repeats = begin_study(smallest);
    if (repeats.constancy == Constancy::unknown) return true;

    const auto is_foretold = [own](const Failure& seen) {
      return seen.evidence && seen.evidence->hypotheses[own] == 'y';
    };
    bool holds = repeats.constancy == Constancy::constant;
    if (holds) {
      const Study made = study_alone(
          session_, Specimen(lab_, usual_ask(lab_), *smallest.sent, repeats.failing, is_foretold));
      const bool is_proved = std::ranges::any_of(cause.cases, [&](size_t index) {
        return look_of(failure(index)) == Look::far && !failure(index).evidence->grade.is_constant;
      });
      // No known fault has to do with views.
      holds = !made.witness.key_view && !made.witness.out_view &&
              foretells(lab_, *all[own], is_proved, made.witness,
                        made.wrong_share.value_or(1) < kFewValues);
      if (holds) smallest.finding = std::make_shared<Finding>(made.finding);
      if (holds) smallest.finding->id = cause.id;
    }
    if (holds) return true;
    for (const size_t index : cause.cases) {
      // Faults that gave the same bytes fall with it.
      std::ranges::replace(failure(index).evidence->hypotheses, 'y', 'n');
    }
    return false;
  }

  static bool explains(const Known& known, const Failure& failed) {
    const Failure& first = *known.first;
    // Each study of a crash costs restarts, so its conditions are taken to hold for any operation.
    const bool is_general = costs_a_restart(failed.symptom) && !known.needs.empty();
    if ((known.finding->op != failed.sent->call.op && !is_general) ||
        !meets(*failed.sent, known.needs))
      return false;
    // A fault of the parameters has other limits in each dtype, and looks the same there. Any other
    // would have shown there.
    const auto look = [](const Failure& one) {
      return std::pair(look_of(one), one.evidence && one.evidence->grade.is_constant);
    };
    if (known.right_dtypes.contains(failed.sent->call.dtype) &&
        (!known.finding->needs_any({Factor::parameters}) || look(first) != look(failed)))
      return false;
    const auto& difference = failed.difference;
    // What goes wrong in few values does not explain what is wrong in most.
    if (difference && difference->wrong > 16 && 2 * difference->wrong > difference->compared &&
        known.wrong_share.value_or(1) < kFewValues)
      return false;
    // Garbage in most values can look like anything, under odd parameters or in a short output.
    const bool hides_all = first.symptom == failed.symptom && look_of(first) == Look::far &&
                           known.wrong_share.value_or(known.needs.empty() ? 0 : 1) >= kMostValues &&
                           look_of(failed) != Look::unwritten;
    return hides_all || is_of_same_kind(first, failed);
  }

  // A study sees a few dozen calls, and the cases that it is to explain may go against it.
  void note_exceptions() {
    assign_causes(run_);
    for (const Cause& cause : run_.causes) {
      for (const Known& known : known_) {
        if (known.finding != cause.finding) continue;
        for (size_t at = 0; at < known.needs.size(); ++at) {
          known.finding->conditions[at].has_exceptions =
              std::ranges::any_of(cause.cases, [&](size_t index) {
                const auto& sent = failure(index).sent;
                return sent && !failure(index).is_of_many_calls() &&
                       sent->call.op == known.finding->op && !known.needs[at].is_met(*sent);
              });
        }
      }
    }
  }

  // Whether `seen` is of a known fault that spares the length of `failed`, which shrinking must
  // not slip into.
  [[nodiscard]] bool is_of_other_lengths(const Failure& failed, const Failure& seen) const {
    const auto spares_it = [&](const Need& need) {
      return need.condition.factor == Factor::tail && !need.condition.is_example &&
             !need.is_met(*failed.sent);
    };
    return axes_of(failed.sent->call).size() == 1 && seen.sent &&
           std::ranges::any_of(known_, [&](const Known& known) {
             return known.first->kind.feature == failed.kind.feature &&
                    std::ranges::any_of(known.needs, spares_it) && explains(known, seen);
           });
  }

  bool explain_by_known(size_t index) {
    Failure& failed = failure(index);
    if (failed.finding) return true;
    for (const Known& known : known_) {
      if (!explains(known, failed)) continue;
      failed.finding = known.finding;
      return true;
    }
    return unsteady_ && explain_as_unsteady(index);
  }

  // A reply that is not the same again has no other cause.
  bool explain_as_unsteady(size_t index) {
    Failure& failed = failure(index);
    if (failed.symptom != unsteady_symptom_) return false;
    if (++asked_again_ <= kMostAskedAgain) {
      const auto is_same_again = [&] {
        const Observation seen = ask_for(lab_, failed)(*failed.sent);
        return seen.failure && are_alike(*seen.failure, failed);
      };
      // The first may still be spoilt by the call before it.
      int same = 0;
      while (same < 2 && is_same_again()) ++same;
      if (same == 2) return false;
    }
    attribute(failed, unsteady_);
    return true;
  }

  static void attribute(Failure& failed, const std::shared_ptr<Finding>& finding) {
    failed.finding = finding;
    if (finding->id == kHiddenState && failed.symptom == Symptom::wrong_values)
      failed.symptom = Symptom::hidden_state;
  }

  // Where two replies clashed, and each was right when it was asked for again.
  void blame_laws_on(const std::shared_ptr<Finding>& finding) {
    for (CaseResult& result : run_.cases) {
      if (is_failure(result.outcome) && result.failure->symptom == Symptom::law_broken &&
          result.failure->difference && !result.failure->each_is_allowed &&
          !result.failure->finding && session_.profile.has_oracle())
        result.failure->finding = finding;
    }
  }

  void study(size_t index, const std::vector<size_t>& open) {
    Failure& failed = failure(index);
    const u64 unanswered = lab_.unanswered();
    const Repeats repeats = begin_study(failed);
    if (repeats.constancy == Constancy::unknown) return;
    if (repeats.constancy != Constancy::constant) {
      // The law that was broken may not be the one that the lab tries, and a late reply may come of
      // a busy machine.
      if (failed.symptom == Symptom::law_broken || failed.symptom == Symptom::timeout) return;
      // The oracle need not agree with a user's vectors.
      if (repeats.constancy == Constancy::right && run_.cases[index].rule == kUserVectorsRule)
        return;
      if (!unsteady_) {
        unsteady_ = std::make_shared<Finding>(unsteady_finding(index, repeats, open));
        unsteady_symptom_ = failed.symptom;
      }
      if (failed.symptom == unsteady_symptom_) attribute(failed, unsteady_);
      return;
    }
    const Failure first = *repeats.failing.failure;
    // A range that is left is a bug of its own, whatever else is wrong with the integers.
    const bool must_leave_range =
        look_of(first) == Look::out_of_range && failed.sent->call.op == Op::randint;
    const auto study_by = [&](const Ask& ask) {
      return study_alone(
          session_, Specimen(lab_, ask, *failed.sent, repeats.failing, [&](const Failure& seen) {
            return is_of_same_kind(first, seen) &&
                   (!must_leave_range || look_of(seen) == Look::out_of_range) &&
                   !is_of_other_lengths(failed, seen);
          }));
    };
    Study made = study_by(ask_for(lab_, failed));
    // Each experiment is much like the one before it, which a cache may take it for.
    if (first.evidence && ask_after_stranger(lab_)(made.minimal).is_right())
      made = study_by(ask_after_stranger(lab_));
    // Half a study would make a second cause of the same bug.
    const bool is_partial = lab_.unanswered() > unanswered;
    if (is_partial && std::ranges::any_of(known_, [&](const Known& known) {
          return is_of_same_kind(*known.first, failed);
        }))
      return;
    if (self_law_of(failed) != nullptr) made.finding.text = made.message;
    // One short draw does not show how the shortfall grows with the length.
    if (failed.grounds == kStateStands) {
      const Observation bulk =
          ask_for(lab_, failed)(regrouped(session_.profile, made.minimal, 0, {}, kTellingLength));
      if (bulk.failure && bulk.failure->grounds == kStateStands &&
          bulk.failure->message != made.message)
        made.finding.where = bulk.failure->message;
    }
    // How long the lab waited is not the same in each run.
    if (failed.symptom == Symptom::timeout) made.finding.outcome = failed.message;
    failed.finding = std::make_shared<Finding>(std::move(made.finding));
    known_.push_back(
        {failed.finding, std::move(made.needs), &failed, made.wrong_share, made.right_dtypes});
  }

  Finding unsteady_finding(size_t index, const Repeats& repeats, const std::vector<size_t>& open) {
    const Failure& failed = failure(index);
    if (repeats.constancy != Constancy::right)
      return finding_of_repeats(lab_, usual_ask(lab_), repeats);
    // The first of its kind has the shortest history.
    size_t first = index;
    for (const size_t other : open) {
      if (other < first && !failure(other).finding && failure(other).symptom == failed.symptom &&
          failure(other).sent->call.op == failed.sent->call.op)
        first = other;
    }
    if (first != index && !(lab_.restart() && lab_.ask(*failure(first).sent).is_right()))
      first = index;
    return finding_of_history(lab_, usual_ask(lab_), failure(first), rerun_(first));
  }

  const Session& session_;
  RunResult& run_;
  const std::function<Rerun(size_t)>& rerun_;
  Lab lab_;
  std::vector<Known> known_;
  std::shared_ptr<Finding> unsteady_;  // of replies that depend on more than their request
  Symptom unsteady_symptom_ = Symptom::wrong_values;
  size_t studies_ = 0;
  size_t asked_again_ = 0;
};

}  // namespace

void investigate(const Session& session, RunResult& run,
                 const std::function<Rerun(size_t)>& rerun) {
  if (run.failures() > 0) Investigation(session, run, rerun).carry_out();
}

}  // namespace conform
