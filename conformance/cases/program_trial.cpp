#include "conformance/cases/program_trial.hpp"

#include <fmt/format.h>

#include "conform/oracle/operation.hpp"
#include "conformance/compare/draw_laws.hpp"
#include "vectors/inputs/parameters.hpp"
#include "vectors/programs/shrink.hpp"

namespace conform {
namespace {

using Values = std::map<std::string, Array>;

// With no oracle, a value may be off by a few roundings, of itself or of its scale.
bool are_within_roundings(const Call& call, const Array& one, const Array& other) {
  if (!draws(call.op) || !is_float(one.dtype) || one.size() != other.size()) return false;
  // In 16 bits, more could be much of the distribution.
  const int roundings = width(one.dtype) == 16 ? 2 : 8;
  const long double scale = operation(call.op).distribution(call).scale;
  const Grid grid(one.dtype);
  for (u64 at = 0; at < one.size(); ++at) {
    const long double value = float_value(one.dtype, one[at]);
    const bool is_near = std::abs(value - float_value(one.dtype, other[at])) <=
                         roundings * grid.spacing(std::max(std::abs(value), scale));
    if (one[at] != other[at] && !is_near) return false;
  }
  return true;
}

// A clause, if they are another step's values, or later ones of this step's stream.
std::string source_of_output(Probe& probe, const Call& call, const Values& values,
                             const Array& output) {
  constexpr u64 kLaterValues = 1031;
  // A few bytes could match by chance.
  if (output.bytes.size() < 8 || (draws(call.op) && !has_many_values(call.feature()))) return "";
  for (const auto& [step, value] : values) {
    if (value.bytes == output.bytes) return fmt::format(": it has the values of \"{}\"", step);
  }
  if (!draws(call.op) || !call.batch_shape().empty()) return "";
  std::vector<u64> stream;
  probe.look_further(
      [&] { stream = probe.get(with_key(call, call.key, {kLaterValues})).elements(); });
  const std::vector<u64> given = output.elements();
  const auto found = std::search(stream.begin(), stream.end(), given.begin(), given.end());
  return found == stream.end()
             ? ""
             : fmt::format(": it has the values of its key's stream from element {} on",
                           found - stream.begin());
}

std::optional<Failure> compiled_failure(Probe& probe, const Program& program,
                                        const Arguments& arguments, const Values& values) {
  const ProgramReply reply = probe.get(ProgramRequest{program, arguments});
  for (size_t i = 0; i < program.outputs.size(); ++i) {
    const std::string& output = program.outputs[i];
    const Array& alone = values.at(output);
    const Array& compiled = reply.outputs[i];
    probe.result().compared += alone.size();
    if (alone == compiled) continue;

    Failure failure = probe.failure(
        Symptom::compiled_differs,
        fmt::format("compiled, output \"{}\" is not what the steps give one by one", output));
    if (alone.shape != compiled.shape) {
      failure.message += fmt::format(": it has shape {}, not {}", shape_text(compiled.shape),
                                     shape_text(alone.shape));
      return failure;
    }
    const auto step = std::find_if(program.steps.begin(), program.steps.end(),
                                   [&](const auto& one) { return one.name == output; });
    if (step != program.steps.end() && !step->pick &&
        differs_only_in_fusing(probe, bind_step(*step, values, arguments), alone, compiled)) {
      continue;
    }
    failure.difference = exact_difference(alone, compiled);
    // With an oracle, experiments say more.
    if (!probe.profile.has_oracle() && step != program.steps.end() && !step->pick)
      failure.message +=
          source_of_output(probe, bind_step(*step, values, arguments), values, compiled);
    return failure;
  }
  return std::nullopt;
}

std::optional<Failure> failure_after_other_inputs(Probe& probe, const BoundProgram& bound,
                                                  const Values& values) {
  probe.get(ProgramRequest{bound.program, random_arguments(probe, bound.program)});
  return compiled_failure(probe, bound.program, bound.arguments, values);
}

}  // namespace

bool differs_only_in_fusing(Probe& probe, const Call& call, const Array& alone,
                            const Array& output) {
  if (has_default_parameters(call)) return false;
  if (!probe.profile.has_oracle()) return are_within_roundings(call, alone, output);
  if (is_widened(probe.profile, call, JudgedOutput(output))) return true;
  return agreement(JudgedOutput(output),
                   [&](Range range) {
                     return expect(probe.profile, call, range, {probe.backend.normal});
                   })
      .holds();
}

Values step_by_step(Probe& probe, const Program& program, const Arguments& arguments) {
  return run_steps(program, arguments, [&](const Program::Step&, const Call& call) {
    if (call.op == Op::key) require_seed_fits(probe, call.seed);
    if (!probe.profile.has_oracle() && !must_accept(probe.profile, call)) {
      auto output = probe.get_unless_refused({call});
      if (!output)
        Probe::skip(Skip::refused_argument, "the backend refuses " + parameters_text(call));
      return std::move(*output);
    }
    Array output = probe.get(call);
    if (probe.profile.has_oracle()) probe.check_output(call, output);
    return output;
  });
}

Arguments random_arguments(Probe& probe, const Program& program) {
  Arguments arguments;
  for (const Program::Input& input : program.inputs) {
    if (input.key_shape) {
      arguments.keys[input.name] =
          probe.keys(Shape(input.key_shape->begin(), input.key_shape->end() - 1));
    } else {
      arguments.values[input.name] = probe.dice.within(probe.profile.fold_values);
    }
  }
  return arguments;
}

Values try_program(Probe& probe, const Program& program, const Arguments& arguments,
                   const std::optional<Program>& after) {
  Values values = step_by_step(probe, program, arguments);
  if (!probe.backend.has(Trait::programs)) return values;
  if (after) probe.get(ProgramRequest{*after, random_arguments(probe, *after)});
  std::optional<Failure> failure = failure_after_other_inputs(probe, {program, arguments}, values);
  if (!failure) return values;

  // A smaller program's steps have the same inputs as before, and so the same values.
  const BoundProgram smallest =
      shrink({program, arguments}, values, [&](const BoundProgram& smaller) {
        auto again = failure_after_other_inputs(probe, smaller, values);
        if (again) failure = again;
        return again.has_value();
      });
  failure->program = program_file(
      {smallest.program, probe.profile.name, smallest.arguments, {}, after}, probe.profile);
  throw CaseFailed{std::move(*failure)};
}

void try_program(Probe& probe, const Program& program) {
  try_program(probe, program, random_arguments(probe, program));
}

void try_program_once(Probe& probe, const Program& program, const Arguments& arguments) {
  auto failure =
      compiled_failure(probe, program, arguments, step_by_step(probe, program, arguments));
  if (!failure) return;
  failure->program = program_file({program, probe.profile.name, arguments}, probe.profile);
  throw CaseFailed{std::move(*failure)};
}

void try_program(Probe& probe, const ProgramFile& file) {
  const Values values = try_program(
      probe, file.program, file.arguments ? *file.arguments : random_arguments(probe, file.program),
      file.after);
  for (const Golden& golden : file.expected) {
    if (const auto difference =
            golden_difference(golden, values.at(golden.id), probe.backend.normal)) {
      Failure failure =
          probe.failure(Symptom::law_broken,
                        fmt::format("output \"{}\" is not what the file expects", golden.id));
      failure.difference = difference;
      throw CaseFailed{std::move(failure)};
    }
  }
}

}  // namespace conform
