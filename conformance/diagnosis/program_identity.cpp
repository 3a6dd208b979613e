#include "conformance/diagnosis/program_identity.hpp"

#include <fmt/format.h>

#include "conformance/diagnosis/misreadings.hpp"

namespace conform {
namespace {

constexpr u64 kElementsCompared = 64;
// Fewer different values than this could be another call's by chance.
constexpr size_t kFewestDistinct = 4;

// The calls that a step can be taken for, given another that the compiler has met. Each text
// follows the step's name.
void add_confusions(std::vector<Misreading>& all, const char* id, const Call& own,
                    const std::string& whose, const Call& other) {
  const auto add = [&](const std::string& what) -> Call& {
    return all.emplace_back(Misreading{id, what + whose, Layer::other, own}).call;
  };
  if (other.op == own.op) {
    for (const Parameter& parameter : operation(own.op).parameters)
      parameter.set(add(fmt::format("is made with the `{}` of ", parameter.name)),
                    parameter.get(other));
  }
  if (other.key.shape == own.key.shape) add("is made with the key of ").key = other.key;
  add("has the values of ") = other;
}

std::vector<Misreading> confusions_of(const Profile& profile, const ProgramRequest& request,
                                      const WrongOutput& wrong,
                                      const std::optional<ProgramRequest>& earlier) {
  std::vector<Misreading> all;
  if (earlier && earlier->program == request.program) {
    const auto& [keys, values] = earlier->arguments;
    for (const auto& [what, arguments] :
         {std::pair<const char*, Arguments>{"keys", {keys, request.arguments.values}},
          {"fold values", {request.arguments.keys, values}},
          {"inputs", earlier->arguments}}) {
      for (const auto& [step, call] : step_calls(profile, request.program, arguments)) {
        if (step == wrong.step)
          all.push_back({"captured-input",
                         fmt::format("is made with the {} of the earlier run", what),
                         {},
                         call});
      }
    }
  } else if (earlier) {
    for (auto& [step, call] : step_calls(profile, earlier->program, earlier->arguments)) {
      call.key = wrong.call.key;
      add_confusions(all, "stale-program", wrong.call, "the earlier program's step", call);
    }
  }
  for (const auto& [step, call] : step_calls(profile, request.program, request.arguments)) {
    if (step != wrong.step)
      add_confusions(all, "other-step", wrong.call, fmt::format("step \"{}\"", step), call);
  }
  return all;
}

// Whether `values` start with the call's, in their bits, whatever the dtype.
bool starts_as(const Profile& profile, NormalClass normal, const Array& values, const Call& call) {
  if (refusal(profile, call) || !profile.in_scope(call)) return false;
  const u64 count = std::min({values.size(), whole_output(profile, call).count, kElementsCompared});
  const Expectation expected = expect(profile, call, {0, count}, {normal});
  std::set<u64> distinct;
  for (u64 i = 0; i < count; ++i) {
    if (!accepts(expected, i, values[i])) return false;
    distinct.insert(values[i]);
  }
  return distinct.size() >= (gives_keys(call.op) ? 2 : kFewestDistinct);
}

}  // namespace

std::vector<Named<Call>> step_calls(const Profile& profile, const Program& program,
                                    const Arguments& arguments) {
  std::vector<Named<Call>> calls;
  run_steps(program, arguments, [&](const Program::Step& step, const Call& call) {
    calls.push_back({step.name, call});
    return step.gives_key() ? evaluate(profile, call) : Array();
  });
  return calls;
}

std::optional<WrongOutput> wrong_output(const Profile& profile, NormalClass normal,
                                        const ProgramRequest& request,
                                        const std::vector<Array>& outputs) {
  const std::vector<std::string>& names = request.program.outputs;
  for (const auto& [step, call] : step_calls(profile, request.program, request.arguments)) {
    const auto place = static_cast<size_t>(std::ranges::find(names, step) - names.begin());
    if (place >= outputs.size()) continue;
    const JudgedOutput output(outputs[place]);
    const Expecter oracle = [&, &call = call](Range range) {
      return expect(profile, call, range, {normal});
    };
    if (outputs[place].shape != output_shape(profile, call) ||
        !(agreement(output, oracle).holds() || is_widened(profile, call, output)))
      return WrongOutput{step, call, outputs[place]};
  }
  return std::nullopt;
}

std::optional<Identity> identify_in_program(const Profile& profile, NormalClass normal,
                                            const ProgramRequest& request,
                                            const std::vector<Array>& outputs,
                                            const std::optional<ProgramRequest>& earlier) {
  const auto wrong = wrong_output(profile, normal, request, outputs);
  // Where the start is right, it would match whatever is like the right call.
  if (!wrong || starts_as(profile, normal, wrong->values, wrong->call)) return std::nullopt;
  for (const Misreading& other : confusions_of(profile, request, *wrong, earlier)) {
    if (starts_as(profile, normal, wrong->values, other.call))
      return Identity{other.id, fmt::format("compiled, step \"{}\" {}", wrong->step, other.text)};
  }
  return std::nullopt;
}

}  // namespace conform
