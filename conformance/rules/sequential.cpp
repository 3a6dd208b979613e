// What a draw has in common with a sequential generator's, and what it has not.
#include <fmt/format.h>

#include "conformance/cases/one_way.hpp"
#include "conformance/compare/tensor.hpp"
#include "conformance/rules/families.hpp"
#include "conformance/rules/instance.hpp"
#include "conformance/rules/subject.hpp"

namespace conform::rules {
namespace {

void prefix_cases(Cases& cases) {
  for (const Subject& subject : sampler_subjects(cases.profile)) {
    if (!cases.profile.has_oracle() || !subject.has_general() ||
        operation(subject.feature.op).accuracy != Accuracy::bounded)
      continue;
    cases.add(subject.feature, "ordinary-parameters",
              [feature = subject.feature](Probe& probe) {
                // The interval of a bounded value hides a tail that is scaled unlike the body.
                for (int turn = 0; turn < 8; ++turn) {
                  const Call scaled = ordinary_call(probe.profile, feature, probe.dice);
                  require_two_forms(probe, with_key(scaled, probe.keys(), {kBulk.length}));
                }
              },
              {.shape_only = subject.feature != kNormal32});
  }
  for (const Subject& subject : sampler_subjects(cases.profile)) {
    const auto add = [&](Extent longer, const std::vector<u64>& shorter, Schedule schedule) {
      cases.add(
          subject.feature, longer.name(),
          [=, plain = subject.plain](Probe& probe) {
            const Call call = sized(probe, plain, longer);
            const Array whole = probe.get(call);
            for (const u64 length : shorter) {
              const Array due = take(whole, whole.shape.size() - 1, {0, length});
              const Call start = sized(probe.profile, call, call.key, {length, longer.rows});
              const Array given = probe.get(start);
              // Further draws say which of the two is worked out in another way.
              if (given != due && call.op == Op::normal && !longer.rows &&
                  probe.profile.has_oracle()) {
                probe.look_further([&] { require_as_in_other_lengths(probe, call); });
                probe.refer_to({start}, call);
              }
              probe.same("a shorter draw is the start of a longer one", due, given);
            }
          },
          schedule);
    };
    add(kBulk, {kShort.length}, {});
    add({300}, {1, 2, 3, 4, 7, 16, 33, 256}, {.shape_only = true});
    add(kRows, {1, 6, 64}, {.shape_only = true});
    if (subject.main) add({65537}, {kBulk.length}, {.heavy = true});
  }
}

void reshape_cases(Cases& cases) {
  const std::vector<Feature> plain = plain_samplers(cases.profile);
  for (const Subject& subject : sampler_subjects(cases.profile)) {
    cases.add(subject.feature, "105",
              [call = subject.plain](Probe& probe) {
                const Array key = probe.keys();
                const Array flat = probe.get(with_key(call, key, {105}));
                for (const Shape& shape : {Shape{3, 5, 7}, Shape{21, 5}}) {
                  probe.same("only the number of elements matters to a single key", flat,
                             probe.get(with_key(call, key, shape)));
                }
              },
              {.shape_only = std::ranges::count(plain, subject.feature) == 0});
  }
}

void offset_cases(Cases& cases) {
  for (const Subject& subject : sampler_subjects(cases.profile)) {
    for (const Extent extent : {kBulk, kRows}) {
      cases.add(subject.feature, extent.name(), [=](Probe& probe) {
        const Call call = sized(probe, subject.plain, extent);
        const Array whole = probe.get(call);
        const Counter::Stride stride = probe.profile.counter->stride(subject.feature);
        for (const u64 strides : {1, 3}) {
          const u64 skipped = strides * stride.elements;
          const u64 rest = extent.length - skipped;
          probe.same("a step of the offset shifts the stream",
                     take(whole, whole.shape.size() - 1, {skipped, rest}),
                     probe.get(sized(probe.profile, call,
                                     advanced(probe.profile, call.key, strides * stride.steps),
                                     {rest, extent.rows})));
        }
      });
    }
  }
}

// Two ways to draw from one key that a sequential generator's user might take for the same.
struct Lookalike {
  std::string name;
  std::string claim;
  std::set<Feature> needs;
  std::function<std::pair<Array, Array>(Probe&, const Array& key)> draw;
};

constexpr u64 kPinnedLength = 9;

std::pair<Array, Array> one_draw_and_scalars(Probe& probe, const Array& key,
                                             const std::vector<Array>& keys) {
  std::vector<Array> scalars;
  scalars.reserve(keys.size());
  for (const Array& one : keys) scalars.push_back(unit_draw(probe, one, {}));
  return {unit_draw(probe, key, {kPinnedLength}), stack(scalars, 0)};
}

Lookalike narrow_uniform(DType dtype) {
  const Feature narrow{Op::uniform, dtype};
  return {"rounded-to-" + name(dtype),
          "a " + name(dtype) + " uniform is the f32 one, rounded",
          {kUniform32, narrow},
          [narrow](Probe& probe, const Array& key) {
            Array rounded(narrow.dtype, {kPinnedLength});
            const auto wide = numbers(unit_draw(probe, key, {kPinnedLength}));
            for (u64 i = 0; i < wide.size(); ++i) rounded.set(i, float_bits(narrow.dtype, wide[i]));
            return std::pair(rounded, probe.get(sampler_call(narrow, key, {kPinnedLength})));
          }};
}

std::vector<Lookalike> lookalikes(const Profile& profile) {
  const Feature plain = plain_samplers(profile).front();
  const auto draw = [plain](Probe& probe, const Array& key, const Shape& shape) {
    return probe.get(sampler_call(plain, key, shape));
  };
  std::vector<Lookalike> all{
      {"split-scalars",
       "a draw of N is N scalar draws from split(key, N)",
       {kSplit, kUniform32},
       [](Probe& probe, const Array& key) {
         return one_draw_and_scalars(probe, key,
                                     unstack_keys(probe.get(split_call(key, kPinnedLength))));
       }},
      {"split-chain",
       "a draw of N is N scalar draws along `rng, key = split(rng)`",
       {kSplit, kUniform32},
       [](Probe& probe, const Array& key) {
         std::vector<Array> keys;
         for (Array rng = key; keys.size() < kPinnedLength;) {
           const auto pair = unstack_keys(probe.get(split_call(rng, 2)));
           rng = pair[0];
           keys.push_back(pair[1]);
         }
         return one_draw_and_scalars(probe, key, keys);
       }},
      {"sub-rectangle",
       "a corner of a draw is the draw of that smaller shape",
       {plain},
       [draw](Probe& probe, const Array& key) {
         const Array corner = take(take(draw(probe, key, {4, 5}), 0, {0, 2}), 1, {0, 3});
         return std::pair(corner, draw(probe, key, {2, 3}));
       }},
      narrow_uniform(DType::f16),
      narrow_uniform(DType::bf16)};
  if (const u64 per_block = profile.counter ? profile.counter->stride(plain).elements : 1;
      per_block > 1) {
    all.push_back({"next-block",
                   "a draw of 5 and a draw at the next block are one longer draw",
                   {plain},
                   [=](Probe& probe, const Array& key) {
                     Array joined = draw(probe, key, {5});
                     joined.append(draw(probe, advanced(probe.profile, key, 5 / per_block + 1),
                                        {kPinnedLength - 5}));
                     return std::pair(joined, draw(probe, key, {kPinnedLength}));
                   }});
  }
  if (profile.has_oracle() && !profile.promises(Law::reshape)) {
    // Both of those shapes pair their rows, so that corner is the smaller draw (XLA-4).
    std::erase_if(all, [](const Lookalike& one) { return one.name == "sub-rectangle"; });
    all.push_back({"reshape",
                   "a draw of 2 x 3 is a draw of 6",
                   {plain},
                   [draw](Probe& probe, const Array& key) {
                     return std::pair(draw(probe, key, {2, 3}), draw(probe, key, {6}));
                   }});
  }
  if (!profile.promises(Law::prefix)) {
    all.push_back(
        {"prefix",
         "a shorter draw is the start of a longer one",
         {kUniform32},
         [](Probe& probe, const Array& key) {
           const Array start = take(unit_draw(probe, key, {kBulk.length}), 0, {0, kPinnedLength});
           return std::pair(start, unit_draw(probe, key, {kPinnedLength}));
         }});
  }
  return all;
}

// "Must differ" is no law for every key, so the key is fixed, and the run's seed plays no part.
void pinned_cases(Cases& cases) {
  for (const Lookalike& lookalike : lookalikes(cases.profile)) {
    cases.add(lookalike.name, lookalike.needs, [lookalike](Probe& probe) {
      const auto [one, other] = lookalike.draw(probe, evaluate(probe.profile, key_call(42)));
      probe.result().compared += one.size();
      probe.require(one.bytes != other.bytes,
                    lookalike.claim + ", which the contract rules out for key(42)");
    });
  }
}

void observed_cases(Cases& cases) {
  for (const Lookalike& lookalike : lookalikes(cases.profile)) {
    cases.add(lookalike.name, lookalike.needs, [lookalike](Probe& probe) {
      const auto [one, other] = lookalike.draw(probe, probe.keys());
      probe.result().observation = lookalike.claim + (one.bytes == other.bytes ? ": yes" : ": no");
    });
  }
}

}  // namespace

std::vector<Rule> sequential() {
  return {
      {"sequential/prefix",
       RuleKind::law,
       "A shorter draw is the start of a longer one, for each key.",
       {"SEQ-1", "STR-3", "GEN-6"},
       prefix_cases,
       promising(Law::prefix)},
      {"sequential/reshape",
       RuleKind::law,
       "A single key's values depend on the number of elements, not on the shape.",
       {"BAT-1", "STR-3"},
       reshape_cases,
       promising(Law::reshape)},
      {"sequential/offset-shift",
       RuleKind::law,
       "Adding to a key's offset shifts its stream.",
       {"SEQ-2", "STR-3", "CUR-6"},
       offset_cases,
       promising(Law::offset_shift)},
      {"sequential/non-equivalence",
       RuleKind::law,
       "Draws that a sequential generator would make equal differ, in pinned examples.",
       {"SEQ-3", "SEQ-4", "SEQ-5", "SEQ-6", "LEG-4", "STR-4", "XLA-6"},
       pinned_cases,
       std::not_fn(lacks_oracle)},
      {"sequential/observed",
       RuleKind::observation,
       "Sequential equivalence is reported, and required neither way.",
       {"LAW-9"},
       observed_cases,
       lacks_oracle},
  };
}

}  // namespace conform::rules
