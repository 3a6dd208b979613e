#include "conformance/experiments/specimen.hpp"

#include "vectors/inputs/parameters.hpp"

namespace conform {

Specimen::Specimen(Lab& lab, Ask ask, Request request, Observation seen, Sameness is_same,
                   int tries)
    : profile(lab.session.profile),
      lab_(lab),
      ask_(std::move(ask)),
      request_(std::move(request)),
      seen_(std::move(seen)),
      is_same_(std::move(is_same)),
      tries_(tries) {}

u64 Specimen::first_wrong() const {
  return seen_.failure->evidence ? seen_.failure->difference->index : 0;
}

bool Specimen::has_other_keys() const {
  return profile.has_oracle() && key_count(request_.call) > 0 && !is_costly() &&
         kept_words != low_bits(UINT64_MAX, static_cast<int>(profile.key_width));
}

Specimen::Answer Specimen::observe(const Request& other, Observation* kept) {
  // A range that an edit has reversed, say, would bring in a path that the fault has no need of.
  if (has_meaning(request_.call) && !has_meaning(other.call)) return Answer::unknown;
  for (int turn = 0; turn < tries_; ++turn) {
    Observation seen = ask_(other);
    if (!seen.is_known) return Answer::unknown;
    if (!seen.failure) continue;
    if (!is_same_(*seen.failure)) {
      // Too few values to have a look may well be of this very fault.
      const Failure& own = *seen_.failure;
      if (own.evidence && own.evidence->grade.look == Look::unclear && seen.failure->evidence &&
          seen.failure->evidence->grade.look == Look::close)
        return Answer::unknown;
      break;
    }
    if (kept != nullptr) *kept = std::move(seen);
    return Answer::fails;
  }
  return Answer::passes;
}

Specimen::Answer Specimen::adopt(const Request& other) {
  const Answer answer = observe(other, &seen_);
  if (answer == Answer::fails) request_ = other;
  return answer;
}

bool Specimen::surely_passes(const Request& other) {
  constexpr u64 kLongDraw = u64{1} << 16;
  if (test(other) != Answer::passes) return false;
  const auto& difference = seen_.failure->difference;
  if (!has_other_keys() || !difference || difference->wrong == difference->compared) return true;
  for (int turn = 0; turn < 4; ++turn) {
    if (test(rekeyed(other, kept_words, dice)) != Answer::passes) return false;
  }
  const Shape axes = axes_of(other.call);
  if (!draws(other.call.op) || elements() >= kLongDraw ||
      keyed_axes_of(profile, other.call) == axes.size())
    return true;
  const u64 more = kLongDraw / (elements() / axes.back()) / 64 * 64;
  return test(resized(profile, other, axes.size() - 1, axes.back() + more)) == Answer::passes;
}

std::optional<Request> Specimen::with_other_keys(Request request, u64 turn) {
  if (profile.has_oracle()) {
    Dice same("other keys", turn);
    return rekeyed(request, kept_words, same);
  }
  // Opaque keys come from the backend, so there are few to try.
  const Array& spare = lab_.spare_keys();
  const u64 words = key_count(request.call) * profile.key_width;
  const u64 first =
      turn * std::max(key_count(request_.call), key_count(request.call)) * profile.key_width;
  if (first + words > spare.size() || request.key_view || request.replay) return std::nullopt;
  request.call.key.bytes = spare.slice({first, words}).bytes;
  return request;
}

bool Specimen::tells_apart(const Request& other) {
  constexpr u64 kSmall = 4096;
  if (is_costly() || key_count(request_.call) == 0) return true;
  if (profile.has_oracle() && !has_other_keys()) return false;
  // The more elements, the less likely that the last alone makes the difference by chance.
  const int wanted = elements() > kSmall ? 1 : elements() > 64 ? 2 : 5;
  int flips = 0;
  for (int turn = 0; turn < 4 * wanted && flips < wanted; ++turn) {
    const auto own = with_other_keys(request_, turn);
    const auto changed = with_other_keys(other, turn);
    if (!own || !changed) return turn == flips;
    if (test(*own) != Answer::fails) continue;
    if (test(*changed) != Answer::passes) return false;
    ++flips;
  }
  return flips == wanted;
}

Int least_failing(Int passes, Int fails, const std::function<bool(Int)>& fails_at) {
  const auto ask = [&](Int number) {
    if (passes < number && number < fails) (fails_at(number) ? fails : passes) = number;
  };
  const auto bits = [](Int number) {
    return number >> 64 != 0
               ? 65
               : static_cast<int>(std::bit_width(static_cast<u64>(std::max<Int>(number, 0))));
  };
  ask(1);
  for (int low = bits(passes), high = bits(fails - 1); low < high;
       low = bits(passes), high = bits(fails - 1))
    ask(pow2((low + high - 1) / 2));
  ask(passes + 1);
  ask(fails - 1);
  while (fails - passes > 1) ask(passes + (fails - passes) / 2);
  return fails;
}

}  // namespace conform
