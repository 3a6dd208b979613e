// The values of related keys, against each other.
#include <fmt/format.h>

#include "conformance/cases/self_laws.hpp"
#include "conformance/compare/dependence.hpp"
#include "conformance/compare/tensor.hpp"
#include "conformance/rules/families.hpp"
#include "conformance/rules/sampling.hpp"

namespace conform::rules {
namespace {

constexpr u64 kManyRelatives = 4096;

// Where each key takes a call of its own, there are fewer of them, with more values each.
Extent relatives(const Probe& probe) {
  return probe.backend.batches || probe.profile.has_oracle() ? Extent{4, kManyRelatives}
                                                             : Extent{32, 512};
}

Array many_children(Probe& probe) {
  return probe.get(
      split_call(probe.keys(), static_cast<std::int64_t>(relatives(probe).rows.value())));
}

Call batched_draw(Probe& probe, const Array& keys) {
  return sized(probe.profile, sampler_call(source_of(probe), {}, {}), keys, relatives(probe));
}

Array first_values(Probe& probe, const Array& keys) {
  const Extent extent = relatives(probe);
  if (extent.rows == kManyRelatives) return probe.get(batched_draw(probe, keys));
  std::vector<Array> all;
  for (const Array& key : unstack_keys(keys))
    all.push_back(draw_from(probe, source_of(probe), key, extent.length));
  return stack(all, 0);
}

Array child_of_each(Probe& probe, const Array& parents, u64 index) {
  if (relatives(probe).rows == kManyRelatives) {
    return reshaped(
        take(probe.get(split_call(parents, 2)), child_axis(probe.profile, parents), {index, 1}),
        parents.shape);
  }
  std::vector<Array> children;
  for (const Array& parent : unstack_keys(parents))
    children.push_back(unstack_keys(probe.get(split_call(parent, 2)))[index]);
  return stack(children, 0);
}

// Each key's values against those of the key `gap` later.
void require_independent(Probe& probe, const std::string& what, Cohort cohort, u64 gap,
                         const std::optional<Array>& batch = {}) {
  Pairs pairs;
  pairs.add_apart(ranks_of(probe, cohort.sampler, cohort.values), gap * cohort.length);
  std::vector<Count> counts;
  pairs.append_counts(what, counts);
  const auto complaint = probe.complaint_of(counts);
  if (!complaint) return;
  if (batch && relatives(probe).rows == kManyRelatives)
    suspect_batch(probe, batched_draw(probe, *batch));
  probe.report_cohort(std::move(cohort), *complaint);
}

// Many pairs can hide a dependence that is another in each, so a few are followed along their
// streams. A pair is its number for the cohort, and the places of its two keys.
void require_streams_independent(Probe& probe, Cohort::Kind kind, const std::string& what,
                                 const std::vector<Array>& keys,
                                 const std::vector<std::array<u64, 3>>& pairs) {
  const Feature source = source_of(probe);
  const u64 length = kStatisticalDraw.length;
  std::vector<Array> draws;
  draws.reserve(keys.size());
  for (const Array& key : keys) draws.push_back(draw_from(probe, source, key, length));
  for (const auto& [number, one, other] : pairs) {
    require_independent(probe, what,
                        {kind, number, source, stack({keys[one], keys[other]}, 0),
                         stack({draws[one], draws[other]}, 0), length},
                        1);
  }
}

void sibling_statistics_cases(Cases& cases) {
  if (!cases.profile.has_oracle()) {
    cases.add("along-streams", {kSplit},
              [](Probe& probe) {
                require_streams_independent(
                    probe, Cohort::Kind::siblings, "the streams of two siblings",
                    unstack_keys(probe.get(split_call(probe.keys(), kShort.length))),
                    {{1, 0, 1}, {1, 1, 2}, {2, 0, 2}, {2, 1, 3}, {4, 0, 4}, {8, 0, 8}});
              },
              {.heavy = true});
  }
  for (const u64 gap : {1, 2, 256, 2048}) {
    cases.add("gap-" + std::to_string(gap), {kSplit}, [gap](Probe& probe) {
      if (gap >= relatives(probe).rows)
        Probe::skip(Skip::no_batching, "the backend takes one key a call");
      const Array keys = many_children(probe);
      require_independent(probe, fmt::format("the values of siblings {} apart", gap),
                          {Cohort::Kind::siblings, gap, source_of(probe), keys,
                           first_values(probe, keys), relatives(probe).length},
                          gap, keys);
    });
  }
}

void generation_statistics_cases(Cases& cases) {
  if (!cases.profile.has_oracle()) {
    cases.add("along-streams", {kSplit},
              [](Probe& probe) {
                const Array parent = probe.keys();
                std::vector<Array> keys = unstack_keys(probe.get(split_call(parent, 2)));
                keys.push_back(parent);
                require_streams_independent(probe, Cohort::Kind::generations,
                                            "the streams of a parent and its child", keys,
                                            {{0, 2, 0}, {1, 2, 1}});
              },
              {.heavy = true});
  }
  for (const u64 child : {0, 1}) {
    cases.add("child-" + std::to_string(child), {kSplit}, [child](Probe& probe) {
      const Array parents = many_children(probe);
      const Array children = child_of_each(probe, parents, child);
      const Array values = stack({first_values(probe, parents), first_values(probe, children)}, 1);
      require_independent(probe, "the values of a parent and its child",
                          {Cohort::Kind::generations, child, source_of(probe),
                           stack({parents, children}, 1), values, relatives(probe).length},
                          1, children);
    });
  }
}

}  // namespace

std::vector<Rule> split_statistics() {
  return all_declinable({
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
