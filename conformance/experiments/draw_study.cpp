// From a draw that breaks a law to its finding, where there is no oracle.
#include <fmt/format.h>

#include "conformance/diagnosis/draw_identity.hpp"
#include "conformance/experiments/study.hpp"
#include "conformance/experiments/survey.hpp"
#include "vectors/encoding/text.hpp"

namespace conform {
namespace {

class DrawStudy {
 public:
  DrawStudy(Lab& lab, Survey& survey, DrawLaw law, const Request& request, Observation seen)
      : session_(lab.session),
        survey_(survey),
        law_(law),
        specimen_(
            lab, [&survey](const Request& other) { return survey.ask(other); }, request,
            std::move(seen), [](const Failure&) { return true; }) {}

  Study carry_out(Draws draws) {
    Request witness = specimen_.request();
    drop_traits(specimen_);
    simplify_layout(specimen_);
    shorten();
    if (law_ == DrawLaw::distribution || law_ == DrawLaw::resolution) shrink_parameters(specimen_);
    if (specimen_.call() != witness.call && !survey_.is_rare()) {
      if (auto simpler = survey_.calibrate(specimen_.request()))
        std::tie(witness, draws) = std::pair(specimen_.request(), std::move(*simpler));
    }
    const FeaturesNeeded features =
        survey_.is_rare() ? FeaturesNeeded{} : features_needed(specimen_);
    const Surveyed surveyed{session_.profile, witness, session_.description.unit_interval, law_,
                            draws};
    const std::optional<DrawPart> part = survey_.is_rare() ? std::nullopt : locate_breach(surveyed);
    if (law_ == DrawLaw::variation) {
      shrink_sizes(specimen_, length());
    } else {
      note_layout();
      if (is_flat()) shrink_length(part);
    }

    Study study{bare_finding(*specimen_.seen().failure), specimen_.needs(), features.right_dtypes,
                witness, specimen_.request()};
    // A draw with too few values for a count cannot stand for one that has enough.
    if (survey_.is_rare()) study.wrong_share = 0;
    const Identity identity = identify(surveyed);
    Finding& finding = study.finding;
    finding.id = identity.id;
    finding.text = identity.text;
    finding.layer = identity.layer;
    finding.features = features.conditions;
    finding.dtypes = features.wrong_dtypes;
    if (part)
      finding.where =
          fmt::format("in draws of {}, only where {}", grouped(draws.length), part->phrase);
    for (const Need& need : study.needs) finding.conditions.push_back(need.condition);
    return study;
  }

 private:
  using Answer = Specimen::Answer;

  [[nodiscard]] bool is_flat() const { return specimen_.call().shape.size() == 1; }
  [[nodiscard]] u64 length() const { return specimen_.elements(); }
  [[nodiscard]] Request of_length(u64 other) const {
    return resized(session_.profile, specimen_.request(), 0, other);
  }
  Answer test(u64 other) { return specimen_.test(of_length(other)); }

  // By whole vectors, so that a tail stays as it is.
  void shorten() {
    constexpr u64 kLeastWorkingLength = 8192;
    const u64 enough = std::max(survey_.values_to_pass(), kLeastWorkingLength) + length() % 64;
    if (is_flat() && law_ != DrawLaw::no_repeat && enough < length())
      specimen_.adopt(of_length(enough));
  }

  // What simplify_layout could not take away.
  void note_layout() {
    const Call call = specimen_.call();
    if (is_flat() || survey_.is_rare() ||
        specimen_.test(regrouped(session_.profile, specimen_.request(), 0, {}, length())) !=
            Answer::passes)
      return;
    if (key_count(call) > 1) {
      specimen_.note(Factor::keys, "a batch of keys",
                     [](const Request& other) { return key_count(other.call) > 1; });
    } else {
      specimen_.note_example(Factor::rank,
                             fmt::format("a shape such as [{}]", fmt::join(call.shape, ",")),
                             [](const Request& other) { return other.call.shape.size() > 1; });
    }
  }

