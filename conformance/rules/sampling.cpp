#include "conformance/rules/sampling.hpp"

#include <fmt/format.h>

#include <cmath>

#include "conformance/compare/dependence.hpp"
#include "conformance/rules/registry.hpp"
#include "vectors/encoding/text.hpp"

namespace conform::rules {
namespace {

void require_no_stray(Probe& probe, const Census& census, const std::string& where = "") {
  if (const auto stray = census.stray()) probe.require(false, where + *stray, kOutOfItsRange);
}

void require_counts(Probe& probe, const Census& census, const std::string& where = "") {
  std::vector<Count> counts = census.counts();
  for (Count& count : counts) count.event.insert(0, where);
  probe.require_plausible(counts, kWrongFrequencies);
}

void search_for_repeat(Probe& probe, Feature sampler, const std::vector<Array>& draws,
                       const std::function<std::string(size_t)>& label,
                       const OnOverlap& on_overlap = {}) {
  const auto found = repeated_run(draws, values_beyond_chance(sampler));
  if (!found) return;
  const auto [one, other] = *found;
  const std::string complaint =
      draws[one.draw].bytes == draws[other.draw].bytes && one.draw != other.draw
          ? label(other.draw) + " gives the same values as " + label(one.draw)
          : fmt::format("streams overlap: {} from element {} repeats {} from element {}{}",
                        label(other.draw), grouped(other.index), label(one.draw),
                        grouped(one.index),
                        one.draw == other.draw && other.index > one.index
                            ? ", which is " + grouped(other.index - one.index) + " before"
                            : "");
  if (on_overlap && one.draw != other.draw) return on_overlap(one.draw, other.draw, complaint);
  probe.require_but_for_chance(false, complaint, one.draw == other.draw ? kRepeatsItself : "");
}

}  // namespace

Feature source_of(Probe& probe) {
  std::optional<Feature> best;
  const auto merit = [](Feature sampler) {
    return std::pair(sampler == kUniform32, std::min(bits_in_a_value(sampler), 22));
  };
  for (const Feature feature : probe.backend.features) {
    if (draws(feature.op) && operation(feature.op).elementwise &&
        (!best || merit(feature) > merit(*best)))
      best = feature;
  }
  if (!best)
    throw CaseSkipped{Skip::missing_feature, "the backend lacks " + name(kUniform32), kUniform32};
  return *best;
}

Array draw_from(Probe& probe, Feature sampler, const Array& key, u64 length) {
  return probe.get(sampler_call(sampler, key, {length}));
}

std::vector<Subject> elementwise_subjects(const Profile& profile) {
  auto all = sampler_subjects(profile);
  std::erase_if(all,
                [](const Subject& subject) { return !operation(subject.feature.op).elementwise; });
  return all;
}

std::optional<Array> draw_if_accepted(Probe& probe, const Call& call) {
  return must_accept(probe.profile, call) ? probe.get(call) : probe.get_unless_refused({call});
}

std::vector<Call> two_settings(Feature sampler) {
  std::vector<Call> calls;
  for (Named<Call>& setting : hard_calls(sampler, {})) {
    if (calls.size() < 2) calls.push_back(std::move(setting.value));
  }
  return calls;
}

std::vector<Named<Call>> other_settings(Feature sampler) {
  auto all = hard_calls(sampler, {});
  std::erase_if(all, [](const Named<Call>& setting) {
    return !has_meaning(setting.value) || has_default_parameters(setting.value);
  });
  return all;
}

bool has_usual_dtype(Feature sampler) { return sampler.dtype == operation(sampler.op).usual_dtype; }

bool seeds_may_overlap(const Probe& probe) {
  return find_rule("seeds/no-overlap")->is_declined(probe.profile, probe.backend);
}

void require_in_range(Probe& probe, const Call& call, const Array& draw) {
  Census census(call, probe.backend.unit_interval, Census::Focus::range);
  census.add(draw);
  probe.result().compared += draw.size();
  require_no_stray(probe, census);
}

void require_distributed(Probe& probe, const Call& call, const Array& draw,
                         const std::string& where) {
  Census census(call, probe.backend.unit_interval, Census::Focus::whole);
  census.add(draw);
  require_no_stray(probe, census, where);
  require_counts(probe, census, where);
}

std::vector<u8> ranks_of(Probe& probe, Feature sampler, const Array& values) {
  probe.result().compared += values.size();
  return Census(sampler_call(sampler, {}, {}), probe.backend.unit_interval, Census::Focus::whole)
      .ranks(values);
}

void require_no_repeat(Probe& probe, Feature sampler, const std::vector<Array>& draws,
                       const std::function<std::string(size_t)>& label,
                       const OnOverlap& on_overlap) {
  for (const Array& draw : draws) probe.result().compared += draw.size();
  search_for_repeat(probe, sampler, draws, label, on_overlap);
}

void count_extremes(Probe& probe, const Call& parameters, u64 values) {
  Census census(parameters, probe.backend.unit_interval, Census::Focus::tails);
  const u64 length = std::min(values, kChunkOfCount);
  const u64 chunks = (values - 1) / length + 1;
  for (u64 done = 1; done <= chunks; ++done) {
    const auto draw = draw_if_accepted(probe, sized(probe, parameters, {length}));
    if (!draw) return;
    census.add(*draw);
    probe.result().compared += length;
    require_no_stray(probe, census);
    // A gross fault need not wait for the end.
    if (done == chunks || done == 1) require_counts(probe, census);
    // Long draws can have a kernel of their own, whose fault need not be in a tail.
    if (done == 1 && length > 1) {
      require_distributed(probe, parameters, draw->slice({length / 2, length / 2}),
                          "in the second half of a long draw, ");
      // The rule on repeats draws as many only in the usual dtype.
      if (has_default_parameters(parameters) && !has_usual_dtype(parameters.feature()))
        search_for_repeat(probe, parameters.feature(), {*draw}, [](size_t) { return "a draw"; });
    }
  }
  if (const std::string limits = census.limits(); !limits.empty()) {
    probe.result().observation =
        fmt::format("a limit of {}'s grid, in {}: {}", name(parameters.dtype),
                    parameters_text(parameters), limits);
  }
}

}  // namespace conform::rules
