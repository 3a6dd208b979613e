// Diagnosis by experiment where there is no oracle, on faults that no mutant has.
#include "causes_of.hpp"
#include "conformance/mutants/pair.hpp"

namespace conform {
namespace {

using Catch::Contains;

Mutant changing_floats(double (*change)(double value, const Element& e)) {
  return {.damage = [change](const Element& e) {
    return is_float(e.dtype) ? float_bits(e.dtype, change(float_value(e.dtype, e.bits), e))
                             : e.bits;
  }};
}

}  // namespace

TEST_CASE(
    "a wrong formula is one cause for ranges and frequencies, and is named by its parameters") {
  const Mutant mutant{.misread = [](Call& call) { call.mean *= call.std; }};
  CHECK_THAT(cause_under_laws(mutant, {"distribution/ranges/normal-f32/far-mean",
                                       "distribution/frequencies/normal-f32/shifted*"}),
             Contains("as they would be with mean times std") &&
                 Contains("a `mean` other than 0, and a `std` other than 1"));
}

TEST_CASE("a shift is measured, and the limit at which a method changes is found") {
  const Mutant mutant =
      changing_floats([](double x, const Element& e) { return e.call.std >= 2.4 ? x + 0.9 : x; });
  CHECK_THAT(cause_under_laws(mutant, {"distribution/frequencies/normal-f32/only-std"}),
             Contains("lie around 0.") && Contains("only with a `std` of 2.4 or more") &&
                 !Contains("spread"));
}

TEST_CASE("a count that needs many values is given no limit on the size") {
  const Mutant mutant = changing_floats([](double u, const Element&) { return std::pow(u, 1.2); });
  CHECK_THAT(cause_under_laws(mutant, {"distribution/frequencies/uniform-f32/defaults"}),
             Contains("times as often as they should") && !Contains("elements") &&
                 !Contains("only where"));
}

TEST_CASE("a fault of one lane of long draws is given both") {
  const Mutant mutant = changing_floats([](double z, const Element& e) {
    return e.length >= 4096 && e.index % 4 == 3 ? std::abs(z) : z;
  });
  CHECK_THAT(cause_under_laws(mutant, {"distribution/frequencies/normal-f32/65537"}),
             Contains("the index modulo 4 is 3") && Contains("only with 4,096 elements or more"));
}

TEST_CASE("a stream that starts again is one cause in every sampler and under every law") {
  const Mutant mutant{.behave = [](const Model& model, const Request& request) {
    Reply reply = model.answer(request);
    for (u64 at = 30'000; draws(request.call.op) && at < reply.data.size(); ++at)
      reply.data.set(at, reply.data[at - 30'000]);
    return reply;
  }};
  CHECK_THAT(cause_under_laws(mutant, {"distribution/repeats/*-f32/65537",
                                       "distribution/repeats/bits-u32/65537"}),
             Contains("from element 30,000 on, each value is that of 30,000 elements before"));
}

TEST_CASE("a word modulo a wide range is named") {
  const Mutant mutant{.damage = [](const Element& e) {
    if (e.call.op != Op::randint) return e.bits;
    const u64 word = Dice("", e.call.key[1] << 32 ^ e.index).next() >> 33;
    return static_cast<u64>(e.call.int_low + word % (e.call.int_high - e.call.int_low));
  }};
  CHECK_THAT(cause_under_laws(mutant, {"distribution/wide-ranges/randint-u32/three-quarters"}),
             Contains("31 random bits modulo the width"));
}

TEST_CASE("two samplers that are wrong in their own ways are two causes") {
  const Mutant skewed = changing_floats(
      [](double u, const Element& e) { return e.call.op == Op::uniform ? u * u : u; });
  const Mutant narrow = changing_floats(
      [](double z, const Element& e) { return e.call.op == Op::normal ? z * 0.8 : z; });
  PairBackend backend(stand_in(), skewed, narrow);
  const auto causes = causes_under_laws(backend, {"distribution/repeats/uniform-f32/257x255",
                                                  "distribution/repeats/normal-f32/257x255"});
  REQUIRE(causes.size() == 2);
  CHECK_THAT(causes[1].text + causes[0].text, Contains("spread 0.") &&
                                                  Contains("seen in uniform (f32)") &&
                                                  Contains("seen in normal (f32)"));
}

TEST_CASE("with no oracle, a fault of large batches is caught, traced to its row and shrunk") {
  const Mutant mutant{.misread = [](Call& call) {
    for (u64 row = 200; draws(call.op) && row < key_count(call); ++row)
      set_key_at(call.key, row, key_at(call.key, row - 200));
  }};
  CHECK_THAT(
      cause_under_laws(mutant, {"batching/*/uniform-f32/large/1031x?"}),
      Contains("row 200 does not; it has the values of row 0") && Contains("201 keys or more"));
}

TEST_CASE("a fault in one row of thousands is caught, wherever the row is") {
  const Mutant mutant{.damage = [](const Element& e) {
    return e.call.op == Op::fold_in && e.position == 2 * 777 ? scrambled(e) : e.bits;
  }};
  CHECK_THAT(cause_under_laws(mutant, {"batching/derivation/fold_in/large/1031"}),
             Contains("778 keys or more"));
}

TEST_CASE("a split that is wrong by itself is not blamed on fold_in") {
  const Mutant mutant{.behave = [](const Model& model, const Request& request) {
    Reply reply = model.answer(request);
    const u64 words = request.call.op == Op::split ? reply.data.size() : 0;
    for (u64 at = words / 1024 * 1024; at > 0 && at < words; ++at)
      reply.data.set(at, reply.data[at % 1024]);
    return reply;
  }};
  CHECK_THAT(cause_under_laws(mutant, {"split-independence/distinct-children/split/1031",
                                       "fold-in/equals-split/1031"}),
             Contains("child 512 is equal to child 0") && Contains("513 children or more"));
}

TEST_CASE("with no oracle, hidden state is not blamed on the views and batches that it spoils") {
  const Mutant mutant{.behave = [calls = 0](const Model& model, Request request) mutable {
    if (request.call.op == Op::normal && ++calls % 2 == 0) request.call.std *= 1.5;
    return model.answer(request);
  }};
  CHECK_THAT(
      cause_under_laws(mutant, {"repeatability/repeated/normal-f32/9",
                                "views/*/normal-f32/*/aligned", "batching/vmap/normal-f32/*"}),
      Contains("hidden state") && Contains("the very same one"));
}

TEST_CASE("a count that takes millions of values to fail is shrunk to a value that shows it") {
  // One value in 2^19 is far out, and always in lane 3 of 1,024.
  const Mutant outliers{.behave = [](const Model& model, const Request& request) {
    Reply reply = model.answer(request);
    if (request.call.feature() != Feature{Op::uniform, DType::f64}) return reply;
    for (u64 at = 3; at < reply.data.size(); at += 1024) {
      if ((reply.data[at] >> 8 & 0x1ff) != 0) continue;
      reply.data.set(at, float_bits(DType::f64, 1 - 0x1p-40));
    }
    return reply;
  }};
  ModelBackend backend(stand_in(), &outliers);
  const auto causes = causes_under_laws(backend, {"distribution/extremes/uniform-f64/defaults/*"});
  REQUIRE(causes.size() == 1);
  REQUIRE(causes.front().finding);
  CHECK_THAT(causes.front().text, !Catch::StartsWith("1 came"));
  CHECK_THAT(causes.front().text, Contains("index is 3 modulo 1,024"));
  CHECK_THAT(causes.front().finding->outcome, Contains("element"));
}

}  // namespace conform
