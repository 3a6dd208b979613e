// Diagnosis by experiment of compiled programs that no oracle judges.
#include "causes_of.hpp"
#include "vectors/encoding/json.hpp"
#include "vectors/inputs/parameters.hpp"

namespace conform {
namespace {

using Catch::Contains;

Mutant with_gradient(const std::function<void(const ProgramRequest&, Array& gradient)>& change) {
  return {.compile = [change](const Model& model, const ProgramRequest& request) {
    ProgramReply reply = model.answer(request);
    if (request.gradient) change(request, reply.gradient);
    return reply;
  }};
}

size_t steps_of(const Cause& cause) {
  return Json::parse(cause.minimal)["program"]["steps"].size();
}

}  // namespace

TEST_CASE("a wrong gradient is shrunk to one step, and its size and dtype are found") {
  const Mutant tail = with_gradient([](const ProgramRequest&, Array& gradient) {
    for (u64 at = 8; gradient.dtype == DType::f64 && at < gradient.size(); ++at)
      gradient.set(at, 0);
  });
  const Cause cause = only_cause(tail, "programs/gradient/*");
  CHECK(steps_of(cause) == 1);
  CHECK(Json::parse(cause.minimal)["gradient"]["weights"].size() == 9);
  CHECK(cause.conditions ==
        std::vector<std::string>{"the dtype f64", "a compiled program", "9 elements or more"});
  CHECK_THAT(only_cause(*find_mutant("gradient-is-the-weights"), "programs/gradient/*").text,
             Contains("here it is the weights"));
}

TEST_CASE("a gradient that has its weights in it, and compiling again, are two causes") {
  const Mutant both{
      .compile = [runs = u64{0}](const Model& model, const ProgramRequest& request) mutable {
        ProgramReply reply = model.answer(request);
        reply.compilations = ++runs;
        const DType dtype = reply.gradient.dtype;
        for (u64 at = 0; at < reply.gradient.size(); ++at)
          reply.gradient.set(
              at, float_bits(dtype, float_value(dtype, reply.gradient[at]) *
                                        float_value(dtype, request.gradient->weights[at])));
        return reply;
      }};
  ModelBackend backend(torch(), &both);
  const auto causes = causes_of(backend, {"programs/gradient/*", "programs/no-recompile/*"});
  REQUIRE(causes.size() == 2);
  CHECK_THAT(causes[0].text, Contains("the weights times the sample"));
}

TEST_CASE("two gradients that are wrong in different ways are two causes") {
  const Mutant both = with_gradient([](const ProgramRequest& request, Array& gradient) {
    if (gradient.dtype == DType::f64) gradient = Array(gradient.dtype, gradient.shape);
    if (request.program.features().contains({Op::normal, DType::f32}))
      gradient = request.gradient->weights;
  });
  ModelBackend backend(torch(), &both);
  CHECK(causes_of(backend, {"programs/gradient/*"}).size() == 2);
}

TEST_CASE("a gradient that is wrong only after a fold keeps that step") {
  const Mutant stale = with_gradient([](const ProgramRequest& request, Array& gradient) {
    if (request.program.features().contains({Op::fold_in})) gradient.set(0, 0);
  });
  const Cause cause = only_cause(stale, "programs/gradient/*");
  CHECK(steps_of(cause) == 2);
  CHECK_THAT(cause.text, Contains("several steps"));
}

TEST_CASE("the input that makes a program compile again is named") {
  const Mutant by_value{.compile = [seen = std::set<std::map<std::string, Int>>()](
                                       const Model& model, const ProgramRequest& request) mutable {
    ProgramReply reply = model.answer(request);
    seen.insert(request.arguments.values);
    reply.compilations = seen.size();
    return reply;
  }};
  const Cause cause = only_cause(by_value, "programs/no-recompile/*");
  CHECK_THAT(cause.text, Contains("a new fold value made the program compile again"));
  CHECK(steps_of(cause) == 1);
  CHECK_THAT(cause.finding->earlier, Contains("fold_in"));
  CHECK_THAT(only_cause(*find_mutant("compiles-for-each-key"), "programs/no-recompile/*").text,
             Contains("a new key made"));
}

TEST_CASE(
    "with no oracle, a program may round its scaling in another way, or refuse it, but not lose "
    "it") {
  const auto causes_if = [](const std::function<ProgramReply(const Model&, ProgramRequest)>&
                                compile) {
    const Mutant mutant{.compile = compile};
    ModelBackend backend(stand_in(), &mutant);
    return causes_under_laws(backend, {"programs/*/each-argument", "programs/gradient/*/scaled"});
  };
  const auto is_scaled = [](const Program::Step& step) { return step.call.std != 1; };
  CHECK(causes_if([&](const Model& model, const ProgramRequest& request) {
          return std::ranges::any_of(request.program.steps, is_scaled)
                     ? ProgramReply{.status = Status::invalid}
                     : model.answer(request);
        }).empty());
  CHECK(causes_if([](const Model& model, ProgramRequest request) {
          for (Program::Step& step : request.program.steps) {
            if (step.call.std != 1)
              step.call.std = std::nextafter(static_cast<float>(step.call.std), 0.0F);
          }
          return model.answer(request);
        }).empty());
  CHECK_FALSE(causes_if([](const Model& model, ProgramRequest request) {
                for (Program::Step& step : request.program.steps) step.call.std = 1;
                return model.answer(request);
              }).empty());
  int runs = 0;
  CHECK_FALSE(causes_if([&](const Model& model, const ProgramRequest& request) {
                return std::ranges::any_of(request.program.steps, is_scaled) && ++runs == 2
                           ? ProgramReply{.status = Status::error}
                           : model.answer(request);
              }).empty());
  std::vector<Program> compiled;
  CHECK_FALSE(causes_if([&](const Model& model, ProgramRequest request) {
                const auto unscaled = [](Program program) {
                  for (Program::Step& step : program.steps) step.call.std = 1;
                  return program;
                };
                const auto found = std::ranges::find(compiled, unscaled(request.program), unscaled);
                request.program =
                    found == compiled.end() ? compiled.emplace_back(request.program) : *found;
                return model.answer(request);
              }).empty());
  const auto unscaled = causes_if([](const Model& model, ProgramRequest request) {
    ProgramReply reply = model.answer(request);
    for (Program::Step& step : request.program.steps) step.call.std = 1;
    reply.gradient = model.answer(request).gradient;
    return reply;
  });
  REQUIRE(unscaled.size() == 1);
  CHECK(unscaled.front().id == kWrongGradient);
}

TEST_CASE("with no oracle, a step may be refused only if its arguments are wide") {
  const Mutant unscaled{.behave = [](const Model& model, const Request& request) {
    const bool is_scaled = draws(request.call.op) && !has_default_parameters(request.call);
    return is_scaled ? Reply{.status = Status::invalid} : model.answer(request);
  }};
  ModelBackend backend(stand_in(), &unscaled);
  CHECK(causes_under_laws(backend, {"programs/gradient/normal-f32/scaled"}).empty());
  CHECK(causes_under_laws(backend, {"programs/gradient/uniform-f32/scaled"}).size() == 1);
}

TEST_CASE("a fold that overwrites a derived key within a program is caught") {
  const Mutant in_place{.compile = [](const Model& model, ProgramRequest request) {
    std::map<std::string, std::string> overwritten;
    for (Program::Step& step : request.program.steps) {
      if (overwritten.contains(step.key)) step.key = overwritten[step.key];
      if (!step.pick && step.call.op == Op::fold_in && step.key.starts_with("pick"))
        overwritten[step.key] = step.name;
    }
    return model.answer(request);
  }};
  CHECK(only_cause(in_place, "programs/equals-steps/*").finding);
}

TEST_CASE("with no oracle, a compiled program is held to its own steps") {
  CHECK_THAT(
      cause_under_laws(*find_mutant("merges-splits-of-any-key"), {"programs/equals-steps/*"}),
      Contains("it has the values of \"split") && Contains("several steps"));
  CHECK_THAT(cause_under_laws(*find_mutant("program-bakes-key"), {"programs/new-inputs/*"}),
             Contains("an earlier run on other inputs"));
  CHECK_THAT(cause_under_laws(*find_mutant("compile-cache-ignores-dtype"), {"programs/cache/*"}),
             Contains("an earlier program that is much like it"));
}

}  // namespace conform
