#include <fmt/format.h>

#include <numeric>

#include "conformance/cases/key_tree.hpp"
#include "conformance/cases/self_laws.hpp"
#include "conformance/compare/tensor.hpp"
#include "conformance/rules/families.hpp"
#include "conformance/rules/own_streams.hpp"

namespace conform::rules {
namespace {

// 4096 random 64-bit keys hold two equal ones with a chance of 5e-13.
constexpr std::int64_t kManyChildren = 4096;

void distinct_cases(Cases& cases) {
  std::vector<Extent> extents{{2}, kShort, kRows, {kManyChildren}};
  if (!cases.profile.has_oracle()) extents.insert(extents.end(), {kBulk, {kManyChildren - 5}});
  for (const Extent extent : extents) {
    cases.add(kSplit, extent.name(), [extent](Probe& probe) {
      require_distinct_children(probe, sized(probe, {Op::split}, extent));
    });
  }
  cases.add(kSplit, "grandchildren", [](Probe& probe) {
    constexpr u64 kEach = 33;
    KeyTree tree(probe);
    const size_t first = tree.add_children(tree.add_root(probe.keys()), kEach);
    std::vector<Array> children;
    for (u64 child = 0; child < kEach; ++child) children.push_back(tree.key(first + child));
    const Call batch = split_call(stack(children, 0), kEach);
    const bool is_by_parent = child_axis(probe.profile, batch.key) > 0;
    u64 place = 0;
    for (Array& key : unstack_keys(probe.get(batch))) {
      const auto [row, column] = std::pair(place / kEach, place % kEach);
      tree.add(first + (is_by_parent ? row : column), {batch, is_by_parent ? column : row},
               std::move(key));
      ++place;
    }
    tree.require_distinct("children and grandchildren", first, {batch});
  });
}

// Of these keys of the tree, in this order.
void require_no_overlap(Probe& probe, const KeyTree& tree, const std::vector<size_t>& numbers,
                        Extent extent = kBulk, const OnOverlap& on_overlap = {}) {
  const Feature source = source_of(probe);
  std::vector<Array> draws;
  draws.reserve(numbers.size());
  for (const size_t number : numbers)
    draws.push_back(draw_from(probe, source, tree.key(number), extent.length));
  require_no_repeat(
      probe, source, draws, [](size_t place) { return fmt::format("key {}", place); },
      [&](size_t one, size_t other, const std::string& complaint) {
        if (on_overlap) on_overlap(one, other, complaint);
        tree.report(numbers[one], numbers[other], complaint, source, extent.length);
      });
}

std::vector<size_t> numbers_from(size_t first, const KeyTree& tree) {
  std::vector<size_t> numbers(tree.size() - first);
  std::iota(numbers.begin(), numbers.end(), first);
  return numbers;
}

void overlap_cases(Cases& cases) {
  const std::vector<Int> small{0, 1, 2, 3, 4, 5, 6, 7, 8};
  cases.add("siblings", {kSplit}, [](Probe& probe) {
    KeyTree tree(probe);
    const size_t parent = tree.add_root(probe.keys());
    std::vector<size_t> numbers = numbers_from(tree.add_children(parent, kShort.length), tree);
    numbers.push_back(parent);
    require_no_overlap(probe, tree, numbers);
  });
  cases.add("generations", {kSplit}, [](Probe& probe) {
    KeyTree tree(probe);
    for (size_t parent = tree.add_root(probe.keys()); parent < 7; ++parent)
      tree.add_children(parent, 2);
    require_no_overlap(probe, tree, numbers_from(0, tree));
  });
  cases.add("folds", {kFoldIn}, [small](Probe& probe) {
    KeyTree tree(probe);
    const size_t parent = tree.add_root(probe.keys());
    for (const Int value : small) tree.add_fold(parent, value);
    require_no_overlap(probe, tree, numbers_from(0, tree), kBulk,
                       [&](size_t one, size_t other, const std::string& complaint) {
                         if (one == parent) return;
                         probe.report_clash(fold_in_call(tree.key(parent), other - 1),
                                            {one - 1, source_of(probe), kBulk.length}, complaint);
                       });
  });
  if (!cases.profile.has_oracle()) {
    cases.add("long-siblings", {kSplit},
              [](Probe& probe) {
                KeyTree tree(probe);
                const size_t first = tree.add_children(tree.add_root(probe.keys()), kShort.length);
                require_no_overlap(probe, tree, numbers_from(first, tree), kLongDraw);
              },
              {.heavy = true});
    cases.add("long-generations", {kSplit},
              [](Probe& probe) {
                KeyTree tree(probe);
                for (size_t parent = tree.add_root(probe.keys()); parent < 3; ++parent)
                  tree.add_children(parent, 2);
                require_no_overlap(probe, tree, numbers_from(0, tree), kLongDraw);
              },
              {.heavy = true});
    cases.add("long-folds-of-folds", {kFoldIn},
              [](Probe& probe) {
                KeyTree tree(probe);
                const size_t parent = tree.add_root(probe.keys());
                tree.add_fold(tree.add_fold(parent, 0), 0);
                tree.add_fold(tree.add_fold(parent, 1), 2);
                require_no_overlap(probe, tree, numbers_from(0, tree), kLongDraw);
              },
              {.heavy = true});
    cases.add("long-folds", {kFoldIn},
              [small](Probe& probe) {
                require_own_streams(probe, folds_of(probe.keys(), small, kLongDraw.length),
                                    probe.profile.fold_values, false);
              },
              {.heavy = true});
  }
  cases.add("seeds", {kKey}, [small](Probe& probe) {
    if (seeds_may_overlap(probe))
      Probe::skip(Skip::declined, "the backend declines seeds/no-overlap");
    require_own_streams(probe, {.numbers = small, .length = kBulk.length});
  });
}

void sibling_count_cases(Cases& cases) {
  for (const Shape& batch : {Shape{}, Shape{3}}) {
    for (const std::int64_t fewer : {1, 2, 9, 67}) {
      cases.add(kSplit, shape_text(batch) + "/" + std::to_string(fewer), [=](Probe& probe) {
        const Array keys = probe.keys(batch);
        const Array many = probe.get(split_call(keys, kBulk.length));
        const Array due = take(many, child_axis(probe.profile, keys), {0, static_cast<u64>(fewer)});
        const Array few = probe.get(split_call(keys, fewer));
        // With no oracle, further splits say which of the two is wrong.
        if (!probe.profile.has_oracle() && few.bytes != due.bytes) {
          probe.look_further(
              [&] { require_same_among_others(probe, split_call(keys, kBulk.length)); });
          probe.refer_to({split_call(keys, fewer)}, split_call(keys, kBulk.length));
        }
        probe.same("a child is the same among fewer siblings", due, few, kSiblingsMatter);
      });
    }
    for (const u64 many : {kBulk.length, u64{kManyChildren}, batch.empty() ? u64{66'001} : 8195}) {
      if (cases.profile.has_oracle()) break;
      cases.add(kSplit, fmt::format("{}/{}", shape_text(batch), many),
                [=](Probe& probe) {
                  require_same_among_others(
                      probe, split_call(probe.keys(batch), static_cast<std::int64_t>(many)));
                },
                {.shape_only = !batch.empty(), .heavy = true});
    }
  }
}

void sibling_count_matters_case(Cases& cases) {
  cases.add(kSplit, "2-and-3", [](Probe& probe) {
    const Array key = evaluate(probe.profile, key_call(42));
    probe.differ("children depend on how many siblings they have",
                 take(probe.get(split_call(key, 3)), 0, {0, 2}), probe.get(split_call(key, 2)));
  });
}

void chain_cases(Cases& cases) {
  using Link = std::function<void(KeyTree&, size_t last)>;
  const auto add = [&](Feature feature, const std::string& detail, const Link& add_link) {
    for (const auto& [depth, tier] : {std::pair{u64{150}, Tier::quick}, {4096, Tier::full}}) {
      cases.add(feature, detail + "/" + std::to_string(depth),
                [add_link, depth = depth](Probe& probe) {
                  KeyTree chain(probe);
                  for (size_t last = chain.add_root(probe.keys()); last < depth; ++last)
                    add_link(chain, last);
                  chain.require_distinct("the keys of a chain");
                },
                {.tier = tier});
    }
  };
  add(kSplit, "first-child", [](KeyTree& chain, size_t last) { chain.add_child(last, 2, 0); });
  add(kSplit, "second-child", [](KeyTree& chain, size_t last) { chain.add_child(last, 2, 1); });
  add(kFoldIn, "same-value", [](KeyTree& chain, size_t last) { chain.add_fold(last, 1); });
  add(kFoldIn, "step-number", [](KeyTree& chain, size_t last) { chain.add_fold(last, last); });
}

}  // namespace

std::vector<Rule> split_independence() {
  return all_declinable({
      {"split-independence/distinct-children",
       RuleKind::law,
       "Children differ from each other and from their parents.",
       {"LAW-1"},
       distinct_cases},
      {"split-independence/no-overlap",
       RuleKind::law,
       "The streams of related keys share no stretch.",
       {"LAW-2"},
       overlap_cases},
      {"split-independence/sibling-count",
       RuleKind::law,
       "A child does not depend on how many siblings it has.",
       {"LAW-3"},
       sibling_count_cases,
       promising(Law::sibling_count)},
      {"split-independence/sibling-count-matters",
       RuleKind::law,
       "In this profile a child depends on how many siblings it has.",
       {"LEG-4"},
       sibling_count_matters_case,
       denying(Law::sibling_count)},
      {"split-independence/deep-chains",
       RuleKind::law,
       "A long chain of splits or folds never comes back to a key.",
       {"LAW-1"},
       chain_cases},
  });
}

}  // namespace conform::rules
