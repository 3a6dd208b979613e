#include "conformance/experiments/bond_shrinking.hpp"

#include <fmt/format.h>

#include "conformance/experiments/specimen.hpp"

namespace conform {
namespace {

// Of longer lineages, only the trunk is cut: the first two keys of a chain that are equal are
// one turn of its cycle apart.
constexpr size_t kMostStepsShrunk = 12;

using Side = Lineage Relatives::*;
constexpr std::array<Side, 2> kSides{&Relatives::one, &Relatives::other};

Lineage without_steps(Lineage lineage, size_t first, size_t count) {
  const auto begin = lineage.steps.begin() + static_cast<std::ptrdiff_t>(first);
  lineage.steps.erase(begin, begin + static_cast<std::ptrdiff_t>(count));
  return lineage;
}

class BondShrinking {
 public:
  BondShrinking(Lab& lab, Bond& bond) : lab_(lab), bond_(bond) {}

  std::vector<Condition> carry_out() {
    shorten_draws();
    try_strangers();
    cut_trunk();
    if (pair().one.steps.size() + pair().other.steps.size() <= kMostStepsShrunk) {
      while (drop_a_step()) {
      }
      lower_first_steps();
      for (const Side side : kSides) {
        for (size_t at = 0; at < (pair().*side).steps.size(); ++at) lower_number(side, at);
      }
      shrink_splits();
    }
    return bond_.has_gaps() ? std::vector<Condition>{} : conditions_;
  }

 private:
  [[nodiscard]] const Relatives& pair() const { return bond_.pair(); }
  // A seed is no step to be dropped.
  [[nodiscard]] size_t first_step() const { return pair().one.root.size() == 0 ? 1 : 0; }

  bool holds_elsewhere(const Relatives& others, u64 turns) {
    for (u64 turn = 0; turn < turns; ++turn) {
      const auto moved = bond_.elsewhere(others, turn);
      if (!moved || !bond_.holds(*moved).value_or(false)) return false;
    }
    return true;
  }

  // Each experiment costs the length of its draws.
  void shorten_draws() {
    if (bond_.depth() != Depth::stretch || pair().length <= 8 * kTellingLength) return;
    const auto [one, other] = bond_.draws_of(pair());
    const auto at = shared_stretch(lab_, one, other);
    Relatives shorter = pair();
    shorter.length = at ? std::max(at->first, at->second) + kTellingLength : pair().length;
    if (shorter.length < pair().length) bond_.adopt(shorter);
  }

  // Keys that are not related at all may do the same, with these steps or with none.
  void try_strangers() {
    const Array& spare = lab_.spare_keys();
    const u64 words = lab_.session.profile.key_width;
    if (spare.size() < 2 * words) return;
    Relatives strangers = pair();
    strangers.one = {spare.slice({0, words})};
    strangers.other = {spare.slice({words, words})};
    if (bond_.depth() != Depth::key && holds_elsewhere(strangers, 2) && bond_.adopt(strangers))
      return;
    if (first_step() > 0 || pair().other.steps.empty()) return;
    strangers.one.steps = strangers.other.steps = {pair().other.steps.back()};
    if (holds_elsewhere(strangers, 2)) bond_.adopt(strangers);
  }

  // The steps that both take are left out, or else their last key becomes the root.
  void cut_trunk() {
    const Relatives given = pair();
    const size_t trunk = trunk_of(given);
    if (trunk == 0) return;
    const auto keeping = [&](Int kept) {
      Relatives cut = given;
      for (const Side side : kSides)
        cut.*side = without_steps(given.*side, first_step(),
                                  trunk - first_step() - static_cast<size_t>(kept));
      return cut;
    };
    const auto own = static_cast<Int>(trunk - first_step());
    if (own > 0 && !bond_.adopt(keeping(0)) && holds_elsewhere(given, 2)) {
      const Int least =
          least_failing(0, own, [&](Int kept) { return holds_elsewhere(keeping(kept), 2); });
      const auto moved = bond_.elsewhere(keeping(least), 0);
      if (moved && bond_.adopt(*moved)) {
        conditions_.push_back({Factor::key, fmt::format("{} before the two part",
                                                        counted(static_cast<u64>(least), "step"))});
        return;
      }
    }
    Relatives rooted = pair();
    const size_t left = trunk_of(rooted);
    const auto root =
        bond_.keys().key_of(without_steps(rooted.one, left, rooted.one.steps.size() - left));
    if (!root) return;
    for (const Side side : kSides)
      rooted.*side = {*root, without_steps(rooted.*side, 0, left).steps};
    bond_.adopt(rooted);
  }

