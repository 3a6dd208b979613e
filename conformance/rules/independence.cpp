// The elements of one draw, against each other.
#include <fmt/format.h>

#include "conformance/compare/dependence.hpp"
#include "conformance/rules/families.hpp"
#include "conformance/rules/sampling.hpp"
#include "vectors/encoding/text.hpp"

namespace conform::rules {
namespace {

void neighbour_cases(Cases& cases) {
  for (const Feature sampler : {kUniform32, kNormal32}) {
    for (const u64 gap : {1, 2, 4, 1024}) {
      cases.add(sampler, "gap-" + std::to_string(gap), [=](Probe& probe) {
        const Array draw = draw_from(probe, sampler, probe.keys(), kStatisticalDraw.length);
        std::vector<Count> counts;
        append_pairs(ranks_of(probe, sampler, draw), "elements", gap, 0, counts);
        probe.require_plausible(counts, kDependent);
      });
    }
  }
  for (const Subject& subject : elementwise_subjects(cases.profile)) {
    cases.add(subject.feature, "all-gaps",
              [subject](Probe& probe) {
                const Extent extent = subject.main ? kLongDraw : kStatisticalDraw;
                const Array draw = draw_from(probe, subject.feature, probe.keys(), extent.length);
                probe.require_plausible(
                    neighbour_counts(subject.feature, draw, ranks_of(probe, subject.feature, draw)),
                    kDependent);
              },
              {.heavy = true});
  }
}

void require_one_stream(Probe& probe, Feature sampler, const Shape& shape) {
  const Call call = sampler_call(sampler, probe.keys(), shape);
  std::vector<Array> draws;
  draws.push_back(probe.get(call));
  require_no_repeat(probe, sampler, draws, [](size_t) { return "a draw"; });
  // No other rule sees these shapes, or this far into a draw.
  const u64 size = element_count(shape);
  const u64 end = std::min(size, kLongDraw.length);
  if (shape.size() > 1 || size > kChunkOfCount) {
    require_distributed(probe, call, draws[0].slice({size - end, end}),
                        end < size ? fmt::format("among the last {} values, ", grouped(end)) : "");
  }
}

void repeat_cases(Cases& cases) {
  for (const Subject& subject : elementwise_subjects(cases.profile)) {
    const Feature sampler = subject.feature;
    const bool is_usual = has_usual_dtype(sampler);
    const auto add = [&](const Shape& shape, Tier tier, bool shape_only = false) {
      cases.add(sampler, shape_text(shape),
                [=](Probe& probe) { require_one_stream(probe, sampler, shape); },
                {.tier = tier, .shape_only = shape_only, .heavy = true});
    };
    add(kCuboid, Tier::quick, !is_usual);
    // An index of many axes is worked out in a loop, or in a table with a limit.
    if (subject.main) add({3, 2, 3, 2, 3, 2, 5, 61}, Tier::quick, sampler != kUniform32);
    if (subject.main) add(Shape(15, 2), Tier::quick, true);
    add({257, 255}, Tier::quick, !subject.main);
    add({kStatisticalDraw.length}, Tier::quick);
    add({kChunkOfCount}, is_usual ? Tier::quick : Tier::full);
    // Past the integers of an f32.
    if (subject.main)
      add({(u64{1} << 24) + kLongDraw.length}, sampler == kUniform32 ? Tier::quick : Tier::full);
  }
}

// An index or an offset that wraps repeats the start of a draw at a multiple of 2^27, in elements
// or in bytes; or it leaves the end unwritten.
void huge_cases(Cases& cases) {
  constexpr u64 kStep = u64{1} << 27;
  constexpr u64 kWindow = 512;
  for (const Subject& subject : elementwise_subjects(cases.profile)) {
    const Feature sampler = subject.feature;
    if (!subject.main && !has_usual_dtype(sampler) && width(sampler.dtype) > 16) continue;
    for (const u64 limit : {u64{1} << 31, u64{1} << 32}) {
      cases.add(sampler, std::to_string(limit + kWindow),
                [=](Probe& probe) {
                  Request request{sized(probe, subject.plain, {limit + kWindow})};
                  for (u64 first = 0; first <= limit; first += kStep)
                    request.windows.push_back({first, kWindow});
                  const Array seen = probe.get(request);
                  std::vector<Array> windows;
                  for (u64 first = 0; first < seen.size(); first += kWindow)
                    windows.push_back(seen.slice({first, kWindow}));
                  require_no_repeat(probe, sampler, windows, [](size_t number) {
                    return fmt::format("the window at {} x 2^27", number);
                  });
                  require_distributed(probe, request.call, seen, "in the windows, ");
                },
                {.tier = Tier::huge});
    }
  }
}

}  // namespace

std::vector<Rule> independence() {
  return {
      {"distribution/neighbours",
       RuleKind::law,
       "Elements of one draw are statistically independent.",
       {"LAW-12"},
       neighbour_cases,
       lacks_oracle},
      {"distribution/repeats",
       RuleKind::law,
       "No stretch of a draw comes again later in it.",
       {"LAW-12"},
       repeat_cases,
       lacks_oracle},
      {"distribution/huge",
       RuleKind::law,
       "A draw goes on with new values past 2^31 and 2^32 elements.",
       {"LAW-12"},
       huge_cases,
       lacks_oracle,
       Trait::windows},
  };
}

}  // namespace conform::rules
