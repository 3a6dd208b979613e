#include "conformance/mutants/model.hpp"

#include "conformance/mutants/stand_in.hpp"

namespace conform {
namespace {

const Mutant& or_faultless(const Mutant* mutant) {
  static const Mutant faultless;
  return mutant != nullptr ? *mutant : faultless;
}

const Dialect& or_plain(const Dialect* dialect) {
  static const Dialect plain;
  return dialect != nullptr ? *dialect : plain;
}

// The side follows from the value alone, so that the laws hold.
Array ends_of(const Expectation& interval) {
  Array ends = interval.first;
  for (u64 i = 0; i < ends.size(); ++i) {
    if (ends[i] % 2 == 0) ends.set(i, interval.second[i]);
  }
  return ends;
}

}  // namespace

const std::vector<Dialect>& lawful_dialects() {
  static const std::vector<Dialect> all{
      {.name = "fused", .fusing = [](const Call&) { return Fusing::fused; }},
      {.name = "fused-in-batches",
       .fusing =
           [](const Call& call) {
             return call.key.shape.size() > 1 ? Fusing::fused : Fusing::unfused;
           }},
      {.name = "edge-of-strict", .bound_used = 0.995},
      {.name = "edge-of-fast", .normal = NormalClass::fast, .bound_used = 0.995},
      {.name = "required-only",
       .advertise =
           [](Description& description) {
             description.traits.clear();
             description.variants.clear();
             const bool has_words = description.features.contains({Op::bits, DType::u32});
             std::erase_if(description.features, [=](Feature feature) {
               return !core_features().contains(feature) &&
                      feature != Feature{Op::bits, has_words ? DType::u32 : DType::u64};
             });
           }},
      {.name = "one-key-a-call",
       .advertise = [](Description& description) { description.batches = false; }},
  };
  return all;
}

Model::Model(const Profile& generator, const Mutant& mutant, const Dialect& dialect)
    : generator_(generator), mutant_(mutant), dialect_(dialect), faulty_(generator, mutant) {}

Array Model::values(const Call& call, Range range, const Dialect& dialect) const {
  const bool faulty = faulty_.touches(call);
  const Profile& profile = faulty ? faulty_.profile() : generator_;
  const std::optional<Call> misread = faulty ? faulty_.misread(call) : std::nullopt;
  const Call& taken = misread ? *misread : call;

  Array out =
      operation(call.op).accuracy == Accuracy::bounded && dialect.bound_used > 0
          ? ends_of(expect(profile, taken, range, {dialect.normal, false, dialect.bound_used}))
          : sampled(profile, taken, range, dialect.fusing ? dialect.fusing(call) : Fusing::unfused);
  if (!faulty || !mutant_.damage || range.count == 0) return out;
  const u64 length = draws(call.op) ? locate_stream(generator_, call, 0).length
                                    : whole_output(generator_, call).count;
  for (u64 i = 0; i < range.count; ++i) {
    const u64 position = range.first + i;
    out.set(i, mutant_.damage({call, out.dtype, position, position % length, length, out[i]}));
  }
  return out;
}

Reply Model::answer(const Request& request) const { return answer(request, dialect_); }

Reply Model::answer(const Request& request, const Dialect& dialect) const {
  const Call call = request.effective_call();
  if (const auto reason = refusal(generator_, call)) return {Status::invalid, *reason};
  Reply reply{.shape = output_shape(generator_, call), .key = request.key_memory()};
  if (request.windows.empty()) {
    reply.data = values(call, whole_output(generator_, call), dialect);
  } else {
    reply.data.dtype = output_dtype(generator_, call);
    for (const Range& window : request.windows) reply.data.append(values(call, window, dialect));
  }
  if (generator_.next_key && draws(call.op))
    reply.next_key = next_keys(faulty_.touches(call) ? faulty_.profile() : generator_, call);
  if (request.out_view) {
    reply.data.shape = reply.shape;
    reply.data = request.out_view->scatter(reply.data);
  }
  return reply;
}

ProgramReply Model::answer(const ProgramRequest& request) const {
  const auto all =
      run_steps(request.program, request.arguments, [&](const Program::Step&, const Call& call) {
        Array out = values(call, whole_output(generator_, call), dialect_);
        out.shape = output_shape(generator_, call);
        return out;
      });
  ProgramReply reply{.keys = request.arguments.keys};
  for (const std::string& output : request.program.outputs) reply.outputs.push_back(all.at(output));
  if (request.gradient) reply.gradient = all.at(request.gradient->step);
  return reply;
}

const Profile* generator_for(std::string_view profile) {
  return profile == kLawsProfile ? &stand_in() : find_oracle_profile(profile);
}

ModelBackend::ModelBackend(const Profile& generator, const Mutant* mutant, const Dialect* dialect)
    : mutant_(or_faultless(mutant)),
      model_(generator, mutant_, or_plain(dialect)),
      description_{
          .name = mutant != nullptr ? "mutant:" + mutant->name : or_plain(dialect).name,
          .version = CONFORM_VERSION,
          .device = "cpu",
          .note = "This backend is built on the oracle, so it tests the suite and no generator.",
          .features = generator.features,
          .traits = {Trait::views, Trait::windows, Trait::replay, Trait::variants, Trait::programs,
                     Trait::autodiff},
          .normal = or_plain(dialect).normal,
          .variants = {"narrow", "wide"},
          .key_dtype = generator.key_dtype,
          .key_width = generator.key_width,
          .batching = generator.batching},
      behave_(mutant_.behave),
      compile_(mutant_.compile) {
  if (generator.algorithm) description_.traits.insert(Trait::algorithms);
  if (generator.next_key) description_.traits.insert(Trait::next_key);
  // Few faults of views know a far one.
  if (mutant == nullptr) description_.traits.insert(Trait::far_views);
  if (mutant_.advertise) mutant_.advertise(description_);
  if (or_plain(dialect).advertise) or_plain(dialect).advertise(description_);
}

Reply ModelBackend::call(const Request& request) {
  const bool faulty = behave_ && (!mutant_.scope || mutant_.scope(request.call));
  return faulty ? behave_(model_, request) : model_.answer(request);
}

ProgramReply ModelBackend::run(const ProgramRequest& request) {
  if (std::count(compiled_.begin(), compiled_.end(), request.program) == 0)
    compiled_.push_back(request.program);
  ProgramReply reply = compile_ ? compile_(model_, request) : model_.answer(request);
  if (!reply.compilations) reply.compilations = compiled_.size();
  return reply;
}

Ending ModelBackend::finish() {
  behave_ = mutant_.behave;
  compile_ = mutant_.compile;
  compiled_.clear();
  return {};
}

}  // namespace conform
