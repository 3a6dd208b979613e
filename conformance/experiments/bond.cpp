#include "conformance/experiments/bond.hpp"

#include "vectors/inputs/parameters.hpp"

namespace conform {
namespace {

// The draw by which `later` goes on from `earlier`, if it does so.
const Call* draw_between(const Lineage& earlier, const Lineage& later, size_t trunk) {
  return earlier.root == later.root && trunk == earlier.steps.size() &&
                 trunk < later.steps.size() && draws(later.steps[trunk].call.op)
             ? &later.steps[trunk].call
             : nullptr;
}

}  // namespace

size_t trunk_of(const Relatives& pair) {
  if (pair.one.root != pair.other.root) return 0;
  return std::ranges::mismatch(pair.one.steps, pair.other.steps, is_same_step).in1 -
         pair.one.steps.begin();
}

bool Bond::find_depth() {
  for (const Depth depth : {Depth::key, Depth::stream, Depth::stretch}) {
    if (depth != Depth::key && !pair_.sampler) break;
    depth_ = depth;
    const auto answer = holds(pair_);
    if (answer.value_or(true)) return answer.has_value();
  }
  return false;
}

bool Bond::may_be_alike(const Relatives& others) const {
  if (others.one.root != others.other.root) return false;
  const size_t trunk = trunk_of(others);
  const auto goes_on_by_draw = [&](const Lineage& lineage) {
    return trunk < lineage.steps.size() && draws(lineage.steps[trunk].call.op);
  };
  // Two ways along one stream may meet, and only the case's own order of the two is tried.
  if (goes_on_by_draw(others.one) || trunk == others.other.steps.size())
    return goes_on_by_draw(others.one) || trunk == others.one.steps.size();
  // A draw of another sampler may take fewer of the stream's words.
  const Call* between = draw_between(others.one, others.other, trunk);
  return between != nullptr && depth_ == Depth::stretch && between->feature() != others.sampler;
}

std::pair<Call, Call> Bond::draws_of(const Relatives& others) {
  const u64 length =
      depth_ == Depth::stream ? std::min(others.length, kTellingLength) : others.length;
  // The next draw goes on where this one ends.
  const Call* between = draw_between(others.one, others.other, trunk_of(others));
  const u64 first_length =
      between != nullptr && depth_ == Depth::stretch ? element_count(between->shape) : length;
  return {sampler_call(*others.sampler, keys_.key_of(others.one).value(), {first_length}),
          sampler_call(*others.sampler, keys_.key_of(others.other).value(), {length})};
}

std::optional<bool> Bond::compare(const Relatives& others) {
  const auto one = keys_.key_of(others.one);
  const auto other = keys_.key_of(others.other);
  if (!one || !other) return std::nullopt;
  if (depth_ == Depth::key) return *one == *other;
  const auto [call, other_call] = draws_of(others);
  const auto first = lab_.draw({call});
  const auto second = lab_.draw({other_call});
  if (!first || !second) return std::nullopt;
  return depth_ == Depth::stream ? *first == *second
                                 : shared_stretch(*first, *second, call.feature()).has_value();
}

std::optional<bool> Bond::holds(const Relatives& others) {
  if (may_be_alike(others)) return std::nullopt;
  const auto answer = compare(others);
  has_gaps_ |= !answer;
  return answer;
}

bool Bond::adopt(const Relatives& others) {
  if (!holds(others).value_or(false)) return false;
  pair_ = others;
  return true;
}

std::optional<Relatives> Bond::elsewhere(Relatives others, u64 turn) {
  if (others.one.root.size() == 0) {
    // By whole blocks of seeds, so that their low bits stay.
    const Int shift = Dice("other seeds", turn).below(u64{1} << 20) * Int{256};
    for (Lineage* lineage : {&others.one, &others.other}) lineage->steps.front().call.seed += shift;
    return others;
  }
  const Array& spare = lab_.spare_keys();
  const u64 words = lab_.session.profile.key_width;
  if (2 * (turn + 1) * words > spare.size()) return std::nullopt;
  const u64 apart = others.one.root == others.other.root ? 0 : 1;
  others.one.root = spare.slice({2 * turn * words, words});
  others.other.root = spare.slice({(2 * turn + apart) * words, words});
  return others;
}

}  // namespace conform
