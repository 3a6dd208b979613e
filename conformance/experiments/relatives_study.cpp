#include "conformance/experiments/relatives_study.hpp"

#include <fmt/format.h>

#include "conformance/compare/draw_laws.hpp"
#include "conformance/experiments/bond_shrinking.hpp"
#include "conformance/experiments/study.hpp"
#include "vectors/inputs/parameters.hpp"

namespace conform {
namespace {

template <class Pair, class Visit>
void for_each_step(Pair& pair, const Visit& visit) {
  for (auto* lineage : {&pair.one, &pair.other}) std::ranges::for_each(lineage->steps, visit);
}

std::set<Op> ops_of(const Relatives& pair) {
  std::set<Op> ops;
  for_each_step(pair, [&](const Derivation& step) { ops.insert(step.call.op); });
  return ops;
}

// The sampler of a draw among the steps, or else the one that shows what they have in common.
std::optional<Feature> suspect_of(const Relatives& pair) {
  std::optional<Feature> found = pair.sampler;
  for_each_step(pair, [&](const Derivation& step) {
    if (draws(step.call.op)) found = step.call.feature();
  });
  return found;
}

class RelativesStudy {
 public:
  RelativesStudy(Lab& lab, Bond& bond) : lab_(lab), bond_(bond) {}

  std::optional<StudiedRelatives> carry_out() {
    Finding& finding = made_.finding;
    finding.conditions = shrink_bond(lab_, bond_);
    if (!bond_.find_depth()) return std::nullopt;
    ops_ = ops_of(pair());
    made_.has_seeds = ops_.contains(Op::key);
    const bool has_twin = holds_in_other_form();
    finding.id = fmt::format("{}-{}", subject(has_twin),
                             is_cycle()                        ? kCycle
                             : commutes()                      ? kCommutes
                             : bond_.depth() == Depth::stretch ? kOverlap
                                                               : kClash);
    note_samplers();
    const std::string how_often = share_of_roots();
    finding.outcome = outcome();
    finding.text = finding.outcome + how_often + meaning();
    if (has_twin)
      finding.text += ops_.contains(Op::split) ? "; fold_in gives these same keys"
                                               : "; split gives these same keys";
    if (bond_.depth() == Depth::key && !has_draws()) finding.layer = Layer::key_derivation;
    return std::move(made_);
  }

 private:
  [[nodiscard]] const Relatives& pair() const { return bond_.pair(); }
  [[nodiscard]] bool are_strangers() const { return pair().one.root != pair().other.root; }
  [[nodiscard]] bool has_draws() const { return std::ranges::any_of(ops_, draws); }

  [[nodiscard]] const char* subject(bool has_twin) const {
    if (has_draws()) return kOfStates;
    if (has_twin) return kOfChildren;
    if (ops_.empty()) return kOfStrangers;
    return ops_.contains(Op::split) ? kOfSplits : ops_.contains(Op::key) ? kOfSeeds : kOfFolds;
  }

  // Whether children in place of folds, or folds in place of children, are the same two keys.
  bool holds_in_other_form() {
    constexpr Int kMostChildren = 4096;
    Relatives twin = pair();
    bool can_be_made = !ops_.empty();
    for_each_step(twin, [&](Derivation& step) {
      const Int number = number_of(step);
      can_be_made &=
          (step.call.op == Op::split || step.call.op == Op::fold_in) && number < kMostChildren;
      if (can_be_made)
        step = with_number({step.call.op == Op::split ? fold_in_call({}, 0) : split_call({}, 2)},
                           number);
    });
    KeyMaker& keys = bond_.keys();
    return can_be_made && keys.key_of(twin.other) == keys.key_of(pair().other) &&
           keys.key_of(twin.one) == keys.key_of(pair().one);
  }

  // Each other sampler takes the suspect's place, as a step and as the witness.
  void note_samplers() {
    const auto suspect = suspect_of(pair());
    if (!suspect || (bond_.depth() == Depth::key && !has_draws())) return;
    std::set<Feature> wrong{*suspect};
    for (const Feature sampler : lab_.session.description.features) {
      if (!draws(sampler.op) || sampler == *suspect ||
          (bond_.depth() == Depth::stretch && !operation(sampler.op).elementwise))
        continue;
      Relatives changed = pair();
      if (changed.sampler == suspect) changed.sampler = sampler;
      for_each_step(changed, [&](Derivation& step) {
        if (draws(step.call.op)) step.call = sampler_call(sampler, {}, step.call.shape);
      });
      if (const auto holds = bond_.holds(changed))
        (*holds ? wrong : made_.right_features).insert(sampler);
    }
    if (made_.right_features.empty()) return;
    made_.finding.features = {"the operation " + features_text(wrong, made_.right_features)};
    // Another sampler takes other words of the stream for each value, and may not meet them.
    if (bond_.depth() == Depth::stretch && wrong.size() > 1) {
      made_.finding.features.clear();
      made_.right_features.clear();
    }
  }

