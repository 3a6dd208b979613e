// Faults in what a backend accepts, refuses or offers.
#include "conformance/mutants/catalogue.hpp"

namespace conform::mutants {
namespace {

// Answers an invalid call as the valid one that `mend` makes of it.
decltype(Mutant::behave) mending(void (*mend)(const Profile&, Call&)) {
  return [mend](const Model& model, Request request) {
    const Array memory = request.key_memory();
    if (refusal(model.profile(), request.call)) mend(model.profile(), request.call);
    Reply reply = model.answer(request);
    reply.key = memory;
    return reply;
  };
}

}  // namespace

void add_validation_faults(Catalogue& catalogue) {
  catalogue.begin(FaultKind::validation);
  const auto accepts = [&](const char* name, const char* rule,
                           void (*mend)(const Profile&, Call&)) {
    return catalogue.add(name, rule).shows_as(Symptom::accepted_invalid).behave(mending(mend));
  };
  accepts("seed-wraps-silently", "known-answers/refusals", [](const Profile&, Call& call) {
    call.seed = low_bits(static_cast<u64>(call.seed), 63);
  });
  accepts("negative-num-accepted", "known-answers/refusals", [](const Profile&, Call& call) {
    call.num = 1;
  }).only(offers(Op::split));
  accepts("seed-checked-after-wrapping", "known-answers/refusals", [](const Profile&, Call& call) {
    if (call.seed > pow2(64) + pow2(62)) call.seed = static_cast<u64>(call.seed);
  }).only(is_torch);
  accepts("algorithm-ignored", "known-answers/algorithms", [](const Profile&, Call& call) {
    call.algorithm.reset();
  }).only(is_torch);
  accepts("any-batch-accepted", "batching/refusals", [](const Profile& profile, Call& call) {
    if (is_draw(call) && key_count(call) > 0 && call.key.shape.back() == profile.key_width)
      call.key = call.key.slice({0, profile.key_width});
  });
  catalogue.add("equal-bounds-refused", "known-answers/parameters")
      .shows_as(Symptom::refused_valid)
      .only(has_bounds)
      .when(of(Op::uniform))
      .behave([](const Model& model, const Request& request) {
        return request.call.low == request.call.high
                   ? Reply{Status::invalid, "low must be below high"}
                   : model.answer(request);
      });
  catalogue.add("scalar-becomes-vector", "known-answers/shapes")
      .shows_as(Symptom::wrong_shape)
      .behave([](const Model& model, const Request& request) {
        Reply reply = model.answer(request);
        if (reply.shape.empty()) reply.shape = {1};
        return reply;
      });
  catalogue.add("no-fold-in", "protocol/required-operations")
      .shows_as(Symptom::missing_operation)
      .only([](const Profile& generator) {
        return !is_stand_in(generator) && generator.required.contains({Op::fold_in});
      })
      .advertise([](Description& description) { description.features.erase({Op::fold_in}); });
  catalogue.add("no-key", "protocol/required-operations")
      .shows_as(Symptom::missing_operation)
      .only(lacks_split)
      .advertise([](Description& description) { description.features.erase({Op::key}); });
}

}  // namespace conform::mutants
