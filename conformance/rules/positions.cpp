// Each element of a draw, over many keys. A count within one long draw cannot see a fault in its
// last element, or in a kernel that only short draws use.
#include <fmt/format.h>

#include <numeric>

#include "conformance/compare/dependence.hpp"
#include "conformance/rules/families.hpp"
#include "conformance/rules/sampling.hpp"
#include "vectors/encoding/text.hpp"

namespace conform::rules {
namespace {

// Draws from new keys until each element has had two values.
void require_each_to_vary(Probe& probe, Feature sampler, const Shape& shape) {
  const u64 most_keys = keys_to_see_variation(sampler);
  const Array first = probe.get(sampler_call(sampler, probe.keys(), shape));
  std::vector<u64> unchanged(first.size());
  std::iota(unchanged.begin(), unchanged.end(), 0);
  for (u64 keys = 1; keys < most_keys && !unchanged.empty(); ++keys) {
    const Array other = probe.get(sampler_call(sampler, probe.keys(), shape));
    std::erase_if(unchanged, [&](u64 index) { return other[index] != first[index]; });
  }
  probe.result().compared += first.size();
  if (unchanged.empty()) return;
  probe.require(false,
                fmt::format("element {} of {} is the same for each of {} keys{}",
                            grouped(unchanged.front()), grouped(first.size()), most_keys,
                            unchanged.size() > 1 ? ", and so are others" : ""),
                kSameForEachKey);
}

void count_short_draws(Probe& probe, Feature sampler) {
  constexpr u64 kDraws = 48;
  std::vector<Array> keys(kDraws);
  for (Array& key : keys) key = probe.keys();
  for (const Call& setting : two_settings(sampler)) {
    const double pairs = kShort.length * (kShort.length - 1) / 2.0;
    const double most = pairs * exp2i(-bits_in_a_value(sampler));
    auto twice =
        Count::at_most("a draw of 9 values that has one twice", kDraws, std::min(most, 1.0));
    Array all(output_dtype(probe.profile, setting), {0});
    for (const Array& key : keys) {
      const auto draw = draw_if_accepted(probe, sized(probe.profile, setting, key, kShort));
      if (!draw) return;
      all.append(*draw);
      twice.hits += count_recurrences(draw->elements()) > 0 ? 1 : 0;
    }
    probe.result().compared += all.size();
    require_distributed(probe, setting, all, "in draws of 9 values, ");
    if (has_default_parameters(setting)) probe.require_plausible({twice}, kDependent);
  }
}

void position_cases(Cases& cases) {
  for (const Subject& subject : elementwise_subjects(cases.profile)) {
    const Feature sampler = subject.feature;
    const auto add = [&](const char* detail, const std::vector<Shape>& shapes, bool shape_only) {
      cases.add(sampler, detail,
                [=](Probe& probe) {
                  for (const Shape& shape : shapes) require_each_to_vary(probe, sampler, shape);
                },
                {.shape_only = shape_only, .heavy = true});
    };
    add("odd-lengths", {{kShort.length}, {kBulk.length}, {kStatisticalDraw.length}}, false);
    add("other-lengths", {{}, {1}, {2}, {3}, {64}, {4098}}, sampler != kUniform32);
    cases.add(sampler, "short-draws", [=](Probe& probe) { count_short_draws(probe, sampler); },
              {.heavy = true});
  }
}

}  // namespace

std::vector<Rule> positions() {
  return {{"distribution/positions",
           RuleKind::law,
           "Every element of a draw is random, in short draws too.",
           {"LAW-8"},
           position_cases,
           lacks_oracle}};
}

}  // namespace conform::rules
