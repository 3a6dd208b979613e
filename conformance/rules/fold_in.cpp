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

void distinct_value_cases(Cases& cases) {
  for (const Shape& batch : {Shape{}, Shape{3}}) {
    cases.add(kFoldIn, shape_text(batch), [batch](Probe& probe) {
      const Array keys = probe.keys(batch);
      Array all = keys;
      // Negative values are left out: they may name the same child as a large one.
      const std::vector<Int> values = edge_integers({0, probe.profile.fold_values.max});
      for (const Int value : values) all.append(probe.get(fold_in_call(keys, value)));
      const auto equal = equal_keys(all, probe.profile.key_width);
      if (equal && batch.empty()) {
        const Int value = values[equal->second - 1];
        const std::string subject = "the fold with " + amount_text(value);
        if (equal->first == 0) {
          probe.require_but_for_chance(false, subject + " gives the key itself");
        } else {
          const Int other = values[equal->first - 1];
          probe.report_clash(
              fold_in_call(keys, value), {other},
              subject + " gives the same key as the fold with " + amount_text(other));
        }
      }
      require_distinct(probe, all, "a key and its folds with different values");
    });
  }
}

void order_cases(Cases& cases) {
  for (const Shape& batch : {Shape{}, Shape{3}}) {
    for (const auto& values : {std::pair{1, 2}, {0, 1}, {7, 1000}}) {
      const std::string detail =
          std::to_string(values.first) + "-and-" + std::to_string(values.second);
      cases.add(kFoldIn, shape_text(batch) + "/" + detail, [=](Probe& probe) {
        const Array keys = probe.keys(batch);
        const auto both = [&](int first, int second) {
          return probe.get(fold_in_call(probe.get(fold_in_call(keys, first)), second));
        };
        Array results = both(values.first, values.second);
        results.append(both(values.second, values.first));
        require_distinct(probe, results,
                         "the results of two folds, in one order and then in the other");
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