  // One step of either, or one of each.
  bool drop_a_step() {
    const size_t ones = pair().one.steps.size();
    const size_t others = pair().other.steps.size();
    // A trunk that is still there is needed.
    const size_t first = std::max(first_step(), conditions_.empty() ? 0 : trunk_of(pair()));
    for (size_t one = first; one <= ones; ++one) {
      for (size_t other = first; other <= others && one + other < ones + others; ++other) {
        Relatives fewer = pair();
        if (one < ones) fewer.one = without_steps(fewer.one, one, 1);
        if (other < others) fewer.other = without_steps(fewer.other, other, 1);
        if (bond_.adopt(fewer)) return true;
      }
    }
    return false;
  }

  // Every step of both with one of these two numbers gets the other.
  bool renumber(const std::map<Int, Int>& numbers) {
    Relatives changed = pair();
    for (const Side side : kSides) {
      for (Derivation& step : (changed.*side).steps) {
        if (!draws(step.call.op) && numbers.contains(number_of(step)))
          step = with_number(step, numbers.at(number_of(step)));
      }
    }
    return bond_.adopt(changed);
  }

  // Where they part by two numbers, those often matter only by their difference.
  void lower_first_steps() {
    const size_t trunk = trunk_of(pair());
    if (trunk == pair().one.steps.size() || trunk == pair().other.steps.size()) return;
    const auto [low, high] =
        std::minmax({number_of(pair().one.steps[trunk]), number_of(pair().other.steps[trunk])});
    if (high <= 1 || low == high || renumber({{low, 0}, {high, 1}}) ||
        renumber({{low, 1}, {high, 2}}))
      return;
    if (low > 0) renumber({{low, 0}, {high, high - low}});
    const Op op = pair().one.steps[trunk].call.op;
    conditions_.push_back(
        {Factor::parameters,
         fmt::format("{} such as these, and not 0 and 1", op == Op::split ? "children"
                                                          : op == Op::key ? "seeds"
                                                                          : "fold values"),
         true});
    are_numbers_kept_ = true;
  }

  void lower_number(Side side, size_t at) {
    const Derivation step = (pair().*side).steps[at];
    const bool is_draw = draws(step.call.op);
    // A short draw need not move other samplers on.
    if (is_draw ? step.call.feature() != pair().sampler : are_numbers_kept_) return;
    const Relatives given = pair();
    const auto with = [&](Int number) {
      Relatives changed = given;
      (changed.*side).steps[at] = with_number(step, number);
      return changed;
    };
    const Int least = is_draw ? 1 : 0;
    if (number_of(step) <= least || bond_.adopt(with(least))) return;
    const Int found = least_failing(least, number_of(step),
                                    [&](Int number) { return bond_.adopt(with(number)); });
    // Where the two differ by this number, its neighbours are no test of it.
    const bool is_limit = found > kShortestLimit && bond_.holds(with(found + 1)).value_or(false) &&
                          bond_.holds(with(found + found / 3)).value_or(false);
    if (is_limit)
      conditions_.push_back({is_draw ? Factor::size : Factor::parameters,
                             fmt::format("{} of {} or more",
                                         is_draw                     ? "an earlier draw"
                                         : step.call.op == Op::split ? "a child's index"
                                         : step.call.op == Op::key   ? "a seed"
                                                                     : "a fold value",
                                         amount_text(found))});
  }

  void shrink_splits() {
    const Relatives given = pair();
    std::int64_t fewest = 0;
    std::int64_t most = 0;
    for (const Side side : kSides) {
      for (const Derivation& step : (given.*side).steps) {
        if (step.call.op != Op::split) continue;
        fewest = std::max({fewest, std::int64_t{2}, static_cast<std::int64_t>(step.child) + 1});
        most = std::max(most, step.call.num);
      }
    }
    const auto adopt = [&](Int num) {
      Relatives changed = given;
      for (const Side side : kSides) {
        for (Derivation& step : (changed.*side).steps) {
          if (step.call.op == Op::split) step.call.num = static_cast<std::int64_t>(num);
        }
      }
      return bond_.adopt(changed);
    };
    if (most <= fewest || adopt(fewest)) return;
    conditions_.push_back({Factor::size,
                           fmt::format("a split into {}, and not into {}",
                                       amount_text(least_failing(fewest, most, adopt)), fewest),
                           true});
  }

  // A shorter draw may show nothing only because it holds no run.
  static constexpr Int kShortestLimit = 64;

  Lab& lab_;
  Bond& bond_;
  std::vector<Condition> conditions_;
  bool are_numbers_kept_ = false;
};

}  // namespace

std::vector<Condition> shrink_bond(Lab& lab, Bond& bond) {
  return BondShrinking(lab, bond).carry_out();
}

}  // namespace conform
