#include "conformance/cases/self_laws.hpp"
#include "conformance/compare/tensor.hpp"
#include "conformance/rules/families.hpp"
#include "conformance/rules/subject.hpp"

namespace conform::rules {
namespace {

// With no oracle, nothing else sees batches of these sizes: many short rows, few long ones, square
// ones, and keys along many axes.
void add_large_batches(Cases& cases, const Subject& subject) {
  const Profile& profile = cases.profile;
  if (profile.has_oracle()) return;
  const Op op = subject.feature.op;
  std::vector<std::pair<Shape, u64>> sizes{{{1031}, 1}, {{1031}, 3}, {{131}, 131}, {{3}, 22'003}};
  if (subject.main)
    sizes.insert(sizes.end(), {{{66'001}, 2},
                               {{4096}, 4},
                               {{256}, 256},
                               {{1031}, 67},
                               {{2}, 131'101},
                               {{33, 35}, 5},
                               {Shape(10, 2), 2}});
  std::set<Shape> batches;
  for (const auto& [lead, length] : sizes) {
    const bool is_elementwise = gives_keys(op) || operation(op).elementwise;
    if ((op == Op::fold_in && !batches.insert(lead).second) || (!is_elementwise && length == 1))
      continue;
    const Shape output = op == Op::fold_in ? lead : concat(lead, {length});
    const Shape batch =
        draws(op) && profile.batching == Batching::equal_rank ? concat(lead, {1}) : lead;
    const bool stands_for_all =
        (subject.feature == kUniform32 || gives_keys(op)) && lead == Shape{1031} && length < 67;
    cases.add(subject.feature, "large/" + shape_text(output),
              [=, call = subject.plain, length = length](Probe& probe) {
                Call batched = with_key(call, probe.keys(batch), draws(op) ? output : Shape{});
                if (op == Op::split) batched.num = static_cast<std::int64_t>(length);
                if (op == Op::fold_in) batched.value = probe.dice.within(probe.profile.fold_values);
                require_rows_as_alone(probe, batched);
              },
              {.shape_only = !stands_for_all, .heavy = true});
  }
}

// `repeating` chooses the layouts in which a key serves several slices, or all the others.
std::function<void(Cases&)> layout_cases(bool repeating) {
  return [repeating](Cases& cases) {
    const Profile& profile = cases.profile;
    auto layouts = valid_layouts(profile.batching);
    layouts.push_back({row_batch(profile, *kRows.rows), {*kRows.rows, kRows.length}});
    for (const Subject& subject : sampler_subjects(profile)) {
      for (const BatchLayout& layout : layouts) {
        if (!operation(subject.feature.op).elementwise && &layout != &layouts.back()) continue;
        const auto axes =
            static_cast<std::ptrdiff_t>(keyed_axes_of(profile.batching, layout.batch));
        const bool repeats =
            !std::equal(layout.batch.begin(), layout.batch.begin() + axes, layout.output.begin());
        const bool few_keys = element_count(layout.batch) <= 4;
        if (repeats != repeating || element_count(layout.output) == 0 ||
            !(subject.main || few_keys))
          continue;
        cases.add(subject.feature, layout.name(),
                  [call = subject.plain, layout](Probe& probe) {
                    require_slices_as_alone(
                        probe, with_key(call, probe.keys(layout.batch), layout.output));
                  },
                  {.shape_only = subject.feature != kUniform32 &&
                                 !(subject.main && &layout == &layouts.back())});
      }
      if (!repeating) add_large_batches(cases, subject);
    }
  };
}

void derivation_cases(Cases& cases) {
  for (const Call& call : {split_call({}, 3), fold_in_call({}, 7)}) {
    for (const Shape& batch : {Shape{1}, Shape{3}, Shape{2, 3}, Shape{3, 1}, Shape{kRows.length}}) {
      cases.add(call.feature(), shape_text(batch), [=](Probe& probe) {
        const Array keys = probe.keys(batch);
        std::vector<Array> alone;
        for (const Array& key : unstack_keys(keys))
          alone.push_back(probe.get(with_key(call, key, {})));
        const bool children_first =
            call.op == Op::split && probe.profile.batching == Batching::equal_rank;
        probe.same("each key of a batch derives what it would alone",
                   stack(alone, children_first ? 1 : 0), probe.get(with_key(call, keys, {})),
                   kUnlikeAlone);
      });
    }
  }
  for (const Subject& subject : subjects(cases.profile)) {
    if (gives_keys(subject.feature.op)) add_large_batches(cases, subject);
  }
}

void require_isolated(Probe& probe, const Call& call) {
  const auto keys = unstack_keys(probe.keys({4}));
  const auto around = [&](const Array& middle) {
    return sized(probe.profile, call, stack({keys[0], middle, keys[2]}, 0), kRows);
  };
  const Array before = probe.get(around(keys[1]));
  const Array after = probe.get(around(keys[3]));
  const auto row = [](const Array& draw, u64 index) { return take(draw, 0, {index, 1}); };
  const bool is_stuck = row(before, 1) == row(after, 1);
  if (is_stuck || row(before, 0) != row(after, 0) || row(before, 2) != row(after, 2)) {
    suspect_batch(probe, around(keys[1]));
    suspect_batch(probe, around(keys[3]));
  }
  for (const u64 index : {0, 2}) {
    probe.same("a row stays as it is when another row's key changes", row(before, index),
               row(after, index));
  }
  probe.result().compared += kRows.length;
  if (is_stuck)
    probe.report_relatives({{keys[1]}, {keys[3]}, call.feature(), kRows.length},
                           "this law is broken: a row changes with its own key");
}

void isolation_cases(Cases& cases) {
  for (const Subject& subject : sampler_subjects(cases.profile)) {
    cases.add(subject.feature, kRows.name(),
              [call = subject.plain](Probe& probe) { require_isolated(probe, call); });
  }
}

void refusal_cases(Cases& cases) {
  for (const Subject& subject : sampler_subjects(cases.profile)) {
    for (const BatchLayout& layout : invalid_layouts(cases.profile.batching)) {
      cases.add(subject.feature, layout.name(), [call = subject.plain, layout](Probe& probe) {
        probe.check_refused(with_key(call, probe.keys(layout.batch), layout.output));
      });
    }
  }
}

ProfileTest batched_by(Batching batching) {
  return [batching](const Profile& profile) { return profile.batching == batching; };
}

}  // namespace

std::vector<Rule> batching() {
  return all_declinable({
      {"batching/trailing-ones",
       RuleKind::law,
       "Each key fills its slice as it would alone: trailing 1s of the batch extend a stream.",
       {"BAT-3"},
       layout_cases(false),
       batched_by(Batching::equal_rank)},
      {"batching/earlier-ones",
       RuleKind::law,
       "Earlier 1s of the batch repeat values.",
       {"BAT-3"},
       layout_cases(true),
       batched_by(Batching::equal_rank)},
      {"batching/vmap",
       RuleKind::law,
       "Each key fills its slice as it would alone.",
       {"BAT-4"},
       layout_cases(false),
       batched_by(Batching::vmap)},
      {"batching/derivation",
       RuleKind::law,
       "split and fold_in treat each key of a batch as they would alone.",
       {"BAT-5"},
       derivation_cases},
      {"batching/isolation",
       RuleKind::law,
       "Changing one key of a batch changes its slice, and no other.",
       {"BAT-3", "BAT-4"},
       isolation_cases},
      {"batching/refusals",
       RuleKind::value,
       "A batch of keys that does not fit the output is answered `invalid`.",
       {"BAT-2", "BAT-4"},
       refusal_cases},
  });
}

}  // namespace conform::rules
