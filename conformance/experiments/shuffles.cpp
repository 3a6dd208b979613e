#include "conformance/experiments/shuffles.hpp"

#include <fmt/format.h>

#include "conformance/backend/request_text.hpp"
#include "conformance/cases/self_laws.hpp"
#include "conformance/compare/shuffles.hpp"
#include "conformance/diagnosis/shuffle_identity.hpp"
#include "conformance/experiments/study.hpp"
#include "vectors/inputs/parameters.hpp"

namespace conform {
namespace {

// Each length is drawn with every spare key, or with as many as give so many values.
constexpr u64 kValuesShuffled = u64{1} << 19;

struct Shuffled {
  std::vector<Array> permutations;  // none, if they could not all be had
  std::optional<std::string> breach;
};

Shuffled shuffle(Lab& lab, const Call& call, u64 length, u64 most = Lab::kSpareKeys) {
  const Array& spare = lab.spare_keys();
  const u64 words = lab.session.profile.key_width;
  Shuffled made;
  Shuffles shuffles(length);
  for (u64 turn = 0; turn < std::min({most, spare.size() / words, kValuesShuffled / length + 1});
       ++turn) {
    Observation seen = lab.try_out({with_key(call, spare.slice({turn * words, words}), {length})},
                                   [](Probe& probe, const Request& sent, Array& output) {
                                     output = checked_permutation(probe, sent.call);
                                   });
    if (!seen.is_right()) return {};
    shuffles.add(seen.output);
    made.permutations.push_back(std::move(seen.output));
  }
  made.breach = implausible(shuffles.counts(), kFalseAlarmBudget);
  return made;
}

// The length from which a few keys show the fault, if all the keys do not show it just before.
std::optional<u64> sharp_limit(Lab& lab, const Call& call, u64 passing, u64 failing) {
  constexpr u64 kFewKeys = 8;
  const auto fails_at = [&](Int length) {
    return shuffle(lab, call, static_cast<u64>(length), kFewKeys).breach.has_value();
  };
  if (passing == 0 || !fails_at(failing)) return std::nullopt;
  const auto least = static_cast<u64>(least_failing(passing, failing, fails_at));
  if (!fails_at(least + 1) || !fails_at(least + least / 3)) return std::nullopt;
  const Shuffled before = shuffle(lab, call, least - 1);
  return before.permutations.size() >= 4 * kFewKeys && !before.breach ? std::optional(least)
                                                                      : std::nullopt;
}

std::optional<Finding> study_shuffle(Lab& lab, const Failure& failed) {
  const Call& call = failed.sent->call;
  std::set<u64> lengths{2, 3, 5, failed.elements};
  for (u64 length = 16; length < std::max<u64>(failed.elements, 2048); length *= 4)
    lengths.insert(length);
  u64 shorter = 0;
  u64 passing = 0;
  for (u64 length : lengths) {
    Shuffled made = shuffle(lab, call, length);
    if (made.permutations.empty()) break;
    if (!made.breach) {
      shorter = length;
      // Too few values could pass by chance.
      if (made.permutations.size() * length >= kValuesShuffled) passing = length;
      continue;
    }
    const std::optional<u64> limit = sharp_limit(lab, call, shorter, length);
    if (Shuffled least = limit ? shuffle(lab, call, *limit) : Shuffled{}; least.breach)
      std::tie(length, made) = std::pair(*limit, std::move(least));
    // Of two elements, one cycle is one swap, and so says nothing.
    const Shuffled telling = length < 5 ? shuffle(lab, call, 5) : Shuffled{};
    const Identity identity = identify_shuffle((telling.breach ? telling : made).permutations);
    const Request minimal{with_key(call, call.key, {length}), failed.sent->variant};
    Finding finding = bare_finding(
        {.message = fmt::format("with {} in turn, {}", counted(made.permutations.size(), "key"),
                                *made.breach),
         .elements = length,
         .sent = std::make_shared<const Request>(minimal)});
    finding.id = identity.id;
    finding.text = identity.text;
    if (limit == length)
      finding.conditions = {{Factor::size, amount_text(length) + " elements or more"}};
    else if (passing > 0)
      finding.conditions = {{Factor::tail,
                             fmt::format("a length such as {}, and not such as {}", grouped(length),
                                         grouped(passing)),
                             true}};
    return finding;
  }
  return std::nullopt;
}

}  // namespace

void investigate_shuffles(Lab& lab, RunResult& run) {
  // One study can take a quarter of the lab's requests, so each dtype has one.
  std::map<Feature, std::shared_ptr<Finding>> findings;
  for (CaseResult& result : run.cases) {
    if (!is_failure(result.outcome) || result.failure->grounds != kUnevenShuffle) continue;
    const auto [own, is_new] = findings.try_emplace(result.failure->sent->call.feature());
    if (const auto found = is_new ? study_shuffle(lab, *result.failure) : std::nullopt)
      own->second = std::make_shared<Finding>(*found);
    result.failure->finding = own->second;
  }
}

}  // namespace conform
