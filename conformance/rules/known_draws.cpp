// Known answers of small calls, each aimed at one way to go wrong.
#include "conformance/compare/tensor.hpp"
#include "conformance/rules/combinations.hpp"
#include "conformance/rules/families.hpp"
#include "conformance/rules/instance.hpp"
#include "conformance/rules/subject.hpp"

namespace conform::rules {
namespace {

// Fast paths are often taken for default parameters only, and slow paths often forget them.
void check_both(Probe& probe, const Subject& subject,
                const std::function<Call(const Call&)>& make) {
  probe.check(make(subject.plain));
  if (subject.has_general()) probe.check(make(subject.general));
}

void add_extent(Cases& cases, const Subject& subject, Extent extent, Schedule schedule) {
  cases.add(
      subject.feature, extent.name(),
      [=](Probe& probe) {
        check_both(probe, subject, [&](const Call& call) { return sized(probe, call, extent); });
      },
      schedule);
}

// 0 to `all_up_to`, then each side of the powers of two up to `last`.
std::vector<u64> lengths(u64 all_up_to, u64 last) {
  std::vector<u64> all;
  for (u64 length = 0; length <= all_up_to; ++length) all.push_back(length);
  for (u64 power = std::bit_ceil(all_up_to + 2); power <= last; power *= 2) {
    all.insert(all.end(), {power - 1, power, power + 1});
  }
  return all;
}

void parameter_cases(Cases& cases) {
  for (const Feature sampler : samplers(cases.profile)) {
    for (const auto& [label, call] : parameter_sets(cases.profile, sampler)) {
      cases.add(sampler, label, [call = call](Probe& probe) {
        for (const Extent extent : {kShort, kBulk, kRows}) probe.check(sized(probe, call, extent));
      });
    }
    if (sampler.op != Op::bernoulli) continue;
    cases.add(sampler, "p-is-a-drawn-value", [sampler](Probe& probe) {
      Call call = sized(probe, sampler_call(sampler, {}, {}), kShort);
      Call uniform = call;
      uniform.op = Op::uniform;
      for (const double drawn : numbers(evaluate(probe.profile, uniform))) {
        call.p = drawn;
        if (probe.profile.in_scope(call)) probe.check(call);
      }
    });
  }
}

// Empty, one element, less than a block, and whole vectors with no tail. With kShort and kBulk,
// which have tails, these stand for all lengths in a backend that compiles each shape.
bool stands_for_its_class(u64 length) { return length <= 1 || length == 3 || length == 64; }

void length_cases(Cases& cases) {
  for (const Subject& subject : subjects(cases.profile)) {
    if (subject.feature == kFoldIn) continue;
    const u64 least = subject.feature == kSplit ? cases.profile.min_children : 0;
    for (const u64 length : lengths(70, subject.main ? 8192 : 1024)) {
      // One child past a warp, which another rule has compiled anyway.
      const bool is_kept = stands_for_its_class(length) || (subject.main && length <= 5) ||
                           (subject.feature == kSplit && length == 33);
      if (length >= least) add_extent(cases, subject, {length}, {.shape_only = !is_kept});
    }
    for (const u64 length : lengths(18, 256)) {
      if (length >= least)
        add_extent(cases, subject, {length, 3},
                   {.shape_only = length != 3 && !(subject.main && stands_for_its_class(length))});
    }
  }
}

void shape_cases(Cases& cases) {
  for (const Subject& subject : sampler_subjects(cases.profile)) {
    for (const Shape& shape : {Shape{}, Shape{4, 5}, Shape{0, 3}, Shape{1, 1}, Shape{7, 1},
                               Shape{3, 0, 2}, Shape{3, 5, 7}, Shape{2, 1, 1, 1, 1}, Shape{33, 65},
                               Shape{6, 6}, Shape{5, 5, 5}, Shape{2, 3, 1, 2, 1, 2, 3, 2}}) {
      cases.add(subject.feature, shape_text(shape),
                [=](Probe& probe) {
                  check_both(probe, subject,
                             [&](const Call& call) { return with_key(call, probe.keys(), shape); });
                },
                {.shape_only = shape == Shape{5, 5, 5} ||
                               (!subject.main && !shape.empty() && shape != Shape{3, 5, 7})});
    }
    if (cases.profile.promises(Law::reshape)) continue;
    // The shape chooses an axis (XLA-4): the first of several even ones, or of several largest.
    for (const Shape& shape : {Shape{3, 2}, Shape{2, 8}, Shape{5, 4, 6}, Shape{5, 3}, Shape{3, 3},
                               Shape{3, 7, 5}, Shape{1, 5, 3, 5}, Shape{1025, 67}}) {
      cases.add(subject.feature, shape_text(shape),
                [=](Probe& probe) { probe.check(with_key(subject.plain, probe.keys(), shape)); },
                {.shape_only = !subject.main});
    }
  }
}

// The boundary lies so many strides into a stream that goes on well past it.
void check_crossing(Probe& probe, const Subject& subject, const Boundary& boundary, u64 strides,
                    bool batched) {
  const auto [steps, elements] = probe.profile.counter->stride(subject.feature);
  Extent extent{(strides + 67) * elements - 1};
  if (batched) extent.rows = 3;
  Call call = sized(probe, subject.plain, extent);
  if (call.op == Op::fold_in) call.value = strides;
  // Keys of one batch cross at different places.
  for (u64 key = 0; key < key_count(call); ++key)
    set_counter(probe.profile, call.key, key, boundary.value, -Int{strides * steps + key % 2});
  probe.check(call);
}

void check_boundary(Probe& probe, const Subject& subject, const Boundary& boundary) {
  // A carry must meet every lane of a vector.
  const u64 farthest = !boundary.ends_a_word ? 1 : subject.main ? 33 : 9;
  for (u64 strides = 0; strides <= farthest; ++strides)
    check_crossing(probe, subject, boundary, strides, false);
  check_crossing(probe, subject, boundary, 2, true);
  if (boundary.ends_a_word) check_crossing(probe, subject, boundary, 1027, false);
  // The carry falls in a tail that is shorter than a block.
  const auto [steps, elements] = probe.profile.counter->stride(subject.feature);
  Call tail = sized(probe, subject.plain, {2 * elements + 1});
  set_counter(probe.profile, tail.key, 0, boundary.value, -Int{2} * steps);
  probe.check(tail);
}

void counter_cases(Cases& cases) {
  for (const Subject& subject : subjects(cases.profile)) {
    for (const Boundary& boundary : counter_boundaries(cases.profile))
      cases.add(subject.feature, boundary.name,
                [=](Probe& probe) { check_boundary(probe, subject, boundary); });
    cases.add(subject.feature, "small-offsets", [=](Probe& probe) {
      Call call = sized(probe, subject.plain, {8});
      for (u64 offset = 0; offset < 6; ++offset) {
        set_counter(probe.profile, call.key, 0, {}, offset);
        probe.check(call);
      }
    });
  }
}

// Neighbours that differ in one bit of any byte, or in the order of their words: a test of whether
// the key has changed may see only part of it, or a sum.
void check_near_keys(Probe& probe, const Call& call, Extent extent) {
  const Array key = probe.keys();
  const auto check = [&](const Array& middle) {
    probe.check(sized(probe.profile, call, stack({key, middle, key}, 0), extent));
  };
  for (size_t byte = 0; byte < key.bytes.size(); ++byte) {
    Array flipped = key;
    flipped.bytes[byte] ^= 0x80;
    check(flipped);
  }
  std::vector<u64> words = key.elements();
  std::ranges::reverse(words);
  check({key.dtype, key.shape, words});
}

void batch_cases(Cases& cases) {
  const std::vector<Feature> plain = plain_samplers(cases.profile);
  for (const Subject& subject : subjects(cases.profile)) {
    for (const u64 rows :
         subject.main ? lengths(34, 1024) : std::vector<u64>{2, 8, 17, 33, 257, 1025}) {
      add_extent(cases, subject, {rows % 2 == 0 ? 1U : 5U, rows},
                 {.shape_only = !(subject.main && (rows <= 2 || rows == 33))});
    }
    // A backend may try to share work between keys that look alike.
    cases.add(subject.feature, "related-keys", [=](Probe& probe) {
      const Array key = probe.keys();
      Array other_seed = key;
      other_seed.set(0, key[0] ^ 1);
      // With no counter, the second word stands for one.
      Array next = key;
      next.set(std::min<u64>(1, key.size() - 1), key[std::min<u64>(1, key.size() - 1)] + 1);
      if (probe.profile.counter) next = advanced(probe.profile, key, 1);
      for (const Array& middle : {key, next, other_seed, probe.keys()}) {
        probe.check(sized(probe.profile, subject.plain, stack({key, middle, key}, 0), kRows));
      }
    });
    cases.add(subject.feature, "near-keys",
              [=](Probe& probe) { check_near_keys(probe, subject.plain, kRows); });
    // Each row then begins with the block that the row before ended with, but for its key.
    if (subject.feature.op != Op::fold_in) {
      cases.add(subject.feature, "near-keys/short-rows",
                [=](Probe& probe) {
                  check_near_keys(probe, subject.plain, {1, kRows.rows});
                },
                {.shape_only = !subject.main});
    }
    if (gives_keys(subject.feature.op)) continue;
    for (const BatchLayout& layout : valid_layouts(cases.profile.batching)) {
      cases.add(subject.feature, layout.name(),
                [=](Probe& probe) {
                  probe.check(with_key(subject.general, probe.keys(layout.batch), layout.output));
                },
                {.shape_only = std::ranges::count(plain, subject.feature) == 0});
    }
  }
}

void back_to_back_cases(Cases& cases) {
  for (const Subject& subject : subjects(cases.profile)) {
    for (const Extent extent : {kShort, kRows}) {
      cases.add(subject.feature, extent.name(),
                [=](Probe& probe) {
                  const Call base = sized(probe, subject.plain, extent);
                  for (const auto& twin : near_twins(probe.profile, base)) {
                    if (!probe.backend.features.contains(twin.value.feature())) continue;
                    probe.check(base);
                    probe.check(twin.value);
                  }
                },
                {.shape_only = !subject.main && extent.rows});
    }
    if (subject.has_general()) {
      cases.add(subject.feature, "ordinary-parameters", [=](Probe& probe) {
        for (const auto& [argument, pair] :
             telling_pairs(probe, sized(probe, subject.plain, kBulk))) {
          for (const Call& call : {pair.first, pair.second, pair.first}) probe.check(call);
        }
      });
    }
    if (gives_keys(subject.feature.op)) continue;
    // The same words and the same number of elements, arranged otherwise.
    cases.add(subject.feature, "arrangement",
              [=](Probe& probe) {
                const u64 words = probe.profile.key_width;
                const Array keys = probe.keys({2});
                const Array one = keys.slice({0, words});
                const auto rows = reshaped(keys, concat(row_batch(probe.profile, 2), {words}));
                for (const Shape& shape : {Shape{2, 3}, Shape{3, 2}, Shape{6}})
                  probe.check(with_key(subject.plain, one, shape));
                probe.check(with_key(subject.plain, rows, {2, 2}));
                if (probe.profile.batching == Batching::vmap) return;
                probe.check(with_key(subject.plain, reshaped(keys, {1, 2, words}), {2, 2}));
              },
              {.shape_only = subject.feature != kUniform32});
  }
}

// Numbers out of range, of which the low 32 or 64 bits alone would be valid.
void wrapped_refusal_cases(Cases& cases) {
  const auto add = [&](const Call& call, Int number) {
    if (!cases.profile.has(call.feature()) || !refusal(cases.profile, call) ||
        !cases.profile.in_scope(call))
      return;
    cases.add(call.feature(), decimal(number), [call](Probe& probe) {
      if (call.op == Op::key) require_seed_fits(probe, call.seed);
      probe.check_refused(call);
    });
  };
  const Array key = Dice("wrapped", 0).keys(cases.profile);
  for (const Int number : {pow2(64) + pow2(63), -pow2(64) - 1}) {
    add(key_call(number), number);
    add(fold_in_call(key, number), number);
  }
  add(split_call(key, static_cast<std::int64_t>(2 - pow2(32))), 2 - pow2(32));
}

}  // namespace

std::vector<Rule> known_draws() {
  return {
      {"known-answers/parameters",
       RuleKind::value,
       "Each sampler follows the contract's arithmetic, whatever its bounds, mean, std or p.",
       {"RAW-1",  "RAW-2", "UNI-1", "UNI-2", "UNI-3", "UNI-4", "NRM-2",  "NRM-4",
        "INT-1",  "INT-2", "JAX-5", "JAX-6", "JAX-7", "JAX-8", "JAX-10", "JAX-11",
        "JAX-14", "LEG-1", "LEG-2", "RND-2", "RND-3", "XLA-2", "XLA-3",  "XLA-5",
        "CUR-1",  "CUR-2", "CUR-3", "CUR-4", "TRI-1", "TRI-2", "TRI-3"},
       parameter_cases},
      {"known-answers/lengths",
       RuleKind::value,
       "Every length is right up to its last element, and so is an empty output.",
       {"GEN-6"},
       length_cases},
      {"known-answers/shapes",
       RuleKind::value,
       "One key fills an output of any rank in row-major order.",
       {"BAT-1", "XLA-4", "XLA-5"},
       shape_cases},
      {"known-answers/counters",
       RuleKind::value,
       "The counter carries out of each of its words, and wraps, wherever that falls in a draw.",
       {"KEY-2", "RND-2", "XLA-2", "XLA-3", "CUR-1", "TRI-1"},
       counter_cases,
       has_counter},
      {"known-answers/batches",
       RuleKind::value,
       "Each element of a batched call takes the contract's key and index.",
       {"BAT-3", "BAT-4"},
       batch_cases},
      {"known-answers/back-to-back",
       RuleKind::value,
       "A call is right just after one that differs from it in a single field.",
       {"GEN-3"},
       back_to_back_cases},
      {"known-answers/refusals",
       RuleKind::value,
       "A call outside the contract's domain is answered `invalid`.",
       {"GEN-5", "KEY-1", "KEY-3", "FLD-2", "SPL-2", "INT-3", "JAX-12", "STR-1"},
       wrapped_refusal_cases},
      {"known-answers/combinations",
       RuleKind::value,
       "A call is right whichever size, rank, batch, carry and parameters meet in it.",
       {"GEN-6"},
       combination_cases(std::nullopt)},
  };
}

}  // namespace conform::rules