  // A clause. It notes a condition if only some keys do it.
  std::string share_of_roots() {
    constexpr u64 kFewRoots = 8;
    const size_t steps = pair().one.steps.size() + pair().other.steps.size();
    const u64 most = steps > 8 ? 4 : pair().length > 8 * kTellingLength ? kFewRoots : 96;
    u64 tried = 0;
    u64 holding = 0;
    while (tried < most && (tried < kFewRoots || holding < tried)) {
      const auto moved = bond_.elsewhere(pair(), tried);
      const auto holds = moved ? bond_.holds(*moved) : std::nullopt;
      if (!holds) break;
      ++tried;
      holding += *holds ? 1 : 0;
    }
    const bool has_seeds = pair().one.root.size() == 0;
    const std::string others = has_seeds ? "other seeds as far apart" : "other keys";
    if (tried < std::min(most, kFewRoots)) return "";
    if (holding == tried) return fmt::format(", and likewise with {}", others);
    made_.finding.conditions.push_back(
        {Factor::key,
         fmt::format("{}: {} of {} {} do the same", has_seeds ? "these seeds" : "this key", holding,
                     tried, others),
         true});
    return "";
  }

  [[nodiscard]] size_t steps_apart() const { return pair().other.steps.size() - trunk_of(pair()); }

  // One step, again and again, comes back to a key.
  [[nodiscard]] bool is_cycle() const {
    const std::span turn = std::span(pair().other.steps).last(steps_apart());
    return bond_.depth() == Depth::key && !are_strangers() &&
           trunk_of(pair()) == pair().one.steps.size() && turn.size() > 1 &&
           std::ranges::count(turn, turn.front()) == std::ssize(turn);
  }

  [[nodiscard]] bool commutes() const {
    return bond_.depth() != Depth::stretch && !are_strangers() && pair().one.steps.size() == 2 &&
           std::equal(pair().one.steps.begin(), pair().one.steps.end(), pair().other.steps.rbegin(),
                      pair().other.steps.rend(), is_same_step);
  }

  // What the pair comes to, where that has a name.
  [[nodiscard]] std::string meaning() const {
    const std::vector<Derivation>& steps = pair().one.steps;
    if (is_cycle())
      return fmt::format("; so a chain has a cycle of {} keys", grouped(steps_apart()));
    if (commutes()) return "; so the order of two steps makes no difference";
    if (are_strangers() && !steps.empty() && gives_keys(steps.front().call.op) &&
        steps == pair().other.steps)
      return fmt::format("; so {} loses what tells keys apart", name(steps.front().call.op));
    return "";
  }

  // Also sets the requests that show it.
  std::string outcome() {
    const std::string one = lineage_text(pair().one, "key");
    const std::string other = lineage_text(pair().other, are_strangers() ? "other_key" : "key");
    if (bond_.depth() == Depth::key) {
      const auto first = bond_.keys().last_call(pair().one);
      const auto second = bond_.keys().last_call(pair().other);
      show(second ? second : first, second ? first : std::nullopt);
      return fmt::format("{} is equal to {}", other, one);
    }
    auto [first, second] = bond_.draws_of(pair());
    const std::string sampler = name(*pair().sampler);
    const u64 run = values_beyond_chance(*pair().sampler);
    if (bond_.depth() == Depth::stream) {
      if (operation(first.op).elementwise &&
          have_equal_draws(lab_, with_key(first, first.key, {run}),
                           with_key(second, second.key, {run}))
              .value_or(false))
        first.shape = second.shape = {run};
      show(second, first);
      return fmt::format("{} and {} are different keys, and give the same values in {}", one, other,
                         sampler);
    }
    const auto at = shared_stretch(lab_, first, second);
    if (at) {
      const Call shorter = with_key(second, second.key, {at->second + run});
      if (shared_stretch(lab_, first, shorter) == at) second = shorter;
      const Call shortest = with_key(first, first.key, {at->first + run});
      if (!has_draws() && shared_stretch(lab_, shortest, second) == at) first = shortest;
    }
    show(second, first);
    return at ? fmt::format(
                    "streams overlap: in {}, {} gives from element {} what {} gives from element "
                    "{}",
                    sampler, other, grouped(at->second), one, grouped(at->first))
              : fmt::format("{} and {} share a stretch of their streams", one, other);
  }

  void show(const std::optional<Call>& minimal, const std::optional<Call>& beside) {
    set_calls(made_.finding, lab_.session, minimal.value(), beside);
  }

  Lab& lab_;
  Bond& bond_;
  StudiedRelatives made_;
  std::set<Op> ops_;  // of the steps that are left
};

}  // namespace

bool StudiedRelatives::explains(const Relatives& others) const {
  const auto suspect = suspect_of(others);
  if (suspect && right_features.contains(*suspect)) return false;
  if (finding.id.starts_with(kOfStrangers)) return others.sampler.has_value();
  const std::set<Op> its = ops_of(others);
  return finding.id.starts_with(kOfStates) && std::ranges::any_of(its, draws) &&
         its.contains(Op::key) >= has_seeds;
}

std::optional<StudiedRelatives> study_relatives(Lab& lab, const Relatives& pair) {
  Bond bond(lab, pair);
  if (!bond.find_depth()) return std::nullopt;
  return RelativesStudy(lab, bond).carry_out();
}

}  // namespace conform
