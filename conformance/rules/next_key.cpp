// A draw that returns the key that follows it: state in, state out.
#include <fmt/format.h>

#include "conformance/cases/key_tree.hpp"
#include "conformance/cases/self_laws.hpp"
#include "conformance/rules/families.hpp"
#include "conformance/rules/sampling.hpp"
#include "vectors/encoding/text.hpp"

namespace conform::rules {
namespace {

struct Successive {
  std::vector<size_t> keys;  // their numbers in the tree
  std::vector<Call> calls;
  std::vector<Array> draws;

  void add(Probe& probe, KeyTree& tree, size_t key, Feature sampler,
           const std::vector<u64>& lengths) {
    for (const u64 length : lengths) {
      keys.push_back(key);
      draws.push_back(
          probe.get(calls.emplace_back(sampler_call(sampler, tree.key(key), {length}))));
      key = tree.add_next(key, calls.back());
    }
  }
};

std::string nth_draw(size_t number) { return fmt::format("draw {}", number + 1); }

void require_new_draws(Probe& probe, Feature sampler, const std::vector<u64>& lengths) {
  KeyTree tree(probe);
  Successive all;
  all.add(probe, tree, tree.add_root(probe.keys()), sampler, lengths);
  require_no_repeat(probe, sampler, all.draws, nth_draw,
                    [&](size_t one, size_t other, const std::string& complaint) {
                      if (other > one + 1)
                        return tree.report(all.keys[one], all.keys[other], complaint, sampler,
                                           lengths[other]);
                      // Then it is the first of the two that has not moved the state on.
                      probe.refer_to({all.calls[one]});
                      probe.require_but_for_chance(false, complaint, kStateStands);
                    });
}

void repeatable_cases(Cases& cases) {
  for (const Subject& subject : sampler_subjects(cases.profile)) {
    cases.add(subject.feature, kShort.name(), [subject](Probe& probe) {
      require_same_next_key(probe, sized(probe, subject.general, kShort),
                            [&] { probe.get(sized(probe, subject.general, kShort)); });
    });
  }
}

// A draw from `sampler` changes what `witness` gives.
void require_moves_on(Probe& probe, Feature sampler, Feature witness) {
  KeyTree tree(probe);
  const size_t key = tree.add_root(probe.keys());
  const Array before = draw_from(probe, witness, tree.key(key), kBulk.length);
  const Call draw = sampler_call(sampler, tree.key(key), {kBulk.length});
  probe.get(draw);
  const size_t next = tree.add_next(key, draw);
  probe.result().compared += kBulk.length;
  if (draw_from(probe, witness, tree.key(next), kBulk.length) != before) return;
  tree.report(key, next,
              fmt::format("this law is broken: a draw of {} changes what {} gives next",
                          name(sampler), name(witness)),
              witness, kBulk.length);
}

void other_sampler_cases(Cases& cases) {
  for (const Subject& subject : sampler_subjects(cases.profile)) {
    cases.add(subject.feature, kBulk.name(), [sampler = subject.feature](Probe& probe) {
      require_moves_on(probe, sampler, source_of(probe));
    });
  }
}

void successive_cases(Cases& cases) {
  for (const Subject& subject : sampler_subjects(cases.profile)) {
    const Feature sampler = subject.feature;
    const auto add = [&](const std::string& detail, const Shape& shape, Schedule schedule) {
      cases.add(
          sampler, detail,
          [=](Probe& probe) {
            require_state_moves(probe, sampler_call(sampler, probe.keys(), shape));
          },
          schedule);
    };
    add("moves-on", {kBulk.length}, {});
    if (!operation(sampler.op).elementwise) continue;
    if (!cases.profile.has_oracle()) {
      add("one-value", {1}, {.shape_only = !subject.main && !has_usual_dtype(sampler)});
      add(shape_text(kCuboid), kCuboid, {.shape_only = !has_usual_dtype(sampler), .heavy = true});
    }
    cases.add(
        sampler, "mixed-lengths",
        [sampler](Probe& probe) {
          const std::vector<u64> lengths{
              kBulk.length, kBulk.length, kShort.length, kBulk.length, kStatisticalDraw.length,
              kBulk.length};
          require_new_draws(probe, sampler, lengths);
        },
        {.shape_only = !subject.main, .heavy = !subject.main});
    if (has_many_values(sampler)) {
      cases.add(sampler, "short-draws", [sampler](Probe& probe) {
        require_ends_unused(probe, sampler_call(sampler, probe.keys(), {kShort.length}), 48);
      });
    }
    if (!subject.main) continue;
    cases.add(
        sampler, "long-draws",
        [sampler](Probe& probe) {
          require_new_draws(probe, sampler, {kChunkOfCount, kLongDraw.length, kLongDraw.length});
        },
        {.heavy = true});
  }
}

void neighbouring_seed_cases(Cases& cases) {
  constexpr u64 kEach = 4;
  for (const bool from_zero : {true, false}) {
    cases.add(from_zero ? "from-zero" : "from-random", {kKey}, [from_zero](Probe& probe) {
      const Feature source = source_of(probe);
      const Int start = from_zero ? 0 : probe.dice.below(u64{1} << 30);
      KeyTree tree(probe);
      Successive all;
      for (Int seed = start; seed < start + kEach; ++seed)
        all.add(probe, tree, tree.add_seed(seed), source, std::vector<u64>(kEach, kBulk.length));
      require_no_repeat(
          probe, source, all.draws,
          [start](size_t number) {
            return fmt::format("{} of seed {}", nth_draw(number % kEach),
                               decimal(start + number / kEach));
          },
          [&](size_t one, size_t other, const std::string& complaint) {
            tree.report(all.keys[one], all.keys[other], complaint, source, kBulk.length);
          });
    });
  }
}

bool may_have_next_key(const Profile& profile) { return !profile.has_oracle() || profile.next_key; }

}  // namespace

std::vector<Rule> next_key() {
  return {
      {"next-key/repeatable",
       RuleKind::law,
       "A repeated call gives the same next key.",
       {"LAW-14"},
       repeatable_cases,
       may_have_next_key,
       Trait::next_key},
      {"next-key/successive-draws",
       RuleKind::law,
       "Successive draws from one state share no stretch.",
       {"LAW-14"},
       successive_cases,
       may_have_next_key,
       Trait::next_key},
      declinable({"next-key/other-samplers",
                  RuleKind::law,
                  "A draw from one sampler moves the others on.",
                  {"LAW-14"},
                  other_sampler_cases,
                  may_have_next_key,
                  Trait::next_key}),
      declinable({"next-key/neighbouring-seeds",
                  RuleKind::law,
                  "Successive draws from neighbouring seeds share no stretch.",
                  {"LAW-14"},
                  neighbouring_seed_cases,
                  may_have_next_key,
                  Trait::next_key}),
  };
}

}  // namespace conform::rules
