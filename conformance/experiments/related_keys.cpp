#include "conformance/experiments/related_keys.hpp"

#include "conformance/diagnosis/kinship.hpp"
#include "conformance/experiments/cohort_study.hpp"
#include "conformance/experiments/relatives_study.hpp"

namespace conform {
namespace {

constexpr size_t kMostStudiesOfRelatives = 16;

// It will be shown under the cause of a failure that has been studied.
bool is_follower(const RunResult& run, const CaseResult& result) {
  return std::ranges::any_of(run.cases, [&](const CaseResult& root) {
    return is_failure(root.outcome) && root.failure->finding && follows_from(result, root);
  });
}

void investigate_relatives(Lab& lab, RunResult& run) {
  std::vector<CaseResult*> open;
  for (CaseResult& result : run.cases) {
    if (is_failure(result.outcome) && result.failure->relatives) open.push_back(&result);
  }
  std::ranges::stable_sort(open, {}, [](const CaseResult* one) {
    const Relatives& pair = *one->failure->relatives;
    // The roots of a batch are related in ways that a lineage does not show.
    return std::tuple(pair.one.root != pair.other.root,
                      pair.one.steps.size() + pair.other.steps.size(), pair.length);
  });
  std::vector<std::pair<StudiedRelatives, std::shared_ptr<Finding>>> known;
  size_t studies = 0;
  for (CaseResult* result : open) {
    Failure& failed = *result->failure;
    const auto found = std::ranges::find_if(
        known, [&](const auto& one) { return one.first.explains(*failed.relatives); });
    if (found != known.end()) {
      failed.finding = found->second;
    } else if (is_follower(run, *result) || ++studies > kMostStudiesOfRelatives) {
      continue;
    } else if (const auto studied = study_relatives(lab, *failed.relatives)) {
      failed.finding = std::make_shared<Finding>(studied->finding);
      known.emplace_back(*studied, failed.finding);
    }
  }
}

void investigate_cohorts(Lab& lab, RunResult& run) {
  for (CaseResult& result : run.cases) {
    if (!is_failure(result.outcome) || !result.failure->cohort || is_follower(run, result))
      continue;
    if (const auto found = study_cohort(lab, *result.failure->cohort))
      result.failure->finding = std::make_shared<Finding>(*found);
  }
}

}  // namespace

void investigate_related_keys(const Session& session, RunResult& run) {
  // A lab of its own, since wrong draws, which these laws follow from, can use up the other.
  Lab lab(session, budget_of(run) / 4);
  investigate_relatives(lab, run);
  investigate_cohorts(lab, run);
}

}  // namespace conform
