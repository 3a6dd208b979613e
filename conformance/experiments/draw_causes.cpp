#include "conformance/experiments/draw_causes.hpp"

#include "conformance/compare/draw_laws.hpp"
#include "conformance/experiments/rare_counts.hpp"
#include "conformance/experiments/survey.hpp"

namespace conform {
namespace {

constexpr size_t kMostDrawStudies = 24;

struct StudiedDraw {
  DrawLaw law;
  Study study;
  std::shared_ptr<Finding> finding;
  const Failure* first;

  [[nodiscard]] bool explains(const Failure& failed) const {
    const Call& call = failed.sent->call;
    const bool has_parameters = finding->needs_any({Factor::parameters});
    // A fault of the parameters has other limits in each dtype. Any other would have shown there.
    if (call.op != finding->op || (study.right_dtypes.contains(call.dtype) && !has_parameters) ||
        !meets(*failed.sent, study.needs))
      return false;
    const DrawLaw broken = draw_law_of(failed).value();
    // A rare value moves no count, and one stuck element no count of a long draw.
    if (study.wrong_share) return broken == law && failed.grounds == kOutOfItsRange;
    if (law == DrawLaw::variation && broken != law)
      return failed.elements <= 64 * finding->elements || broken == DrawLaw::no_repeat ||
             failed.grounds == kOutOfItsRange;
    return broken >= law || finding->id == kCoarse || finding->id == kConstant;
  }
};

}  // namespace

void investigate_draws(Lab& lab, RunResult& run) {
  std::vector<CaseResult*> open;
  for (CaseResult& result : run.cases) {
    if (is_failure(result.outcome) && result.failure->sent && !result.failure->finding &&
        draw_law_of(*result.failure))
      open.push_back(&result);
  }
  // A long draw says more than a short one does, and costs less than a very long one.
  std::ranges::stable_sort(open, {}, [](const CaseResult* result) {
    constexpr int kUsualBits = 17;
    const Failure* failed = &*result->failure;
    return std::tuple(draw_law_of(*failed), failed->sent->call.op,
                      std::abs(static_cast<int>(std::bit_width(failed->elements)) - kUsualBits));
  });
  std::vector<StudiedDraw> known;
  size_t studies = 0;
  const auto explain_each = [&](const std::function<std::optional<Study>(const CaseResult&)>&
                                    study) {
    for (CaseResult* result : open) {
      Failure& failed = *result->failure;
      if (failed.finding) continue;
      const auto found =
          std::ranges::find_if(known, [&](const StudiedDraw& one) { return one.explains(failed); });
      if (found != known.end()) {
        failed.finding = found->finding;
      } else if (auto made = study(*result)) {
        failed.finding = std::make_shared<Finding>(made->finding);
        known.push_back({draw_law_of(failed).value(), std::move(*made), failed.finding, &failed});
      }
    }
  };
  explain_each([&](const CaseResult& result) {
    return ++studies <= kMostDrawStudies ? study_draws(lab, *result.failure) : std::nullopt;
  });
  // Rare counts have a lab of their own, since one can use it up. A survey has said what some are.
  Lab rare(lab.session, budget_of(run));
  for (const StudiedDraw& one : known) {
    if (!one.study.wrong_share || one.first->grounds != kWrongFrequencies ||
        !one.finding->conditions.empty())
      continue;
    if (auto made = study_rare_count(rare, *one.first, kMostSurveyed)) {
      if (!one.finding->text.empty())
        std::tie(made->finding.id, made->finding.text, made->finding.layer) =
            std::tie(one.finding->id, one.finding->text, one.finding->layer);
      *one.finding = std::move(made->finding);
    }
  }
  explain_each([&](const CaseResult& result) {
    return result.failure->grounds == kWrongFrequencies && result.compared > kMostSurveyed
               ? study_rare_count(rare, *result.failure, result.compared)
               : std::nullopt;
  });
}

}  // namespace conform
