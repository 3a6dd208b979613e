#include "conformance/rules/own_streams.hpp"

#include <fmt/format.h>

#include "vectors/encoding/text.hpp"

namespace conform::rules {

OwnStreams folds_of(const Array& key, std::vector<Int> values, u64 length) {
  return {.numbers = std::move(values),
          .length = length,
          .noun = "the fold with",
          .key_for = [key](Int value) { return fold_in_call(key, value); }};
}

void require_own_streams(Probe& probe, const OwnStreams& claim, Bounds accepted, bool may_overlap) {
  const Feature sampler = claim.sampler ? *claim.sampler : source_of(probe);
  std::vector<Int> taken;
  std::vector<Array> draws;
  for (const Int number : claim.numbers) {
    const Call call = claim.key_for(number);
    const auto key = accepted.contain(number) ? probe.get(call) : probe.get_unless_refused({call});
    if (!key) continue;
    taken.push_back(number);
    draws.push_back(draw_from(probe, sampler, *key, claim.length));
  }
  const auto label = [&](size_t draw) {
    return fmt::format("{} {}", claim.noun, amount_text(taken[draw]));
  };
  const auto report = [&](size_t one, size_t other, const std::string& complaint) {
    probe.report_clash(claim.key_for(taken[other]), {taken[one], sampler, claim.length}, complaint);
  };
  if (!may_overlap && operation(sampler.op).elementwise)
    return require_no_repeat(probe, sampler, draws, label, report);
  std::map<std::vector<u8>, size_t> seen;
  for (size_t draw = 0; draw < draws.size(); ++draw) {
    probe.result().compared += claim.length;
    const auto [earlier, is_new] = seen.emplace(std::move(draws[draw].bytes), draw);
    if (!is_new)
      report(earlier->second, draw,
             label(draw) + " gives the same values as " + label(earlier->second));
  }
}

void require_own_streams(Probe& probe, const OwnStreams& claim) {
  require_own_streams(probe, claim, probe.profile.seeds, seeds_may_overlap(probe));
}

}  // namespace conform::rules
