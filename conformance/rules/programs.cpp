#include <fmt/format.h>

#include "conformance/cases/program_laws.hpp"
#include "conformance/cases/program_trial.hpp"
#include "conformance/rules/combinations.hpp"
#include "conformance/rules/families.hpp"
#include "conformance/rules/instance.hpp"
#include "conformance/rules/sampling.hpp"
#include "vectors/programs/builder.hpp"

namespace conform::rules {
namespace {

Call draw_of(Feature feature, const Shape& shape = {kShort.length}) {
  return sampler_call(feature, {}, shape);
}

void add_program(Cases& cases, const std::string& detail, const Program& program) {
  cases.add(detail, program.features(), [program](Probe& probe) { try_program(probe, program); });
}

void equals_steps_cases(Cases& cases) {
  const Profile& profile = cases.profile;
  ProgramBuilder nested(profile);
  const std::string children = nested.split(nested.key_input(), 2);
  nested.output(nested.step(nested.pick(children, 0), draw_of(kUniform32)));
  const std::string grandchildren = nested.split(nested.pick(children, 1), 2);
  nested.output(nested.step(nested.pick(grandchildren, 1), draw_of(kUniform32)));
  nested.output(grandchildren);
  add_program(cases, "nested-split-beside-a-draw", nested.program());

  // Each derived key is used again after an operation that might work in place.
  ProgramBuilder again(profile);
  const std::string child = again.pick(again.split(again.key_input(), 2), 1);
  const std::string fold = again.step(child, fold_in_call({}, 3));
  const std::string below = again.split(again.fold_input(fold), 2);
  again.output(again.step(again.pick(again.split(fold, 2), 0), draw_of(kUniform32)));
  for (const std::string& key : {again.pick(below, 0), fold, child, fold})
    again.output(again.step(key, draw_of(kUniform32)));
  add_program(cases, "derived-keys-used-again", again.program());

  ProgramBuilder seeded(profile);
  seeded.output(seeded.step(seeded.step(seeded.step("", key_call(42)), fold_in_call({}, 7)),
                            draw_of(kNormal32)));
  add_program(cases, "constant-key", seeded.program());

  ProgramBuilder batched(profile);
  const std::string folded = batched.fold_input(batched.key_input(row_batch(profile, *kRows.rows)));
  batched.output(batched.step(folded, draw_of(kUniform32, {*kRows.rows, kRows.length})));
  batched.output(batched.split(folded, 3));
  add_program(cases, "batched", batched.program());

  for (const Subject& subject : sampler_subjects(profile)) {
    if (!subject.main) continue;
    ProgramBuilder one(profile);
    one.output(one.step(
        one.fold_input(one.key_input()),
        with_key(profile.has_oracle() ? subject.general : subject.plain, {}, {kShort.length})));
    add_program(cases, name(subject.feature), one.program());
  }
}

std::vector<Named<std::pair<Call, Call>>> confusable_pairs(const Profile& profile) {
  Call wider = draw_of(kUniform32);
  wider.low = -3;
  wider.high = 5.5;
  std::vector<Named<std::pair<Call, Call>>> pairs{
      {"operation", {draw_of(kUniform32), draw_of(kNormal32)}},
      {"length", {draw_of(kUniform32), draw_of(kUniform32, {kRareLength})}},
      {"shape", {draw_of(kUniform32, {2, 3}), draw_of(kUniform32, {3, 2})}},
      {"float-width", {draw_of(kUniform32), draw_of({Op::uniform, DType::f64})}},
      {"float-dtype", {draw_of({Op::uniform, DType::f16}), draw_of({Op::uniform, DType::bf16})}},
      {"bits-width", {draw_of({Op::bits, DType::u32}), draw_of({Op::bits, DType::u16})}},
      {"num", {split_call({}, 2), split_call({}, 3)}},
      {"fold-value", {fold_in_call({}, 1), fold_in_call({}, 2)}}};
  if (profile.in_scope(wider)) pairs.push_back({"bounds", {draw_of(kUniform32), wider}});
  return pairs;
}

Program calls_on_one_key(const Profile& profile, const std::vector<Call>& calls) {
  ProgramBuilder builder(profile);
  const std::string key = builder.key_input();
  for (const Call& call : calls) builder.output(builder.step(key, call));
  return builder.program();
}

// Those of telling_pairs that one key serves.
std::vector<std::pair<Call, Call>> pairs_on_one_key(Probe& probe, const Subject& subject) {
  const Call base = sized(probe, subject.plain, {kRows.length});
  std::vector<std::pair<Call, Call>> pairs;
  for (auto& [argument, pair] : telling_pairs(probe, base)) {
    if (pair.second.key != base.key) continue;
    pair.first.key = pair.second.key = {};
    pairs.push_back(std::move(pair));
  }
  return pairs;
}

// With no oracle: a setting in which all parameters take effect, after each that has one of them
// at its default. The backend may refuse some.
std::vector<std::pair<Call, Call>> pairs_by_parameter(Probe& probe, const Subject& subject) {
  const Call general = with_key(two_settings(subject.feature).back(), {}, {kRows.length});
  const Array key = probe.keys();
  const auto is_accepted = [&](const Call& call) {
    return has_meaning(call) && draw_if_accepted(probe, with_key(call, key, call.shape));
  };
  std::vector<std::pair<Call, Call>> pairs;
  if (!is_accepted(general)) return pairs;
  for (const Parameter& parameter : operation(general.op).parameters) {
    Call other = general;
    parameter.set(other, parameter.fallback);
    if (other != general && is_accepted(other)) pairs.emplace_back(other, general);
  }
  return pairs;
}

// A sampler that rejects values may give quite others where a compiler rounds in another way.
bool only_scales(Feature sampler) {
  return has_usual_dtype(sampler) && (sampler.op == Op::uniform || sampler.op == Op::normal ||
                                      sampler.op == Op::randint || sampler.op == Op::bernoulli);
}

void add_for_each_argument(Cases& cases, const std::function<bool(const Subject&)>& is_kept,
                           void (*check)(Probe&, const std::vector<std::pair<Call, Call>>&)) {
  const bool has_oracle = cases.profile.has_oracle();
  for (const Subject& subject : subjects(cases.profile)) {
    if (!has_oracle && !only_scales(subject.feature)) continue;
    cases.add(subject.feature, "each-argument",
              [=](Probe& probe) {
                check(probe, has_oracle ? pairs_on_one_key(probe, subject)
                                        : pairs_by_parameter(probe, subject));
              },
              {.shape_only = has_oracle && !is_kept(subject)});
  }
}

void not_merged_cases(Cases& cases) {
  add_for_each_argument(
      cases,
      [](const Subject& subject) {
        return subject.has_general() &&
               subject.feature.dtype == operation(subject.feature.op).usual_dtype;
      },
      [](Probe& probe, const auto& pairs) {
        std::vector<Call> calls;
        for (const auto& [first, second] : pairs) calls.insert(calls.end(), {first, second});
        if (!calls.empty()) try_program(probe, calls_on_one_key(probe.profile, calls));
      });
  for (const auto& [label, pair] : confusable_pairs(cases.profile)) {
    add_program(cases, label, calls_on_one_key(cases.profile, {pair.first, pair.second}));
  }
}

void cache_cases(Cases& cases) {
  add_for_each_argument(
      cases, [](const Subject& subject) { return subject.feature == kUniform32; },
      [](Probe& probe, const auto& pairs) {
        for (const auto& [first, second] : pairs) {
          const Program earlier = calls_on_one_key(probe.profile, {first});
          const Program later = calls_on_one_key(probe.profile, {second});
          try_program(probe, later, random_arguments(probe, later), earlier);
          // These pairs share their second call, which may thus have been compiled first.
          if (!probe.profile.has_oracle())
            try_program(probe, earlier, random_arguments(probe, earlier), later);
        }
      });
  for (const auto& [label, pair] : confusable_pairs(cases.profile)) {
    cases.add(label, {pair.first.feature(), pair.second.feature()}, [pair = pair](Probe& probe) {
      const Program one = calls_on_one_key(probe.profile, {pair.first});
      const Program other = calls_on_one_key(probe.profile, {pair.second});
      try_program(probe, other, random_arguments(probe, other), one);
      try_program(probe, one, random_arguments(probe, one), other);
    });
  }
}

Program fold_and_draw(const Profile& profile, Feature sampler) {
  ProgramBuilder builder(profile);
  builder.output(builder.step(builder.fold_input(builder.key_input()), draw_of(sampler)));
  return builder.program();
}

// Runs one program on a series of inputs, of which each changes only the key or only the value.
void for_new_inputs(Probe& probe, const Program& program,
                    const std::function<void(const Arguments&)>& run) {
  Arguments arguments = random_arguments(probe, program);
  run(arguments);
  for (const Int value :
       {Int{0}, Int{1}, probe.profile.fold_values.max, probe.profile.fold_values.min}) {
    arguments.keys = random_arguments(probe, program).keys;
    run(arguments);
    arguments.values.begin()->second = value;
    run(arguments);
  }
}

void new_input_cases(Cases& cases) {
  for (const Feature sampler : {kUniform32, kNormal32}) {
    const Program program = fold_and_draw(cases.profile, sampler);
    cases.add(name(sampler), program.features(), [program](Probe& probe) {
      for_new_inputs(probe, program,
                     [&](const Arguments& arguments) { try_program(probe, program, arguments); });
    });
  }
}

void recompile_cases(Cases& cases) {
  const Program program = fold_and_draw(cases.profile, kUniform32);
  cases.add(name(kUniform32), program.features(), [program](Probe& probe) {
    std::optional<ProgramRequest> earlier;
    u64 compilations = 0;
    for_new_inputs(probe, program, [&](const Arguments& arguments) {
      const ProgramRequest request{program, arguments};
      if (earlier) {
        require_no_compilation(probe, *earlier, compilations, request);
      } else {
        compilations = compilations_after(probe, request);
      }
      earlier = request;
    });
  });
}

void unused_draw_cases(Cases& cases) {
  for (const bool same_key : {true, false}) {
    ProgramBuilder builder(cases.profile);
    const std::string children = builder.split(builder.key_input(), 2);
    const std::string live = builder.pick(children, 0);
    builder.step(same_key ? live : builder.pick(children, 1), draw_of(kNormal32));
    builder.output(builder.step(live, draw_of(kUniform32)));
    add_program(cases, same_key ? "same-key" : "sibling", builder.program());
  }
}

void random_program_cases(Cases& cases) {
  for (int number = 0; number < 120; ++number) {
    cases.add(std::to_string(number), {kSplit, kFoldIn, kUniform32},
              [](Probe& probe) {
                try_program(probe,
                            random_program(probe.profile, probe.backend.features, probe.dice));
              },
              {.tier = number < 6 ? Tier::quick : Tier::full});
  }
}

void add_gradient(Cases& cases, const std::string& detail, const Call& draw) {
  ProgramBuilder builder(cases.profile);
  const std::string children = builder.split(builder.fold_input(builder.key_input()), 2);
  builder.output(builder.step(builder.pick(children, 0), draw));
  builder.output(builder.step(builder.pick(children, 1), draw_of({Op::bits, DType::u32})));
  const Program& program = builder.program();
  cases.add(detail, program.features(), [=](Probe& probe) {
    require_constant_sample(probe, {.program = program,
                                    .arguments = random_arguments(probe, program),
                                    .gradient = gradient_of_sample(probe.profile, program)});
  });
}

void gradient_cases(Cases& cases) {
  for (const Feature sampler : {kUniform32, kNormal32, Feature{Op::uniform, DType::f64}})
    add_gradient(cases, name(sampler), draw_of(sampler));
  // A backward pass that draws again must scale again.
  for (const Feature sampler : {kUniform32, kNormal32}) {
    const Call scaled = with_key(two_settings(sampler).back(), {}, {kShort.length});
    if (!cases.profile.has_oracle() || cases.profile.in_scope(scaled))
      add_gradient(cases, name(sampler) + "/scaled", scaled);
  }
}

}  // namespace

std::vector<Rule> programs() {
  return {
      {"programs/equals-steps",
       RuleKind::law,
       "A compiled program gives what its steps give one by one.",
       {"PRG-2"},
       equals_steps_cases,
       nullptr,
       Trait::programs},
      {"programs/not-merged",
       RuleKind::law,
       "Draws of one program that differ in one static parameter are not merged.",
       {"PRG-3"},
       not_merged_cases,
       nullptr,
       Trait::programs},
      {"programs/cache",
       RuleKind::law,
       "Programs that differ in one static parameter do not share compiled code.",
       {"PRG-3"},
       cache_cases,
       nullptr,
       Trait::programs},
      {"programs/new-inputs",
       RuleKind::law,
       "A compiled program answers for each new key and fold value.",
       {"PRG-4"},
       new_input_cases,
       nullptr,
       Trait::programs},
      {"programs/no-recompile",
       RuleKind::law,
       "A new key or fold value causes no compilation.",
       {"PRG-4"},
       recompile_cases,
       nullptr,
       Trait::programs},
      {"programs/unused-draw",
       RuleKind::law,
       "A draw that no output uses changes nothing.",
       {"PRG-5"},
       unused_draw_cases,
       nullptr,
       Trait::programs},
      {"programs/gradient",
       RuleKind::law,
       "Keys and raw bits carry no gradient, and a sample acts as a constant.",
       {"PRG-6"},
       gradient_cases,
       nullptr,
       Trait::autodiff},
      {std::string(kThreadingRule),
       RuleKind::value,
       "Stateful programs, threaded with keys, give their golden values.",
       {"PRG-1", "PRG-7"}},
      {"programs/random",
       RuleKind::law,
       "Random programs give the right outputs, step by step and compiled.",
       {"PRG-1", "PRG-2"},
       random_program_cases},
      {"programs/combinations",
       RuleKind::value,
       "A compiled call is right at every size and rank, in batches, and across a carry.",
       {"PRG-2"},
       combination_cases(Trait::programs),
       nullptr,
       Trait::programs},
  };
}

}  // namespace conform::rules
