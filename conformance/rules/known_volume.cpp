// Known answers in volume: faults that begin past a size, or touch one value in a million.
#include "conformance/rules/families.hpp"
#include "conformance/rules/subject.hpp"

namespace conform::rules {
namespace {

constexpr u64 power(int exponent) { return u64{1} << exponent; }

// More keys than the 65,535 blocks of a CUDA grid's second dimension.
constexpr u64 kPastGrid = 66'001;
constexpr u64 kWholeTilesOfKeys = power(8) * 3 * 5 * 7;

struct LargeCall {
  bool applies = true;
  Extent extent;
  Tier tier = Tier::quick;
  bool shape_only = false;
};

// One dtype of each width gets the longest draw, or the usual one if the output is of another.
bool gets_longest_draw(Feature sampler) {
  const Operation& described = operation(sampler.op);
  if (described.output_dtype) return sampler.dtype == described.usual_dtype;
  if (is_float(sampler.dtype)) return true;
  return is_signed(described.usual_dtype) ? sampler.dtype >= DType::i32 : !is_signed(sampler.dtype);
}

std::vector<LargeCall> large_calls(const Subject& subject, bool plain) {
  if (subject.feature == kSplit) {
    return {{.extent = {power(21) + 1029}},
            {.extent = {kPastGrid, 3}},
            {.extent = {2, kPastGrid}},
            {.extent = kWholeTiles, .shape_only = true},
            {.extent = kWholeDecimalTiles, .shape_only = true},
            {.extent = {power(24) + 1029}, .tier = Tier::full},
            {.extent = {3, power(20) + 3}, .tier = Tier::full}};
  }
  if (subject.feature == kFoldIn) {
    return {{.extent = {1, kPastGrid}},
            {.extent = {1, kWholeTilesOfKeys}, .shape_only = true},
            {.extent = {1, power(20) + 3}, .tier = Tier::full}};
  }
  const bool main = subject.main;
  return {{.extent = {power(gets_longest_draw(subject.feature) ? 22 : 18) + 1029}},
          {.extent = {power(main ? 17 : 14) + 3, 3}, .shape_only = !main},
          {.extent = {3, plain ? kPastGrid : 4099}},
          // With no tail at all.
          {.applies = main, .extent = {power(16)}, .shape_only = !plain},
          {.applies = main, .extent = {power(20)}, .shape_only = !plain},
          {.applies = main, .extent = {4096, 4}, .shape_only = !plain},
          {.extent = kWholeTiles, .shape_only = !plain},
          {.extent = kWholeDecimalTiles, .shape_only = true},
          {.applies = main, .extent = {power(13) * 45}, .shape_only = true},
          {.applies = main, .extent = {3, kWholeTilesOfKeys}, .shape_only = true},
          {.applies = plain, .extent = {4099, 1031}},
          {.extent = {power(24) + 1029}, .tier = Tier::full},
          {.extent = {power(22) + 3, 3}, .tier = Tier::full},
          {.extent = {5, power(main ? 20 : 17) + 3}, .tier = Tier::full},
          {.applies = main, .extent = {power(26) + 5}, .tier = Tier::full}};
}

void add_large(Cases& cases, const std::string& detail, const Call& call, const LargeCall& large) {
  if (!large.applies) return;
  cases.add(call.feature(), detail,
            [=](Probe& probe) { probe.check(sized(probe, call, large.extent)); },
            {.tier = large.tier, .shape_only = large.shape_only, .heavy = true});
}

void large_cases(Cases& cases) {
  const auto plain_ones = plain_samplers(cases.profile);
  for (const Subject& subject : subjects(cases.profile)) {
    const bool plain = std::count(plain_ones.begin(), plain_ones.end(), subject.feature) > 0;
    for (const LargeCall& large : large_calls(subject, plain))
      add_large(cases, large.extent.name(), subject.general, large);
    if (gives_keys(subject.feature.op)) continue;
    for (const LargeCall& large :
         {LargeCall{.applies = plain, .extent = {power(22) + 1029}},
          LargeCall{.applies = !plain && subject.main, .extent = {power(18) + 1029}},
          LargeCall{.applies = !plain && !subject.main, .extent = {65537}}}) {
      add_large(cases, "default-parameters", subject.plain, large);
    }
    if (cases.profile.batching != Batching::equal_rank) continue;
    // Repeated keys make many rows without a long request.
    cases.add(subject.feature, "1x2x1-to-33001x2x2",
              [call = subject.general](Probe& probe) {
                probe.check(with_key(call, probe.keys({1, 2, 1}), {kPastGrid / 2 + 1, 2, 2}));
              },
              {.heavy = true});
  }
}

void accuracy_cases(Cases& cases) {
  for (const DType dtype : {DType::f32, DType::f64}) {
    const Feature normal{Op::normal, dtype};
    cases.add(normal, "65537",
              [normal](Probe& probe) {
                const Call call = sampler_call(normal, probe.keys(), {65537});
                const Array output = probe.get(call);
                probe.result().normal_errors =
                    normal_errors(probe.profile, call, JudgedOutput(output), probe.backend.normal);
                probe.check_output(call, output);
              },
              {.heavy = true});
  }
}

// Any valid call of a subject, with up to a few thousand elements.
Call random_call(Probe& probe, const Subject& subject, bool any_shape) {
  Dice& dice = probe.dice;
  Call call = subject.plain;
  if (const auto& randomise = operation(call.op).randomise)
    randomise(call, [&] { return dice.next(); });
  call = sized(probe, call, kRows);
  if (refusal(probe.profile, call) || !probe.profile.in_scope(call))
    call = sized(probe, subject.general, kRows);
  if (!any_shape) return call;

  Shape shape(dice.below(4) + 1);
  for (u64& dimension : shape)
    dimension = dice.below(shape.size() == 1 ? 700 : 24 / shape.size()) + 1;
  Shape batch = dice.below(3) == 0 ? Shape{} : shape;
  if (probe.profile.batching == Batching::vmap) batch.resize(dice.below(batch.size() + 1));
  for (u64& dimension : batch) {
    if (probe.profile.batching == Batching::equal_rank && dice.below(2) == 0) dimension = 1;
  }
  call.key = probe.keys(batch);
  if (call.op == Op::split) call.num = static_cast<std::int64_t>(dice.below(12)) + 1;
  if (draws(call.op)) call.shape = shape;
  return call;
}

void random_cases(Cases& cases) {
  for (const Subject& subject : subjects(cases.profile)) {
    const auto add = [&](const std::string& detail, int calls, bool any_shape, Schedule schedule) {
      cases.add(
          subject.feature, detail,
          [=](Probe& probe) {
            for (int i = 0; i < calls; ++i) probe.check(random_call(probe, subject, any_shape));
          },
          schedule);
    };
    add("parameters", 12, false, {});
    add("shapes", 12, true, {.shape_only = true});
    add("many-parameters", 3000, false, {.tier = Tier::full});
    add("many-shapes", 200, true, {.tier = Tier::full});
  }
}

}  // namespace

std::vector<Rule> known_volume() {
  return {
      {"known-answers/normal-accuracy",
       RuleKind::value,
       "Standard normals stay within the bound of the backend's class.",
       {"NRM-3", "JAX-9", "CUR-5", "TRI-4"},
       accuracy_cases,
       [](const Profile& profile) { return profile.has(kNormal32); }},
      {"known-answers/random",
       RuleKind::value,
       "Calls with random keys, shapes and parameters are right.",
       {"GEN-1"},
       random_cases},
      {"known-answers/large",
       RuleKind::value,
       "Values do not depend on the size of the output or the number of keys.",
       {"GEN-6"},
       large_cases},
  };
}

}  // namespace conform::rules