  void shrink_length(const std::optional<DrawPart>& part) {
    const u64 given = length();
    // To the one value that shows it, or else to the shortest draw that shows it by itself.
    const auto alone = survey_.breach_alone(specimen_.request());
    if (law_ == DrawLaw::no_repeat) {
      if (alone) specimen_.adopt(of_length(*alone->index + 1));
      return note_least_length(true);
    }
    if (part && part->from > 0) {
      specimen_.note(Factor::size, fmt::format("more than about {} elements", grouped(part->from)),
                     [from = part->from](const Request& other) {
                       return element_count(other.call.shape) > from;
                     });
    } else if (!survey_.is_rare()) {
      note_least_length(false);
    }
    const bool has_limit = std::ranges::any_of(specimen_.needs(), [](const Need& need) {
      return need.condition.factor == Factor::size || need.condition.factor == Factor::tail;
    });
    if (!has_limit && !survey_.is_rare()) note_short_length();
    if (!alone || length() < given) return;
    if (alone->index && survey_.breach_alone(of_length(*alone->index + 1))) {
      specimen_.adopt(of_length(*alone->index + 1));
      return;
    }
    for (u64 shorter = std::bit_floor(length() - 1);
         shorter > 0 && survey_.breach_alone(of_length(shorter)); shorter /= 2)
      specimen_.adopt(of_length(shorter));
  }

  // Halves the length until it passes, or is too short to tell. A repeat needs its length anyway,
  // so the limit is then on the distance that it goes back.
  void note_least_length(bool is_of_repeat) {
    const u64 given = length();
    u64 failing = given;
    u64 shorter = std::bit_floor(given - 1);
    Answer answer = Answer::unknown;
    for (; shorter > 0 && (answer = test(shorter)) == Answer::fails; shorter /= 2)
      failing = shorter;
    if (shorter == 0 || answer != Answer::passes) return;
    const auto least = static_cast<u64>(least_failing(shorter, failing, [&](Int other) {
      return test(static_cast<u64>(other)) == Answer::fails;
    }));
    const bool is_limit =
        std::ranges::all_of(std::array{least + 1, (least / 64 + 1) * 64, least + least / 3 + 2},
                            [&](u64 other) { return test(other) == Answer::fails; }) &&
        test(shorter + 1 < least ? shorter + 1 : shorter - shorter / 4 - 1) != Answer::fails;
    if (!is_limit) {
      return specimen_.note_example(
          Factor::tail,
          fmt::format("a length such as {}, and not such as {}", grouped(given), grouped(shorter)),
          [](const Request&) { return true; });
    }
    specimen_.adopt(of_length(least));
    // A path of its own begins at a round size. A fault in the later elements shows by degrees.
    const bool is_sharp = !is_of_repeat && (std::has_single_bit(least) ||
                                            std::has_single_bit(least - 1) || least % 1000 <= 1);
    if (is_of_repeat && shorter < 64) return;
    const u64 bound = is_sharp ? least : shorter + 1;
    specimen_.note(Factor::size,
                   is_sharp ? amount_text(least) + " elements or more"
                            : fmt::format("more than {} elements", amount_text(shorter)),
                   [=](const Request& other) { return element_count(other.call.shape) >= bound; });
  }

  // A fault in a few elements of each draw is lost among many, so this is only an example.
  void note_short_length() {
    constexpr u64 kMore = 4096;
    if (length() >= kMore || test(length() + kMore) != Answer::passes) return;
    const auto end = static_cast<u64>(least_failing(length(), length() + kMore, [&](Int other) {
      return test(static_cast<u64>(other)) == Answer::passes;
    }));
    specimen_.note_example(
        Factor::tail,
        fmt::format("a length such as {}, and not such as {} or {}",
                    end - 1 > length() ? fmt::format("{} or {}", length(), grouped(end - 1))
                                       : grouped(length()),
                    grouped(end), grouped(length() + kMore)),
        [](const Request& other) { return element_count(other.call.shape) < kMore; });
  }

  const Session& session_;
  Survey& survey_;
  DrawLaw law_;
  Specimen specimen_;
};

}  // namespace

std::optional<Study> study_draws(Lab& lab, const Failure& failed) {
  const DrawLaw law = draw_law_of(failed).value();
  Survey survey(lab, law);
  std::optional<Draws> draws = survey.calibrate(*failed.sent);
  if (!draws) return std::nullopt;
  Observation seen = survey.ask(*failed.sent);
  if (!seen.failure) seen = {true, failed};
  return DrawStudy(lab, survey, law, *failed.sent, std::move(seen)).carry_out(std::move(*draws));
}

}  // namespace conform
