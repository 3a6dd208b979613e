#include <fmt/format.h>

#include "conformance/cases/self_laws.hpp"
#include "conformance/compare/dependence.hpp"
#include "conformance/compare/tensor.hpp"
#include "conformance/rules/families.hpp"
#include "conformance/rules/sampling.hpp"

namespace conform::rules {
namespace {

// 4096 random 64-bit keys hold two equal ones with a chance of 5e-13.
constexpr std::int64_t kManyChildren = 4096;

Array child_of(Probe& probe, const Array& key, u64 index) {
  return unstack_keys(probe.get(split_call(key, 2)))[index];
}

void distinct_cases(Cases& cases) {
  std::vector<Extent> extents{{2}, kShort, kRows, {kManyChildren}};
  if (!cases.profile.has_oracle()) extents.insert(extents.end(), {kBulk, {kManyChildren - 5}});
  for (const Extent extent : extents) {
    cases.add(kSplit, extent.name(), [extent](Probe& probe) {
      require_distinct_children(probe, sized(probe, {Op::split}, extent));
    });
  }
  cases.add(kSplit, "grandchildren", [](Probe& probe) {
    const Array children = probe.get(split_call(probe.keys(), 33));
    Array family = children;
    family.append(probe.get(split_call(children, 33)));
    require_distinct(probe, family, "children and grandchildren");
  });
}

void require_no_overlap(Probe& probe, const std::vector<Array>& keys, Extent extent = kBulk,
                        const OnOverlap& on_overlap = {}) {
  const Feature source = source_of(probe);
  std::vector<Array> draws;
  draws.reserve(keys.size());
  for (const Array& key : keys) draws.push_back(draw_from(probe, source, key, extent.length));
  require_no_repeat(
      probe, source, draws, [](size_t number) { return fmt::format("key {}", number); },
      on_overlap);
}

// Of the keys that these calls of key or fold_in make, with the numbers from 0 on.
void require_numbers_apart(Probe& probe, const char* noun, const std::function<Call(Int)>& key_for,
                           Extent extent) {
  constexpr size_t kNumbers = 9;
  const Feature source = source_of(probe);
  std::vector<Array> draws(kNumbers);
  for (size_t number = 0; number < kNumbers; ++number)
    draws[number] = draw_from(probe, source, probe.get(key_for(number)), extent.length);
  require_no_repeat(
      probe, source, draws, [=](size_t number) { return fmt::format("{} {}", noun, number); },
      [&](size_t one, size_t other, const std::string& complaint) {
        probe.report_clash(key_for(other), {one, source, extent.length}, complaint);
      });
}

void overlap_cases(Cases& cases) {
  cases.add("siblings", {kSplit}, [](Probe& probe) {
    const Array parent = probe.keys();
    auto keys = unstack_keys(probe.get(split_call(parent, kShort.length)));
    keys.push_back(parent);
    require_no_overlap(probe, keys);
  });
  cases.add("generations", {kSplit}, [](Probe& probe) {
    std::vector<Array> tree{probe.keys()};
    for (size_t parent = 0; parent < 7; ++parent) {
      for (Array& child : unstack_keys(probe.get(split_call(tree[parent], 2))))
        tree.push_back(std::move(child));
    }
    require_no_overlap(probe, tree);
  });
  cases.add("folds", {kFoldIn}, [](Probe& probe) {
    std::vector<Array> keys{probe.keys()};
    for (int value = 0; value < 9; ++value)
      keys.push_back(probe.get(fold_in_call(keys.front(), value)));
    require_no_overlap(probe, keys, kBulk,
                       [&](size_t one, size_t other, const std::string& complaint) {
                         if (one == 0) return probe.require_but_for_chance(false, complaint);
                         probe.report_clash(fold_in_call(keys.front(), other - 1),
                                            {one - 1, source_of(probe), kBulk.length}, complaint);
                       });
  });
  if (!cases.profile.has_oracle()) {
    cases.add("long-siblings", {kSplit},
              [](Probe& probe) {
                require_no_overlap(probe,
                                   unstack_keys(probe.get(split_call(probe.keys(), kShort.length))),
                                   kLongDraw);
              },
              {.heavy = true});
    cases.add("long-folds", {kFoldIn},
              [](Probe& probe) {
                const Array parent = probe.keys();
                require_numbers_apart(
                    probe, "the fold with", [&](Int value) { return fold_in_call(parent, value); },
                    kLongDraw);
              },
              {.heavy = true});
  }
  cases.add("seeds", {kKey}, [](Probe& probe) {
    if (seeds_may_overlap(probe))
      Probe::skip(Skip::declined, "the backend declines seeds/no-overlap");
    require_numbers_apart(probe, "seed", key_call, kBulk);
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
          require_same_among_others(probe, split_call(keys, kBulk.length));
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
  using Link = std::function<Array(Probe&, const Array&, u64)>;
  const auto add = [&](Feature feature, const std::string& detail, const Link& next) {
    for (const auto& [depth, tier] : {std::pair{u64{150}, Tier::quick}, {4096, Tier::full}}) {
      cases.add(feature, detail + "/" + std::to_string(depth),
                [next, depth = depth](Probe& probe) {
                  Array key = probe.keys();
                  Array chain = key;
                  for (u64 step = 0; step < depth; ++step) {
                    key = next(probe, key, step);
                    chain.append(key);
                  }
                  require_distinct(probe, chain, "the keys of a chain");
                },
                {.tier = tier});
    }
  };
  add(kSplit, "first-child",
      [](Probe& probe, const Array& key, u64) { return child_of(probe, key, 0); });
  add(kSplit, "second-child",
      [](Probe& probe, const Array& key, u64) { return child_of(probe, key, 1); });
  add(kFoldIn, "same-value",
      [](Probe& probe, const Array& key, u64) { return probe.get(fold_in_call(key, 1)); });
  add(kFoldIn, "step-number",
      [](Probe& probe, const Array& key, u64 step) { return probe.get(fold_in_call(key, step)); });
}

// Where each key takes a call of its own, there are fewer of them, with more values each.
Extent relatives(const Probe& probe) {
  return probe.backend.batches || probe.profile.has_oracle() ? Extent{4, kManyChildren}
                                                             : Extent{32, 512};
}

Array many_children(Probe& probe) {
  return probe.get(
      split_call(probe.keys(), static_cast<std::int64_t>(relatives(probe).rows.value())));
}

std::vector<u8> first_ranks(Probe& probe, const Array& keys) {
  const Call call = sampler_call(source_of(probe), {}, {});
  const Extent extent = relatives(probe);
  if (extent.rows == kManyChildren)
    return ranks_of(probe, call.feature(), probe.get(sized(probe.profile, call, keys, extent)));
  Array all(output_dtype(probe.profile, call), {0});
  for (const Array& key : unstack_keys(keys))
    all.append(draw_from(probe, call.feature(), key, extent.length));
  return ranks_of(probe, call.feature(), all);
}

Array child_of_each(Probe& probe, const Array& parents, u64 index) {
  if (relatives(probe).rows == kManyChildren)
    return take(probe.get(split_call(parents, 2)), child_axis(probe.profile, parents), {index, 1});
  std::vector<Array> children;
  for (const Array& parent : unstack_keys(parents))
    children.push_back(child_of(probe, parent, index));
  return stack(children, 0);
}

void require_independent(Probe& probe, const std::string& what, const Pairs& pairs) {
  std::vector<Count> counts;
  pairs.append_counts(what, counts);
  probe.require_plausible(counts);
}

void sibling_statistics_cases(Cases& cases) {
  for (const u64 gap : {1, 2, 256, 2048}) {
    cases.add("gap-" + std::to_string(gap), {kSplit}, [gap](Probe& probe) {
      if (gap >= relatives(probe).rows)
        Probe::skip(Skip::no_batching, "the backend takes one key a call");
      Pairs pairs;
      pairs.add_apart(first_ranks(probe, many_children(probe)), gap * relatives(probe).length);
      require_independent(probe, fmt::format("the values of siblings {} apart", gap), pairs);
    });
  }
}

void generation_statistics_cases(Cases& cases) {
  for (const u64 child : {0, 1}) {
    cases.add("child-" + std::to_string(child), {kSplit}, [child](Probe& probe) {
      const Array parents = many_children(probe);
      const Array children = child_of_each(probe, parents, child);
      const auto above = first_ranks(probe, parents);
      const auto below = first_ranks(probe, children);
      Pairs pairs;
      for (size_t i = 0; i < above.size(); ++i) pairs.add(above[i], below[i]);
      require_independent(probe, "the values of a parent and its child", pairs);
    });
  }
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
      {"split-independence/sibling-statistics",
       RuleKind::law,
       "Draws from siblings are statistically independent.",
       {"LAW-4"},
       sibling_statistics_cases},
      {"split-independence/generation-statistics",
       RuleKind::law,
       "Draws from a parent and its child are statistically independent.",
       {"LAW-4"},
       generation_statistics_cases},
  });
}

}  // namespace conform::rules
