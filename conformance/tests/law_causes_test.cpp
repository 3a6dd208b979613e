// Diagnosis by experiment of laws on several calls, and of calls that should be refused.
#include <numeric>

#include "causes_of.hpp"
#include "conformance/diagnosis/kinship.hpp"
#include "vectors/encoding/text.hpp"
#include "vectors/inputs/invalid_calls.hpp"

namespace conform {
namespace {

using Catch::Contains;

std::string cause_of_seed(Int (*taken_for)(Int)) {
  const Mutant mutant{.misread = [=](Call& call) {
    if (call.op == Op::key) call.seed = taken_for(call.seed);
  }};
  return cause_under_laws(mutant,
                          {"seeds/distinct/31-bits", "seeds/wide/all-bits", "seeds/wide/negative"});
}

// `partner` chooses what element `index` is swapped with, from the last one down.
Mutant shuffling(u64 (*partner)(Dice& dice, u64 index, u64 length)) {
  return {.behave = [=](const Model& model, const Request& request) {
    Reply reply = model.answer(request);
    if (request.call.op != parse_op("permutation")) return reply;
    Dice dice("", request.call.key[0] << 32 | request.call.key[1]);
    std::vector<u64> values(reply.data.size());
    std::iota(values.begin(), values.end(), 0);
    for (u64 i = values.size(); i-- > 0;)
      std::swap(values[i], values[partner(dice, i, values.size())]);
    for (u64 i = 0; i < values.size(); ++i) reply.data.set(i, values[i]);
    return reply;
  }};
}

std::string cause_of_shuffle(u64 (*partner)(Dice&, u64, u64)) {
  return cause_under_laws(shuffling(partner), {"distribution/frequencies/permutation-i32/*"});
}

Cause cause_of_invalid(const Mutant& mutant, Op op) {
  std::vector<Case> cases;
  for (const auto& [label, call] : invalid_calls(torch())) {
    if (call.op == op)
      cases.push_back({"known-answers/refusals/" + label,
                       find_rule("known-answers/refusals"),
                       {},
                       [call = call](Probe& probe) { probe.check_refused(call); }});
  }
  ModelBackend backend(torch(), &mutant);
  const std::vector<Cause> causes = run_cases(backend, torch(), cases, {}).causes;
  REQUIRE(causes.size() == 1);
  return causes.front();
}

}  // namespace

TEST_CASE("what is lost of a seed is named, with the least two that clash") {
  CHECK_THAT(cause_of_seed([](Int seed) { return seed & ~Int{0x10100}; }),
             Contains("bits 8, 16 of the seed are ignored: the seeds 0 and 256 give the same key"));
  CHECK_THAT(cause_of_seed([](Int seed) -> Int { return static_cast<u32>(seed ^ seed >> 32); }),
             Contains("the low 32 bits of the seed and those above them are xored"));
  CHECK_THAT(cause_of_seed([](Int seed) { return (seed % 2147483647 + 2147483647) % 2147483647; }),
             Contains("taken modulo 2^31 - 1"));
  CHECK_THAT(cause_of_seed([](Int seed) { return static_cast<Int>(static_cast<double>(seed)); }),
             Contains("rounded to an f64") && Contains("2^53"));
  CHECK_THAT(cause_of_seed([](Int seed) { return std::min<Int>(seed, 4294967295); }),
             Contains("clamped to 2^32 - 1"));
}

TEST_CASE("two seeds that clash by themselves are given no rule") {
  CHECK_THAT(cause_of_seed([](Int seed) { return seed == 0 ? Int{1} : seed; }),
             Contains("the seeds 0 and 1 give the same key; no rule was found"));
}

TEST_CASE("a sampler that reads part of its key is told from a seed that is cut short") {
  const Mutant mutant{.misread = [](Call& call) {
    if (call.feature() == Feature{Op::bernoulli, DType::f32}) call.key.set(0, 0);
  }};
  CHECK_THAT(cause_under_laws(mutant, {"seeds/wide/bernoulli-*", "seeds/wide/uniform-f32/*"}),
             Contains("keys that differ in word 0, and yet the same values from bernoulli-f32"));
}

TEST_CASE("a fold value that is cut short is one cause, for keys and for streams") {
  const Mutant mutant{.misread = [](Call& call) { call.value &= 0xffff; }};
  CHECK_THAT(cause_under_laws(mutant, {"fold-in/distinct-*"}),
             Contains("bits 16 to 31 of the fold value are ignored"));
}

TEST_CASE("a fold that is another child is shrunk to the first") {
  const Mutant mutant{.misread = [](Call& call) { call.value += call.value >= 300 ? 1 : 0; }};
  CHECK_THAT(cause_under_laws(mutant, {"fold-in/equals-split/1031"}),
             Contains("fold_in(key, 300)") && Contains("it is child 301"));
}

TEST_CASE("a split that gives equal parents fails the case that splits them again") {
  const Mutant mutant{.behave = [](const Model& model, const Request& request) {
    Reply reply = model.answer(request);
    for (u64 at = 4; request.call.op == Op::split && request.call.num == 64 && at < 6; ++at)
      reply.data.set(at, reply.data[at - 4]);
    return reply;
  }};
  ModelBackend backend(stand_in(), &mutant);
  const auto causes =
      causes_under_laws(backend, {"split-independence/distinct-children/split/3x67"});
  REQUIRE(causes.size() == 1);
  CHECK_THAT(causes.front().text, Contains("parent 2 is equal to parent 0"));
}

TEST_CASE("children that change in a long split are caught, and the length is found") {
  for (const std::int64_t limit : {5, 65, 100, 1024, 2001, 4096, 5000, 65'536}) {
    const Mutant mutant{.damage = [=](const Element& e) {
      return e.call.op == Op::split && e.call.num >= limit ? scrambled(e) : e.bits;
    }};
    CHECK_THAT(cause_under_laws(mutant, {"split-independence/sibling-count/split/scalar/*"}),
               Contains("only with " + amount_text(limit) + " children or more"));
  }
}

TEST_CASE("a fault of one sampler's state does not hide one of all seeds") {
  const Mutant mutant{.behave = [](const Model& model, const Request& request) {
    Reply reply = model.answer(request);
    if (reply.next_key && request.call.op == Op::uniform) {
      reply.next_key = request.call.key;
      reply.next_key->set(1, request.call.key[1] + 1);
    }
    if (request.call.op == Op::normal) reply.next_key = request.call.key;
    return reply;
  }};
  ModelBackend backend(stand_in(), &mutant);
  CHECK(causes_under_laws(backend, {"next-key/successive-draws/normal-f32/moves-on",
                                    "next-key/neighbouring-seeds/*"})
            .size() == 2);
}

TEST_CASE("variants that disagree on two operations are two causes") {
  const Mutant mutant{.behave = [](const Model& model, Request request) {
    if (request.variant && request.call.op == Op::split) request.call.num = 1;
    if (request.variant && request.call.op == Op::randint)
      request.call.int_high = request.call.int_low + 1;
    return model.answer(request);
  }};
  ModelBackend backend(stand_in(), &mutant);
  CHECK(causes_under_laws(backend, {"refusals/variants-agree/split/*",
                                    "refusals/variants-agree/randint-i32/empty"})
            .size() == 2);
}

TEST_CASE("a crash on a wide seed is shrunk") {
  const Mutant mutant{.behave = [](const Model& model, const Request& request) {
    if (request.call.seed >= pow2(40)) throw BackendLost(BackendLost::Kind::crash, "it ends", "");
    return model.answer(request);
  }};
  CHECK_THAT(cause_under_laws(mutant, {"seeds/wide/all-bits"}), Contains("2^40 or more"));
}

TEST_CASE("with no oracle, more than eight dimensions may be refused, and eight may not") {
  for (const size_t most : {7, 8}) {
    const Mutant mutant{.behave = [=](const Model& model, const Request& request) {
      return request.call.shape.size() > most ? Reply{Status::invalid, "too many"}
                                              : model.answer(request);
    }};
    ModelBackend backend(stand_in(), &mutant);
    CHECK(causes_under_laws(backend, {"distribution/repeats/uniform-f32/?x2x*"}).size() ==
          8 - most);
  }
}

TEST_CASE("a state that moves too little is shrunk") {
  const Mutant mutant{.behave = [](const Model& model, const Request& request) {
    Reply reply = model.answer(request);
    if (request.call.op == Op::normal && reply.data.size() > 4096)
      reply.next_key = request.call.key;
    return reply;
  }};
  CHECK_THAT(cause_under_laws(mutant, {"next-key/successive-draws/normal-f32/*"}),
             Contains("the next key is the key itself; only with 4,097 elements or more"));
}

TEST_CASE("with no oracle, views that are large or have many axes are held to the plain call") {
  const auto cause_where = [](bool (*is_wrong)(const Request&), const std::string& filter) {
    return cause_under_laws({.behave =
                                 [=](const Model& model, const Request& request) {
                                   Reply reply = model.answer(request);
                                   if (request.out_view && is_wrong(request))
                                     reply.data.set(request.out_view->offset, 0);
                                   return reply;
                                 }},
                            {filter});
  };
  CHECK_THAT(cause_where([](const Request& one) { return element_count(one.call.shape) > 65'536; },
                         "views/outputs/uniform-f32/*/every-other"),
             Contains("65,537 elements or more"));
  CHECK_THAT(cause_where([](const Request& one) { return one.call.shape.size() > 8; },
                         "views/outputs/uniform-f32/*/transposed"),
             Contains("9 dimensions or more"));
}

TEST_CASE("with no oracle, a draw of many axes is seen") {
  const Mutant mutant{
      .damage = [](const Element& e) { return e.call.shape.size() > 12 ? 0 : e.bits; }};
  ModelBackend backend(stand_in(), &mutant);
  CHECK(causes_under_laws(backend, {"distribution/repeats/uniform-f32/2x*"}).size() == 1);
}

TEST_CASE("a fair shuffle passes, and the usual slips in one are named") {
  const Mutant fair = shuffling([](Dice& dice, u64 index, u64) { return dice.below(index + 1); });
  ModelBackend backend(stand_in(), &fair);
  CHECK(causes_under_laws(backend, {"distribution/frequencies/permutation-i32/*"}).empty());

  CHECK_THAT(cause_of_shuffle(
                 [](Dice& dice, u64 index, u64) { return index > 0 ? dice.below(index) : 0; }),
             Contains("each is one cycle"));
  CHECK_THAT(cause_of_shuffle([](Dice& dice, u64 index, u64 length) {
               return index == 1 && length % 2 == 0 && length > 2 ? index : dice.below(index + 1);
             }),
             Contains("in permutations of 4,"));
  CHECK_THAT(cause_of_shuffle([](Dice& dice, u64, u64 length) { return dice.below(length); }),
             Contains("swaps each element with any"));
  CHECK_THAT(cause_of_shuffle(
                 [](Dice& dice, u64 index, u64) { return index > 0 ? 1 + dice.below(index) : 0; }),
             Contains("element 0 never moves"));
  CHECK_THAT(cause_of_shuffle(
                 [](Dice& dice, u64 index, u64) { return dice.below(1 << 15) % (index + 1); }),
             Contains("a length such as") && Contains(", and not such as"));
}

TEST_CASE("a shuffle that keeps each lane to a part of the range is told so") {
  Mutant merging = shuffling(
      [](Dice& dice, u64 index, u64) { return index % 2 + dice.below(index / 2 + 1) * 2; });
  merging.behave = [inner = merging.behave](const Model& model, const Request& request) {
    Reply reply = inner(model, request);
    const u64 length = reply.data.size();
    for (u64 i = 0; request.call.op == parse_op("permutation") && length >= 64 && i < length; ++i)
      reply.data.set(i, reply.data[i] / 2 + reply.data[i] % 2 * ((length + 1) / 2));
    return length >= 64 ? reply : model.answer(request);
  };
  CHECK_THAT(cause_under_laws(merging, {"distribution/frequencies/permutation-i32/long"}),
             Contains("where the index is a multiple of 2, there are only values from 0 to 31"));
}

TEST_CASE("ties in a sort are told from halves that are shuffled apart") {
  const auto cause_of_sort = [](u64 (*key)(Dice&, u64 index, u64 length)) {
    const Mutant mutant{.behave = [=](const Model& model, const Request& request) {
      Reply reply = model.answer(request);
      if (request.call.op != parse_op("permutation")) return reply;
      Dice dice("", request.call.key[0] << 32 | request.call.key[1]);
      std::vector<std::pair<u64, u64>> keyed;
      for (u64 i = 0; i < reply.data.size(); ++i)
        keyed.emplace_back(key(dice, i, reply.data.size()), i);
      std::ranges::sort(keyed);
      for (u64 i = 0; i < keyed.size(); ++i) reply.data.set(i, keyed[i].second);
      return reply;
    }};
    return cause_under_laws(mutant, {"distribution/frequencies/permutation-i32/long"});
  };
  CHECK_THAT(cause_of_sort([](Dice& dice, u64, u64) { return dice.below(1 << 16); }),
             Contains("has ties"));
  CHECK_THAT(cause_of_sort([](Dice& dice, u64 index, u64 length) {
               return dice.next() >> 1 | (length >= 700 && 2 * index >= length ? u64{1} << 63 : 0);
             }),
             Contains("only with 700 elements or more") && !Contains("ties"));
}

TEST_CASE("a permutation that repeats a value is shrunk") {
  const Mutant mutant{.damage = [](const Element& e) {
    return e.call.op == parse_op("permutation") && e.length > 256 ? e.bits % 256 : e.bits;
  }};
  CHECK_THAT(cause_under_laws(mutant, {"distribution/ranges/permutation-i32/*"}),
             Contains("came before; only with 257 elements or more"));
}

TEST_CASE("an invalid call that is accepted only when there is nothing to do is said to be") {
  const Mutant mutant{.behave = [](const Model& model, Request request) {
    if (request.call.op == Op::randint && element_count(request.call.shape) == 0)
      std::tie(request.call.int_low, request.call.int_high) = std::pair(0, 1);
    return model.answer(request);
  }};
  const Cause cause = cause_of_invalid(mutant, Op::randint);
  CHECK_THAT(cause.text, Contains("high must be above low; only with an empty output"));
}

TEST_CASE("an invalid call is shrunk to the value nearest the valid ones") {
  const Mutant mutant{.behave = [](const Model& model, Request request) {
    if (request.call.op == Op::split && request.call.num < -1) request.call.num = 1;
    return model.answer(request);
  }};
  const Cause cause = cause_of_invalid(mutant, Op::split);
  CHECK_THAT(cause.text, Contains("a `num` such as -2, and not such as 0"));
}

TEST_CASE("a hang in a compiled program is shrunk to a step") {
  const Mutant mutant{.compile = [](const Model& model, const ProgramRequest& request) {
    for (const Program::Step& step : request.program.steps) {
      if (!step.pick && step.call.op == Op::normal && element_count(step.call.shape) > 32)
        throw BackendLost(BackendLost::Kind::timeout, "it hangs", "");
    }
    return model.answer(request);
  }};
  CHECK_THAT(only_cause(mutant, "programs/combinations/normal-f32/*odd*").text,
             Contains("it hangs; only with a compiled program, and 33 elements or more"));
}

TEST_CASE("each rule that follows from another is one that exists") {
  const auto matches_a_rule = [](const std::string& glob) {
    return std::ranges::any_of(all_rules(),
                               [&](const Rule& rule) { return glob_matches(glob, rule.id); });
  };
  for (const auto& [root, glob] : followers()) {
    CHECK(find_rule(root) != nullptr);
    CHECK(matches_a_rule(glob));
  }
}

}  // namespace conform
