#include "vectors/programs/builder.hpp"

#include "vectors/inputs/parameters.hpp"

namespace conform {

std::string ProgramBuilder::key_input(const Shape& batch) {
  program_.inputs.push_back(
      {"key" + std::to_string(program_.inputs.size()), concat(batch, {key_width_})});
  return program_.inputs.back().name;
}

std::string ProgramBuilder::add(const std::string& kind, Program::Step step) {
  step.name = kind + "_" + std::to_string(program_.steps.size());
  return program_.steps.emplace_back(std::move(step)).name;
}

std::string ProgramBuilder::step(const std::string& key, Call call) {
  call.key = {};
  const std::string kind = name(call.op);
  return add(kind, {.key = key, .call = std::move(call)});
}

std::string ProgramBuilder::pick(const std::string& key, u64 index) {
  return add("pick", {.key = key, .pick = index});
}

std::string ProgramBuilder::fold_input(const std::string& key) {
  program_.inputs.push_back({"value" + std::to_string(program_.inputs.size())});
  return add("fold_in",
             {.key = key, .call = {Op::fold_in}, .value_from = program_.inputs.back().name});
}

BoundProgram program_of_one_call(const Profile& profile, Call call) {
  ProgramBuilder builder(profile);
  Arguments arguments;
  const std::string key = takes_key(call.op) ? builder.key_input(call.batch_shape()) : "";
  if (!key.empty()) arguments.keys[key] = std::exchange(call.key, {});
  builder.output(builder.step(key, std::move(call)));
  return {builder.program(), std::move(arguments)};
}

Program random_program(const Profile& profile, const std::set<Feature>& features, Dice& dice) {
  std::vector<Feature> drawable;
  for (const Feature sampler : samplers(profile)) {
    // A later sampler would change the programs of released cases.
    if (features.contains(sampler) && sampler.op <= kOps.back()) drawable.push_back(sampler);
  }
  constexpr u64 kChildren = 3;
  ProgramBuilder builder(profile);
  std::vector<std::string> singles{builder.key_input()};
  std::vector<std::string> batches{builder.split(singles[0], kChildren)};

  const auto draw = [&](const std::string& key, Feature sampler, const Shape& shape) {
    const auto sets = parameter_sets(profile, sampler);
    // Without an oracle only exact arithmetic can be compared across compilers.
    const bool plain = !profile.has_oracle() || dice.below(2) == 0;
    const std::string made =
        builder.step(key, with_key((plain ? sets.front() : dice.pick(sets)).value, {}, shape));
    if (dice.below(6) != 0) builder.output(made);
  };
  for (u64 left = 6 + dice.below(6); left > 0; --left) {
    const std::string key = dice.pick(singles);
    const Feature sampler = dice.pick(drawable);
    switch (dice.below(8)) {
      case 0:
        batches.push_back(builder.split(key, kChildren));
        break;
      case 1:
      case 2: {
        const std::string batch = dice.pick(batches);
        singles.push_back(builder.pick(batch, dice.below(kChildren)));
        break;
      }
      case 3:
        singles.push_back(dice.below(2) == 0 ? builder.fold_input(key)
                                             : builder.step(key, fold_in_call({}, dice.below(4))));
        break;
      case 4:
        draw(dice.pick(batches), sampler, {kChildren});
        break;
      case 5:
        draw(key, dice.pick(drawable), {9});
        [[fallthrough]];
      default:
        draw(key, sampler, {9});
    }
  }
  builder.output(batches.back());
  return builder.program();
}

}  // namespace conform
