// Faults of a graph compiler: each step is right alone, and wrong in a program.
#include "conformance/mutants/catalogue.hpp"

namespace conform::mutants {
namespace {

using Compiler = decltype(Mutant::compile);
using Blur = void (*)(Program::Step&);

// What a result looks like when it is read as another type and shape.
Array reinterpreted(const Array& source, Array target) {
  for (u64 i = 0; i < target.size() && source.size() > 0; ++i)
    target.set(i, source[i % source.size()]);
  return target;
}

void overwrite(Array& target, const Array& source) {
  std::copy_n(source.bytes.begin(), std::min(source.bytes.size(), target.bytes.size()),
              target.bytes.begin());
}

// Takes two steps for one if `blur` makes them the same.
Compiler merging(Blur blur) {
  return [blur](const Model& model, const ProgramRequest& request) {
    std::vector<std::pair<Program::Step, Array>> done;
    const auto values =
        run_steps(request.program, request.arguments, [&](Program::Step step, const Call& call) {
          const Array right = evaluate(model.profile(), call);
          step.name.clear();
          blur(step);
          const auto twin = std::find_if(done.begin(), done.end(),
                                         [&](const auto& other) { return other.first == step; });
          return twin != done.end() ? reinterpreted(twin->second, right)
                                    : done.emplace_back(step, right).second;
        });
    ProgramReply reply = model.answer(request);
    for (size_t i = 0; i < reply.outputs.size(); ++i)
      reply.outputs[i] = values.at(request.program.outputs[i]);
    return reply;
  };
}

// Runs the first program that looked the same under `blur`.
Compiler caching(Blur blur) {
  return [blur, cache = std::vector<std::pair<Program, Program>>()](
             const Model& model, ProgramRequest request) mutable {
    Program key = request.program;
    for (Program::Step& step : key.steps) blur(step);
    auto entry = std::find_if(cache.begin(), cache.end(),
                              [&](const auto& other) { return other.first == key; });
    if (entry == cache.end()) entry = cache.insert(entry, {key, request.program});
    ProgramReply reply = model.answer(request);
    request.program = entry->second;
    const ProgramReply cached = model.answer(request);
    for (size_t i = 0; i < reply.outputs.size(); ++i)
      reply.outputs[i] = reinterpreted(cached.outputs[i], reply.outputs[i]);
    return reply;
  };
}

// Keeps one part of the arguments from a program's first run.
template <class Part>
Compiler baking(Part Arguments::*part) {
  return [part, cache = std::vector<ProgramRequest>()](const Model& model,
                                                       ProgramRequest request) mutable {
    auto first = std::find_if(cache.begin(), cache.end(),
                              [&](const auto& other) { return other.program == request.program; });
    if (first == cache.end()) first = cache.insert(first, request);
    const auto keys = request.arguments.keys;
    request.arguments.*part = first->arguments.*part;
    ProgramReply reply = model.answer(request);
    reply.keys = keys;
    return reply;
  };
}

Compiler rewriting(void (*rewrite)(Program&)) {
  return [rewrite](const Model& model, ProgramRequest request) {
    rewrite(request.program);
    return model.answer(request);
  };
}

Compiler afterwards(void (*change)(const ProgramRequest&, ProgramReply&)) {
  return [change](const Model& model, const ProgramRequest& request) {
    ProgramReply reply = model.answer(request);
    change(request, reply);
    return reply;
  };
}

void ignore_dtype(Program::Step& step) { step.call.dtype = DType::u8; }

// A draw that is dropped as unused takes the next draw's key with it.
void drop_draw_badly(Program& program) {
  const Program::Step* dropped = nullptr;
  for (Program::Step& step : program.steps) {
    if (step.gives_key() || step.call.shape.size() != 1 || step.call.shape[0] < 4) continue;
    if (dropped != nullptr) step.key = std::exchange(dropped, nullptr)->key;
    if (std::count(program.outputs.begin(), program.outputs.end(), step.name) == 0) dropped = &step;
  }
}

}  // namespace

void add_compiler_faults(Catalogue& catalogue) {
  catalogue.begin(FaultKind::compiler, offers(Op::split));
  const auto add = [&](const char* name, const char* rule, Compiler compiler) {
    return catalogue.add(name, rule)
        .shows_as(Symptom::compiled_differs)
        .compile(std::move(compiler));
  };
  const auto add_merging = [&](const char* name, const char* rule, Compiler compiler) {
    return add(name, rule, std::move(compiler)).shows_as("other-step").needing("several steps");
  };
  add_merging("merges-across-dtypes", "programs/not-merged", merging(ignore_dtype));
  add_merging("merges-draws-of-one-key", "programs/random", merging([](Program::Step& step) {
                if (!step.gives_key()) step.call = {Op::bits};
              }));
  add_merging("merges-splits-of-any-key", "programs/equals-steps", merging([](Program::Step& step) {
                if (step.call.op == Op::split) step.key.clear();
              }));
  add("compile-cache-ignores-dtype", "programs/cache", caching(ignore_dtype))
      .shows_as("stale-program");
  add("compile-cache-ignores-bounds", "programs/cache",
      caching([](Program::Step& step) { step.call.low = step.call.high = 0; }))
      .shows_as("stale-program")
      .only(is_torch);
  add("program-bakes-key", "programs/new-inputs", baking(&Arguments::keys))
      .shows_as("captured-input")
      .needing("the keys of");
  add("program-bakes-fold-value", "programs/new-inputs", baking(&Arguments::values))
      .shows_as("captured-input")
      .needing("the fold values of");
  add_merging("unused-draw-moves-a-key", "programs/unused-draw", rewriting(drop_draw_badly));
  add("compiles-for-each-key", "programs/no-recompile",
      [runs = u64{0}](const Model& model, const ProgramRequest& request) mutable {
        ProgramReply reply = model.answer(request);
        reply.compilations = ++runs;
        return reply;
      })
      .shows_as(kCompilesAgain);
  add("gradient-is-the-weights", "programs/gradient",
      afterwards([](const ProgramRequest& request, ProgramReply& reply) {
        if (request.gradient) reply.gradient = request.gradient->weights;
      }))
      .shows_as(kWrongGradient);
  add("keys-carry-a-gradient", "programs/gradient",
      afterwards([](const ProgramRequest& request, ProgramReply& reply) {
        if (request.gradient) reply.differentiable = {request.program.inputs.front().name};
      }))
      .shows_as(kKeysCarryGradient);

  catalogue.begin(FaultKind::compiler, [](const Profile& profile) {
    return lacks_split(profile) && profile.features.size() > 2;
  });
  add("outputs-share-a-buffer", "programs/not-merged",
      afterwards([](const ProgramRequest&, ProgramReply& reply) {
        overwrite(reply.outputs.back(), reply.outputs.front());
      }));
  add("first-program-is-kept", "programs/cache",
      [first = std::optional<Program>()](const Model& model, ProgramRequest request) mutable {
        ProgramReply reply = model.answer(request);
        if (!first || first->inputs != request.program.inputs) first = request.program;
        request.program = *first;
        overwrite(reply.outputs.front(), model.answer(request).outputs.front());
        return reply;
      });
}

}  // namespace conform::mutants
