// A draw that returns the key that follows it: state in, state out.
#include <fmt/format.h>

#include "conformance/cases/self_laws.hpp"
#include "conformance/rules/families.hpp"
#include "conformance/rules/sampling.hpp"
#include "vectors/encoding/text.hpp"

namespace conform::rules {
namespace {

struct Successive {
  std::vector<Call> calls;
  std::vector<Array> draws;
};

Successive successive_draws(Probe& probe, Feature sampler, Array key,
                            const std::vector<u64>& lengths) {
  Successive all;
  for (const u64 length : lengths) {
    all.draws.push_back(probe.get(all.calls.emplace_back(sampler_call(sampler, key, {length}))));
    key = probe.next_key();
  }
  return all;
}

std::string nth_draw(size_t number) { return fmt::format("draw {}", number + 1); }

void require_new_draws(Probe& probe, Feature sampler, const std::vector<u64>& lengths) {
  const Successive all = successive_draws(probe, sampler, probe.keys(), lengths);
  require_no_repeat(probe, sampler, all.draws, nth_draw,
                    [&](size_t one, size_t other, const std::string& complaint) {
                      // Then it is the first of the two that has not moved the state on.
                      if (other == one + 1) probe.refer_to({all.calls[one]});
                      probe.require_but_for_chance(false, complaint,
                                                   other == one + 1 ? kStateStands : "");
                    });
}

void repeatable_cases(Cases& cases) {
  for (const Subject& subject : sampler_subjects(cases.profile)) {
    cases.add(subject.feature, kShort.name(), [subject](Probe& probe) {
      const Call call = sized(probe, subject.general, kShort);
      probe.get(call);
      const Array next = probe.next_key();
      probe.get(sized(probe, subject.general, kShort));
      probe.get(call);
      probe.same("a repeated call gives the same next key", next, probe.next_key());
    });
  }
}

// A state that moves by whole blocks, rounded down, hands out the last few values again.
void count_reused_ends(Probe& probe, Feature sampler) {
  constexpr u64 kDraws = 48;
  constexpr u64 kEnd = 8;
  const auto all =
      successive_draws(probe, sampler, probe.keys(), std::vector<u64>(kDraws, kShort.length)).draws;
  // Allows for 7 bits, as in a bf16.
  const double most = kEnd * exp2i(-std::min(is_float(sampler.dtype) ? precision(sampler.dtype) - 1
                                                                     : width(sampler.dtype),
                                             20));
  auto reused = Count::at_most("a draw that begins with one of the last values of the draw before",
                               kDraws - 1, most);
  for (u64 draw = 1; draw < kDraws; ++draw) {
    const auto end = all[draw - 1].slice({kShort.length - kEnd, kEnd}).elements();
    reused.hits += std::count(end.begin(), end.end(), all[draw][0]) > 0 ? 1 : 0;
  }
  probe.result().compared += kDraws;
  probe.require_plausible({reused});
}

// A draw from `sampler` changes what `witness` gives.
void require_moves_on(Probe& probe, Feature sampler, Feature witness) {
  const Array key = probe.keys();
  const Array before = draw_from(probe, witness, key, kBulk.length);
  draw_from(probe, sampler, key, kBulk.length);
  const Array next = probe.next_key();
  probe.differ(fmt::format("a draw of {} changes what {} gives next", name(sampler), name(witness)),
               before, draw_from(probe, witness, next, kBulk.length));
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
    const auto kind = operation(sampler.op).distribution(subject.plain).kind;
    if (kind == Distribution::Kind::continuous || kind == Distribution::Kind::bit_patterns)
      cases.add(sampler, "short-draws",
                [sampler](Probe& probe) { count_reused_ends(probe, sampler); });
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
      std::vector<Array> all;
      for (Int seed = start; seed < start + kEach; ++seed) {
        for (Array& draw : successive_draws(probe, source, probe.get(key_call(seed)),
                                            std::vector<u64>(kEach, kBulk.length))
                               .draws)
          all.push_back(std::move(draw));
      }
      require_no_repeat(probe, source, all, [start](size_t number) {
        return fmt::format("{} of seed {}", nth_draw(number % kEach),
                           decimal(start + number / kEach));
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
