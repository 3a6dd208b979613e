#include "conformance/experiments/draw_causes.hpp"

#include "conformance/compare/draw_laws.hpp"
#include "conformance/experiments/study.hpp"

namespace conform {
namespace {

constexpr size_t kMostDrawStudies = 24;

struct StudiedDraw {
  DrawLaw law;
  Study study;
  std::shared_ptr<Finding> finding;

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
  std::vector<Failure*> open;
  for (CaseResult& result : run.cases) {
    if (is_failure(result.outcome) && result.failure->sent && !result.failure->finding &&
        draw_law_of(*result.failure))
      open.push_back(&*result.failure);
  }
  // A long draw says more than a short one does, and costs less than a very long one.
  std::ranges::stable_sort(open, {}, [](const Failure* failed) {
    constexpr int kUsualBits = 17;
    return std::tuple(draw_law_of(*failed), failed->sent->call.op,
                      std::abs(static_cast<int>(std::bit_width(failed->elements)) - kUsualBits));
  });
  std::vector<StudiedDraw> known;
  size_t studies = 0;
  for (Failure* failed : open) {
    const auto found =
        std::ranges::find_if(known, [&](const StudiedDraw& one) { return one.explains(*failed); });
    if (found != known.end()) {
      failed->finding = found->finding;
    } else if (auto study =
                   ++studies <= kMostDrawStudies ? study_draws(lab, *failed) : std::nullopt) {
      failed->finding = std::make_shared<Finding>(study->finding);
      known.push_back({draw_law_of(*failed).value(), std::move(*study), failed->finding});
    }
  }
}

}  // namespace conform
