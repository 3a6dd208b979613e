#include "conformance/cases/key_tree.hpp"
#include "conformance/cases/self_laws.hpp"
#include "conformance/compare/dependence.hpp"
#include "conformance/compare/tensor.hpp"
#include "conformance/rules/families.hpp"
#include "conformance/rules/subject.hpp"
#include "vectors/encoding/text.hpp"

namespace conform::rules {
namespace {

void equals_split_cases(Cases& cases) {
  for (const Extent extent : {Extent{1}, Extent{2}, kShort, kRows, kBulk, Extent{66'001}}) {
    cases.add(extent.name(), {kSplit, kFoldIn},
              [extent](Probe& probe) {
                require_folds_as_children(probe, sized(probe, {Op::split}, extent));
              },
              {.heavy = extent.length > kBulk.length});
  }
}

void is_not_split_case(Cases& cases) {
  cases.add("child-1-of-2", {kSplit, kFoldIn}, [](Probe& probe) {
    const Array key = evaluate(probe.profile, key_call(42));
    probe.differ("fold_in differs from split", take(probe.get(split_call(key, 2)), 0, {1, 1}),
                 probe.get(fold_in_call(key, 1)));
  });
}

// Folds a batch of keys, which are those of the tree from `first` on, and adds the results to it.
Array add_folds(Probe& probe, KeyTree& tree, size_t first, const Call& call) {
  Array folded = probe.get(call);
  for (Array& key : unstack_keys(folded)) tree.add(first++, {call}, std::move(key));
  return folded;
}

KeyTree tree_of(Probe& probe, const Array& roots) {
  KeyTree tree(probe);
  for (Array& key : unstack_keys(roots)) tree.add_root(std::move(key));
  return tree;
}

void require_distinct_folds(Probe& probe, const Shape& batch) {
  const Array keys = probe.keys(batch);
  KeyTree tree = tree_of(probe, keys);
  // Negative values are left out: they may name the same child as a large one.
  const std::vector<Int> values = edge_integers({0, probe.profile.fold_values.max});
  Array all = keys;
  std::vector<Call> calls;
  for (const Int value : values)
    all.append(add_folds(probe, tree, 0, calls.emplace_back(fold_in_call(keys, value))));
  if (!batch.empty())
    return tree.require_distinct("a key and its folds with different values", 0, calls);
  probe.result().compared += all.size();
  const auto equal = equal_keys(all, probe.profile.key_width);
  if (!equal) return;
  const std::string subject = "the fold with " + amount_text(values[equal->second - 1]);
  if (equal->first == 0) return tree.report(0, equal->second, subject + " gives the key itself");
  const Int other = values[equal->first - 1];
  probe.report_clash(calls[equal->second - 1], {other},
                     subject + " gives the same key as the fold with " + amount_text(other));
}

void distinct_value_cases(Cases& cases) {
  for (const Shape& batch : {Shape{}, Shape{3}}) {
    cases.add(kFoldIn, shape_text(batch),
              [batch](Probe& probe) { require_distinct_folds(probe, batch); });
  }
}

void require_order_matters(Probe& probe, const Shape& batch, Int one, Int other) {
  const Array keys = probe.keys(batch);
  KeyTree tree = tree_of(probe, keys);
  std::vector<Call> calls;
  // The results come last in the tree, after the keys that are halfway there.
  std::vector<std::tuple<size_t, Call, Array>> results;
  for (const auto& [first, second] : {std::pair(one, other), {other, one}}) {
    size_t halfway = tree.size();
    const Array folded = add_folds(probe, tree, 0, calls.emplace_back(fold_in_call(keys, first)));
    const Call& call = calls.emplace_back(fold_in_call(folded, second));
    for (Array& key : unstack_keys(probe.get(call)))
      results.emplace_back(halfway++, call, std::move(key));
  }
  const size_t first_result = tree.size();
  for (const auto& [parent, call, key] : results) tree.add(parent, {call}, key);
  tree.require_distinct("the results of two folds, in one order and then in the other",
                        first_result, calls);
}

void order_cases(Cases& cases) {
  for (const Shape& batch : {Shape{}, Shape{3}}) {
    for (const auto& values : {std::pair{1, 2}, {0, 1}, {7, 1000}}) {
      const std::string detail =
          std::to_string(values.first) + "-and-" + std::to_string(values.second);
      cases.add(kFoldIn, shape_text(batch) + "/" + detail, [=](Probe& probe) {
        require_order_matters(probe, batch, values.first, values.second);
      });
    }
  }
}

}  // namespace

std::vector<Rule> fold_in() {
  return all_declinable({
      {"fold-in/equals-split",
       RuleKind::law,
       "fold_in(key, j) is child j of split(key, n).",
       {"LAW-5"},
       equals_split_cases,
       promising(Law::fold_in_is_split)},
      {"fold-in/is-not-split",
       RuleKind::law,
       "In this profile fold_in(key, j) is not child j of split(key, n).",
       {"LEG-4"},
       is_not_split_case,
       denying(Law::fold_in_is_split)},
      {"fold-in/distinct-values",
       RuleKind::law,
       "Different fold values give different keys.",
       {"LAW-6"},
       distinct_value_cases},
      {"fold-in/order", RuleKind::law, "Folds do not commute.", {"LAW-6"}, order_cases},
  });
}

}  // namespace conform::rules
