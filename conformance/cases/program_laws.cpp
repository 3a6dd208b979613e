#include "conformance/cases/program_laws.hpp"

#include <fmt/format.h>

#include "conformance/cases/program_trial.hpp"

namespace conform {
namespace {

// A clause, if it is a known function of the weights and the sample.
std::string gradient_identity(const Array& gradient, const Array& weights, const Array& sample) {
  using Formula = double (*)(double weight, double value);
  static const std::vector<Named<Formula>> formulas{
      {"0", [](double, double) { return 0.0; }},
      {"1", [](double, double) { return 1.0; }},
      {"the weights", [](double weight, double) { return weight; }},
      {"the sample with its sign changed", [](double, double value) { return -value; }},
      {"twice the sample", [](double, double value) { return 2 * value; }},
      {"the weights times the sample", [](double weight, double value) { return weight * value; }}};
  const DType dtype = sample.dtype;
  for (const auto& [text, formula] : formulas) {
    bool fits = gradient.size() == sample.size() && sample.size() > 1;
    for (u64 at = 0; fits && at < sample.size(); ++at) {
      fits = gradient[at] == float_bits(dtype, formula(float_value(dtype, weights[at]),
                                                       float_value(dtype, sample[at])));
    }
    if (fits) return "; here it is " + text;
  }
  return "";
}

}  // namespace

std::optional<GradientRequest> gradient_of_sample(const Profile& profile, const Program& program) {
  // Small integers, which any dtype holds.
  constexpr u64 kWeights = 61;
  const auto types = check_program(profile, program);
  for (const std::string& output : program.outputs) {
    const ValueType& type = types.at(output);
    if (type.is_key || !is_float(type.dtype)) continue;
    Array weights(type.dtype, type.shape);
    for (u64 at = 0; at < weights.size(); ++at)
      weights.set(at, float_bits(type.dtype, static_cast<double>(2 + at % kWeights)));
    return GradientRequest{output, std::move(weights)};
  }
  return std::nullopt;
}

void require_constant_sample(Probe& probe, const ProgramRequest& request) {
  const auto& [step, weights] = request.gradient.value();
  const Program& program = request.program;
  const auto values = step_by_step(probe, program, request.arguments);
  const ProgramReply reply = probe.get(request);
  const Array& sample =
      reply.outputs.at(std::ranges::find(program.outputs, step) - program.outputs.begin());
  const Call call = bind_step(*std::ranges::find(program.steps, step, &Program::Step::name), values,
                              request.arguments);
  if (sample.bytes != values.at(step).bytes &&
      !differs_only_in_fusing(probe, call, values.at(step), sample))
    probe.fail(Symptom::compiled_differs,
               "with a gradient asked for, the sample is not what the steps give one by one");
  probe.result().compared += sample.size();
  // A backward pass that draws again may fuse its scaling in another way.
  if (reply.gradient.bytes != sample.bytes &&
      !differs_only_in_fusing(probe, call, sample, reply.gradient))
    probe.same("the gradient of sum(w * sample) in w is the sample" +
                   gradient_identity(reply.gradient, weights, sample),
               sample, reply.gradient);
  probe.require(reply.differentiable.empty(), fmt::format("keys or bits carry a gradient: {}",
                                                          fmt::join(reply.differentiable, ", ")));
}

u64 compilations_after(Probe& probe, const ProgramRequest& request) {
  const auto count = probe.get(request).compilations;
  if (!count)
    Probe::skip(Skip::uncounted_compilations, "the backend does not count its compilations");
  return *count;
}

void require_no_compilation(Probe& probe, const ProgramRequest& earlier, u64 compilations,
                            const ProgramRequest& request) {
  const bool is_of_key = earlier.arguments.keys != request.arguments.keys;
  probe.require(
      compilations_after(probe, request) == compilations,
      fmt::format("a new {} made the program compile again", is_of_key ? "key" : "fold value"),
      is_of_key ? kNewKeyCompiles : kNewValueCompiles);
}

}  // namespace conform
