// Diagnosis by experiment, on faults that are written here and that no mutant has.
#include "causes_of.hpp"
#include "conformance/backend/request_json.hpp"
#include "conformance/experiments/specimen.hpp"
#include "conformance/mutants/pair.hpp"

namespace conform {
namespace {

using Catch::Contains;

Call minimal_call(const Cause& cause) {
  return read_request(Field::parse(cause.minimal, "minimal", Spelling::protocol), torch()).call;
}

}  // namespace

TEST_CASE("bisection finds any limit, and a round one in few questions") {
  for (const Int limit :
       {Int{1}, Int{2}, Int{17}, Int{1000}, pow2(32), pow2(32) + 1, pow2(40) - 1}) {
    int questions = 0;
    CHECK((least_failing(0, pow2(41) + 5,
                         [&](Int number) { return ++questions > 0 && number >= limit; }) == limit));
    if (limit >= pow2(32) && limit <= pow2(32) + 1) CHECK(questions <= 10);
  }
}

TEST_CASE("a fault that needs two conditions is shrunk to both limits") {
  const Cause cause = only_cause(
      {.damage =
           [](const Element& e) {
             return key_count(e.call) >= 16 && e.call.value >= pow2(32) ? scrambled(e) : e.bits;
           }},
      "known-answers/batches/fold_in/*");
  CHECK(cause.conditions ==
        std::vector<std::string>{"a `value` of 2^32 or more", "16 keys or more"});
  CHECK(key_count(minimal_call(cause)) == 16);
  CHECK((minimal_call(cause).value == pow2(32)));
}

TEST_CASE("a fault in a tail is given its period, and the least size that has it") {
  const Cause cause = only_cause({.damage =
                                      [](const Element& e) {
                                        const bool is_tail = e.length > 2048 &&
                                                             e.length % 256 <= 3 &&
                                                             e.position >= e.length / 256 * 256;
                                        return is_tail ? scrambled(e) : e.bits;
                                      }},
                                 "known-answers/lengths/bits-u32/8193");
  CHECK_THAT(cause.text,
             Contains("only with a length that is 1 to 3 modulo 256, and 2,049 elements or more"));
}

TEST_CASE("a fault in whole tiles of children or of keys is caught") {
  const Mutant mutant{.damage = [](const Element& e) {
    const u64 count = e.call.op == Op::split ? static_cast<u64>(e.call.num) : key_count(e.call);
    return gives_keys(e.call.op) && count % 896 == 0 ? scrambled(e) : e.bits;
  }};
  for (const std::string op : {"split", "fold_in"})
    CHECK_THAT(only_cause(mutant, "known-answers/large/" + op + "/*").text,
               Contains("a multiple of 896"));
}

TEST_CASE("a fault in whole tiles is caught among the last waves") {
  const Cause cause = only_cause(
      {.damage = [](const Element& e) { return e.length % 896 == 0 ? scrambled(e) : e.bits; }},
      "variants/edges/*/last-waves");
  CHECK_THAT(cause.text, Contains("a multiple of 896"));
}

TEST_CASE("sizes that fail with no rule are given no limit") {
  const Cause cause =
      only_cause({.damage =
                      [](const Element& e) {
                        return e.length > 40 && e.length % 11 == 1 ? scrambled(e) : e.bits;
                      }},
                 "known-answers/lengths/bits-u32/67");
  CHECK_THAT(cause.text, Contains("such as 45, the least that was found") && !Contains("or more"));
}

TEST_CASE("a fault of a few short lengths does not explain one of long outputs") {
  const Mutant mutant{.damage = [](const Element& e) {
    return (e.length >= 5 && e.length <= 7) || e.length >= 2000 ? scrambled(e) : e.bits;
  }};
  ModelBackend backend(torch(), &mutant);
  const auto causes = causes_of(
      backend, {"known-answers/lengths/uniform-f32/5", "known-answers/lengths/uniform-f32/2049"});
  REQUIRE(causes.size() == 2);
  CHECK_THAT(causes[0].text + causes[1].text,
             Contains("from 5 to 7") && Contains("2,000 elements or more"));
}

TEST_CASE("a small limit on an integer is found") {
  const Cause cause = only_cause(
      {.damage =
           [](const Element& e) {
             return e.call.op == Op::fold_in && e.call.value >= 16 ? scrambled(e) : e.bits;
           }},
      "known-answers/fold-values/*");
  CHECK_THAT(cause.text, Contains("a `value` of 16 or more"));
}

TEST_CASE("values that come from other bits of the stream are traced to them") {
  const Cause cause =
      only_cause({.damage =
                      [](const Element& e) {
                        if (e.call.feature() != Feature{Op::uniform, DType::f32}) return e.bits;
                        Call raw = sampler_call({Op::bits, DType::u32}, e.call.key, e.call.shape);
                        const u64 word = evaluate(torch(), raw, {e.position, 1})[0];
                        const double unit = static_cast<double>(word >> 3 & 0xffffff) * 0x1p-24;
                        return has_default_parameters(e.call) ? float_bits(e.dtype, unit) : e.bits;
                      }},
                 "known-answers/lengths/uniform-f32/66");
  CHECK_THAT(cause.text, Contains("is bit 26 of element i of bits-u32, not bit 23 of"));
}

TEST_CASE("another formula is named where it gives every value") {
  const Cause cause = only_cause(
      {.damage =
           [](const Element& e) {
             if (e.call.op != Op::normal) return e.bits;
             const Call standard = sampler_call({Op::normal, e.dtype}, e.call.key, e.call.shape);
             const auto z = static_cast<float>(
                 float_value(e.dtype, evaluate(torch(), standard, {e.position, 1})[0]));
             return float_bits(
                 e.dtype, z * static_cast<float>(e.call.std) + static_cast<float>(e.call.mean));
           }},
      "known-answers/rare-words/normal-f16/*");
  CHECK_THAT(cause.text, Contains("the standard normal is rounded to f16 before scaling"));
}

TEST_CASE("a missing clamp is not taken for another formula") {
  const Profile& jax = *find_oracle_profile("jax-threefry2x32");
  const Cause cause = only_cause(
      {.damage =
           [&](const Element& e) {
             if (e.call.op != Op::uniform || e.call.low <= e.call.high) return e.bits;
             const Call unit = sampler_call({Op::uniform, e.dtype}, e.call.key, e.call.shape);
             const double x = float_value(e.dtype, evaluate(jax, unit, {e.position, 1})[0]);
             return float_bits(e.dtype, x * (e.call.high - e.call.low) + e.call.low);
           }},
      "known-answers/parameters/*uniform-f64/*", jax);
  CHECK_THAT(cause.text, Contains("is not raised to `low`"));
}

TEST_CASE("values that are off by one power of two are said to be so") {
  const Cause cause = only_cause(
      {.damage =
           [](const Element& e) { return e.bits % 4096 == 5 ? e.bits + (u64{1} << 40) : e.bits; }},
      "known-answers/large/bits-u64/72000");
  CHECK_THAT(cause.text, Contains("off by exactly 2^40"));
}

TEST_CASE("a slip at one value is not said to be in all that are as wide") {
  const Cause cause = only_cause({.damage =
                                      [](const Element& e) {
                                        if (e.call.op != Op::key || e.call.seed != pow2(32))
                                          return e.bits;
                                        return u64{0};
                                      }},
                                 "known-answers/seeds/*");
  CHECK_FALSE(cause.reproduced);
  CHECK_THAT(cause.text, Contains("a `seed` such as 2^32"));
}

TEST_CASE("a fault that needs a width of range is not put down to its high bound") {
  const Cause cause =
      only_cause({.damage =
                      [](const Element& e) {
                        const bool is_wide =
                            e.call.op == Op::randint && e.call.int_high - e.call.int_low >= 300;
                        return is_wide ? e.bits ^ 1 : e.bits;
                      }},
                 "known-answers/parameters/*randint-i32/*");
  CHECK_THAT(cause.text, Contains("a width, `high` - `low`, of 300 or more"));
}

TEST_CASE("subnormals that are only rounded down are not said to be flushed") {
  const Cause cause = only_cause(
      {.damage =
           [](const Element& e) {
             const u64 size = e.bits & 0x7fff;
             return e.dtype == DType::f16 && size > 0 && size < 0x400 ? e.bits - 1 : e.bits;
           }},
      "known-answers/parameters/*normal-f16/subnormal");
  CHECK_THAT(cause.text, Contains("too near 0") && !Contains("flushed"));
}

TEST_CASE("a condition that one of its cases lacks is not called the only way") {
  const Cause cause = only_cause({.damage =
                                      [](const Element& e) {
                                        const bool is_batch = e.call.key.shape.size() > 1;
                                        return is_batch && e.position / e.call.shape.back() >= 65535
                                                   ? kFillWord >> 56
                                                   : e.bits;
                                      }},
                                 "known-answers/large/bits-u8/*");
  CHECK_THAT(cause.text, Contains("needs 65,536 keys or more"));
}

TEST_CASE("a compiled step is shrunk like a call") {
  const Cause cause = only_cause({.compile =
                                      [](const Model& model, const ProgramRequest& request) {
                                        ProgramReply reply = model.answer(request);
                                        if (reply.outputs[0].size() > 5000)
                                          reply.outputs[0].set(5000, reply.outputs[0][0]);
                                        return reply;
                                      }},
                                 "programs/combinations/bits-u64/*");
  CHECK_THAT(cause.text, Contains("only with a compiled program, and 5,001 elements or more"));
  CHECK_THAT(cause.minimal, Contains(R"("op":"program")") && Contains(R"("shape":[5001])"));
}

TEST_CASE("a fault in few values is given their range, and no limit on the size") {
  const Cause cause = only_cause({.damage =
                                      [](const Element& e) {
                                        if (!is_float(e.dtype)) return e.bits;
                                        const double value = float_value(e.dtype, e.bits);
                                        return std::abs(value) > 3 && has_default_parameters(e.call)
                                                   ? float_bits(e.dtype, value * value)
                                                   : e.bits;
                                      }},
                                 "known-answers/lengths/normal-f32/????");
  CHECK_THAT(cause.text, Contains("magnitude is about 3") && !Contains("elements or more"));
}

TEST_CASE("a condition on both bounds of a range is found") {
  const auto cause_where = [](bool (*is_wrong)(const Call&), const char* filter) {
    return only_cause(
               {.damage =
                    [=](const Element& e) { return is_wrong(e.call) ? scrambled(e) : e.bits; }},
               filter)
        .text;
  };
  const char* uniform = "known-answers/parameters/uniform-f32/*";
  const char* randint = "known-answers/parameters/randint-i64/*";
  CHECK_THAT(
      cause_where([](const Call& call) { return call.low == -call.high && call.low < 0; }, uniform),
      Contains("only with a `low` that is minus `high`"));
  CHECK_THAT(
      cause_where([](const Call& call) { return call.high - call.low == 1 && call.low != 0; },
                  uniform),
      Contains("whose width, `high` - `low`, is 1"));
  CHECK_THAT(cause_where([](const Call& call) { return call.int_high > pow2(40); }, randint),
             Contains("a `high` of 2^40 + 1 or more"));
  CHECK_THAT(cause_where(
                 [](const Call& call) {
                   const Int width = call.int_high - call.int_low;
                   return width >= 256 && (width & (width - 1)) == 0;
                 },
                 randint),
             Contains("a power of two from 256 on"));
}

TEST_CASE(
    "a path for a narrower type is given both its ends, and no guess that a right word refutes") {
  const Cause cause = only_cause({.misread =
                                      [](Call& call) {
                                        if (-pow2(31) <= call.seed && call.seed < 0)
                                          call.seed += pow2(32);
                                      }},
                                 "known-answers/seeds/*", *find_oracle_profile("jax-threefry2x32"));
  CHECK_THAT(cause.text, Contains("from -2^31 to -1") && !Contains("16 bits"));
}

TEST_CASE("a limit on a whole batch is not put on its rows") {
  const Cause cause = only_cause(
      {.damage =
           [](const Element& e) {
             return key_count(e.call) > 1 && element_count(e.call.shape) >= 4096 ? scrambled(e)
                                                                                 : e.bits;
           }},
      "known-answers/batches/uniform-f32/*");
  CHECK_THAT(cause.text, Contains("about 4,096 elements or more in all"));
}

TEST_CASE("a batch that takes two keys for one is caught, whichever part of them it compares") {
  for (const u64 unseen : {u64{0xffffffff} << 32, u64{0xff} << 16}) {
    const Cause cause = only_cause({.misread =
                                        [=](Call& call) {
                                          for (u64 at = 2; at < call.key.size(); at += 2) {
                                            if (((call.key[at] ^ call.key[at - 2]) & ~unseen) == 0)
                                              call.key.set(at, call.key[at - 2]);
                                          }
                                        }},
                                   "known-answers/batches/uniform-f32/near-keys");
    CHECK_THAT(cause.text, Contains("keys whose word 0 differs only in bit"));
  }
}

TEST_CASE("a fault in few values is not named where exact parameters refute the name") {
  const Mutant rounded_up{.misread = [](Call& call) {
    if (call.op == Op::bernoulli && round_to(call.dtype, call.p) < call.p)
      call.p = float_value(call.dtype, float_bits(call.dtype, call.p) + 1);
  }};
  const Cause cause = only_cause(rounded_up, "known-answers/*/*bernoulli-f16/*",
                                 *find_oracle_profile("jax-threefry2x32"));
  CHECK_THAT(cause.text, !Contains("u <= p") && Contains("round"));
}

TEST_CASE("a limit on a real parameter is not put down to rounding") {
  const Cause cause = only_cause(
      {.damage =
           [](const Element& e) { return e.call.p > 0.5 && e.call.p < 1 ? e.bits ^ 1 : e.bits; }},
      "known-answers/parameters/*bernoulli-f32/*", *find_oracle_profile("jax-threefry2x32"));
  CHECK_THAT(cause.text, Contains("a `p` ") && !Contains("rounded") && !Contains("other than"));
}

TEST_CASE("a wrong radius is told from a wrong angle") {
  const auto cause_of = [](void (*change)(NormalInput&)) {
    const Mutant mutant{.alter = [=](Profile& profile) {
      profile.normal_input = [=, inner = profile.normal_input](const Profile& self, Stream stream,
                                                               DType dtype,
                                                               std::span<NormalInput> out) {
        inner(self, stream, dtype, out);
        std::ranges::for_each(out, change);
      };
    }};
    return only_cause(mutant, "known-answers/lengths/normal-f32/1025").text;
  };
  CHECK_THAT(cause_of([](NormalInput& input) { input.u = std::max(input.u, 0.01); }),
             Contains("the angle is right, but the radius is that of the uniform 0.01,"));
  CHECK_THAT(cause_of([](NormalInput& input) { input.angle *= 1 + 0x1p-16; }),
             Contains("the error is in the angle"));
}

TEST_CASE("a graph that keeps one word of its first key is said to") {
  const Cause cause = only_cause({.behave =
                                      [](const Model& model, const Request& request) {
                                        Request stale = request;
                                        if (stale.replay)
                                          stale.replay->key.set(1, request.call.key[1]);
                                        Reply reply = model.answer(stale);
                                        reply.key = request.key_memory();
                                        return reply;
                                      }},
                                 "replay/new-key/uniform-f32/*");
  CHECK_THAT(cause.text, Contains("but for its word 1"));
}

TEST_CASE("where one draw has too few wrong values to place them, many keys do") {
  const Cause cause =
      only_cause({.damage =
                      [](const Element& e) {
                        if (!is_float(e.dtype)) return e.bits;
                        const double z = (float_value(e.dtype, e.bits) - e.call.mean) / e.call.std;
                        return std::abs(z) > 3.5 && e.bits % 16 == 0 ? e.bits + 999 : e.bits;
                      }},
                 "known-answers/large/normal-f32/65536");
  CHECK_THAT(cause.text, Contains("draws with other keys") && Contains("magnitude is about 3.5"));
}

TEST_CASE("a fault that needs two equal sizes is given neither as a limit") {
  const Mutant mutant{.behave = [](const Model& model, const Request& request) {
    Reply reply = model.answer(request);
    const Array right = reply.data;
    const u64 side = key_count(request.call);
    for (u64 at = 0; request.call.shape == Shape{side, side} && at < right.size(); ++at)
      reply.data.set(at, right[at % side * side + at / side]);
    return reply;
  }};
  CHECK_THAT(only_cause(mutant, "batching/trailing-ones/uniform-f32/*").text,
             Contains("two axes swapped; only with as many keys as elements for each"));
}

TEST_CASE("one key meets a square") {
  const Mutant mutant{.damage = [](const Element& e) {
    const Shape& shape = e.call.shape;
    return key_count(e.call) == 1 && shape.size() == 2 && shape[0] == shape[1] && e.index == 1
               ? scrambled(e)
               : e.bits;
  }};
  CHECK(only_cause(mutant, "known-answers/shapes/uniform-f32/*").finding);
}

TEST_CASE("a row that depends on another row's key is said to") {
  const Mutant mutant{.damage = [](const Element& e) {
    return e.position >= e.length ? e.bits ^ (e.call.key[0] * (e.index + 1) >> 9 & 0x7fffff)
                                  : e.bits;
  }};
  CHECK_THAT(only_cause(mutant, "batching/trailing-ones/uniform-f32/3x1-to-3x67").text,
             Contains("row 0 is right, and row 1 changes with the key of row 0"));
}

TEST_CASE("a minimal call does not owe its failure to the experiment before it") {
  // The end of a stream is kept for the next with that seed, whatever its offset.
  const Mutant mutant{.behave = [kept = std::pair<u64, u64>()](const Model& model,
                                                               const Request& request) mutable {
    Reply reply = model.answer(request);
    const u64 rows = key_count(request.call);
    for (u64 row = 0; request.call.op == Op::bits && reply.data.size() > 0 && row < rows; ++row) {
      const u64 last = (row + 1) * (reply.data.size() / rows) - 1;
      if (kept.first == request.call.key[2 * row]) reply.data.set(last, kept.second);
      kept = {request.call.key[2 * row], reply.data[last]};
    }
    return reply;
  }};
  ModelBackend backend(torch(), &mutant);
  Array keys(DType::u64, {3, 1, 2}, std::array<u64, 6>{7, 0, 7, 100, 9, 0});
  const Case one{
      "known-answers/batches/own", find_rule("known-answers/batches"), {}, [&](Probe& probe) {
        probe.check(sampler_call({Op::bits, DType::u32}, keys, {3, 9}));
      }};
  const auto causes = run_cases(backend, torch(), {one}, {}).causes;
  REQUIRE(causes.size() == 1);
  CHECK_THAT(causes.front().text, Contains("2 keys or more"));
}

TEST_CASE("widths that fail only at a middling size are given their band") {
  const auto cause_where = [](bool (*is_wrong)(u64 count)) {
    const Mutant mutant{.damage = [=](const Element& e) {
      const auto count = static_cast<u64>(e.call.int_high - e.call.int_low);
      return count >> 20 != 0 && count >> 32 == 0 && is_wrong(count)
                 ? static_cast<u64>(e.call.int_low + Dice("", e.bits).next() % count)
                 : e.bits;
    }};
    return only_cause(mutant, "known-answers/parameters/randint-i64/2^28-1*").text;
  };
  CHECK_THAT(cause_where([](u64 count) { return count % 4096 != 0; }),
             Contains("from 2^20 + 1 to 2^32 - 1"));
  CHECK_THAT(cause_where([](u64 count) { return count % 8 > 1; }), Contains("only some from 2^2"));
}

TEST_CASE("a bound that is clipped too far is not taken for a width") {
  const Mutant mutant{.damage = [](const Element& e) {
    return e.call.int_high > 256 ? Dice("", e.bits + e.index).next() % 255 : e.bits;
  }};
  CHECK_THAT(only_cause(mutant, "known-answers/parameters/randint-u8/2^16+1*",
                        *find_oracle_profile("jax-threefry2x32"))
                 .text,
             Contains("a `high` of 257 or more"));
}

TEST_CASE("a mask in place of a remainder is named") {
  const Mutant mutant{.damage = [](const Element& e) {
    const auto mask = static_cast<u64>(e.call.int_high - e.call.int_low - 1);
    return low_bits(static_cast<u64>(e.call.int_low) + (Dice("", e.bits + e.index).next() & mask),
                    32);
  }};
  CHECK_THAT(only_cause(mutant, "known-answers/parameters/randint-i32/2^16+1*").text,
             Contains("as if the width were taken for a power of two"));
}

TEST_CASE("a period of sizes need not be a power of two") {
  const Cause cause =
      only_cause({.damage =
                      [](const Element& e) {
                        return e.length > 500 && e.length % 12 >= 4 ? scrambled(e) : e.bits;
                      }},
                 "known-answers/lengths/bits-u32/1025");
  CHECK_THAT(cause.text, Contains("4 to 11 modulo 12") && Contains("501 elements or more"));
}

TEST_CASE("a hang is shrunk, at the cost of few more, and those with a shorter wait") {
  struct Hanging : ModelBackend {
    using ModelBackend::ModelBackend;
    Reply call(const Request& request) override {
      if (element_count(request.call.shape) <= 1024) return ModelBackend::call(request);
      ++(is_impatient ? short_waits : long_waits);
      throw BackendLost(BackendLost::Kind::timeout, "it hangs", "");
    }
    void set_impatient(bool now) override { is_impatient = now; }

    bool is_impatient = false;
    int short_waits = 0;
    int long_waits = 0;
  } backend(torch(), nullptr);
  const auto causes = causes_of(backend, {"known-answers/lengths/bits-u32/8193"});
  REQUIRE(causes.size() == 1);
  CHECK_THAT(causes.front().text, Contains("it hangs; only with 1,025 elements or more"));
  CHECK(backend.long_waits == 1);
  CHECK(backend.short_waits <= 20);
}

TEST_CASE("two replies that are each within their bound are not taken for a race") {
  u64 calls = 0;
  const Mutant racy{.behave = [&](const Model& model, const Request& request) {
    Reply reply = model.answer(request);
    if (request.call.op == Op::bits) reply.data.set(0, ++calls);
    // Short draws of normals are worked out in another way.
    if (request.call.op == Op::normal && reply.data.size() < 8)
      reply = model.answer(request, {.bound_used = 0.5});
    return reply;
  }};
  ModelBackend backend(torch(), &racy);
  const auto causes =
      causes_of(backend, {"known-answers/lengths/bits-u32/5", "sequential/prefix/normal-f32/*"});
  REQUIRE(causes.size() == 2);
  CHECK_THAT(causes[0].text + causes[1].text,
             Contains("a race") && Contains("worked out in two ways"));
}

TEST_CASE("a normal that is worked out in two ways is shrunk, though each is within its bound") {
  const auto other_way_if = [](bool (*is_other)(u64 index, u64 length)) {
    return Mutant{.behave = [=](const Model& model, const Request& request) {
      Reply reply = model.answer(request);
      if (request.call.op != Op::normal || reply.data.size() == 0) return reply;
      const Reply other = model.answer(request, {.bound_used = 0.5});
      const u64 length = stream_length_of(torch(), request.call);
      for (u64 at = 0; at < reply.data.size(); ++at) {
        if (is_other(at % length, length)) reply.data.set(at, other.data[at]);
      }
      return reply;
    }};
  };
  const Mutant tail = other_way_if([](u64 index, u64 length) { return index >= length / 8 * 8; });
  CHECK_THAT(only_cause(tail, "sequential/prefix/normal-f32/*0*").text,
             Contains("two ways") && Contains("not a multiple of 8"));
  const Mutant bulk = other_way_if([](u64, u64 length) { return length >= 512; });
  CHECK_THAT(only_cause(bulk, "sequential/prefix/normal-f32/1031").text,
             Contains("only with 512 elements or more"));
  CHECK_THAT(
      only_cause(*find_mutant("variant-changes-normals"), "variants/agree/normal-f32/*").text,
      Contains("only with the variant wide"));
  CHECK(only_cause(*find_mutant("normal-tail-is-fused"), "sequential/prefix/normal-f32/*").finding);
}

TEST_CASE("with no oracle, the refused call that spoils a later one is found") {
  CHECK_THAT(cause_under_laws(*find_mutant("refusal-spoils-the-state"), {"refusals/survived/*"}),
             Contains("hidden state"));
}

TEST_CASE("a sign-extended fold value is not taken for a lost carry") {
  const Mutant narrow{.misread = [](Call& call) {
    if (call.value >= pow2(31) && call.value < pow2(32)) call.value -= pow2(32);
  }};
  CHECK_THAT(only_cause(narrow, "known-answers/*fold_in*").text,
             Contains("signed 32-bit") && !Contains("carry"));
}

TEST_CASE("a constant that one word of a key lacks is named") {
  const Mutant short_by_5{.damage = [](const Element& e) {
    return e.call.op == Op::split && e.position % 2 == 1 ? e.bits - 5 : e.bits;
  }};
  CHECK_THAT(only_cause(short_by_5, "known-answers/lengths/split/*").text,
             Contains("word 1 of each wrong key is 5 too low"));
}

TEST_CASE("what makes one element and serves two is told so") {
  const Mutant stretched{.behave = [](const Model& model, const Request& request) {
    Reply reply = model.answer(request);
    const Array right = reply.data;
    for (u64 at = 1; at < right.size(); ++at)
      reply.data.set(at, at % 2 == 0 ? right[at / 2] : ~right[at]);
    return reply;
  }};
  CHECK_THAT(only_cause(stretched, "known-answers/lengths/bits-u16/*").text,
             Contains("element 2j has the value of element j"));
}

TEST_CASE("a block that is kept from the row before, whatever its counter, is caught") {
  const Mutant keeping{.behave = [](const Model& model, Request request) {
    const Array given = request.call.key;
    Array& keys = request.call.key;
    for (u64 at = 2; stream_length_of(torch(), request.call) <= 4 && at < keys.size(); at += 2) {
      if (keys[at] == keys[at - 2]) keys.set(at + 1, keys[at - 1]);
    }
    Reply reply = model.answer(request);
    reply.key = given;
    return reply;
  }};
  CHECK(only_cause(keeping, "known-answers/batches/uniform-f32/near-keys*").finding);
}

TEST_CASE("an error that is small but for a few values is one cause, with no limit on the size") {
  const Profile& jax = *find_oracle_profile("jax-threefry2x32");
  const Mutant guarded{.damage = [](const Element& e) {
    if (e.call.feature() != Feature{parse_op("exponential").value(), DType::f32}) return e.bits;
    return float_bits(e.dtype, -std::log(std::exp(-float_value(e.dtype, e.bits)) + 1e-7));
  }};
  CHECK_THAT(only_cause(guarded, "known-answers/lengths/exponential-f32/*", jax).text,
             !Contains("elements or more") && !Contains("a length"));
}

TEST_CASE("constant output names no fault") {
  const Mutant tiny_std{
      .misread = [](Call& call) { call.std = std::abs(call.std) < 0x1p-52 ? 0 : call.std; }};
  const Cause cause = only_cause(tiny_std, "known-answers/parameters/normal-f64/*");
  CHECK_FALSE(cause.reproduced);
  CHECK_THAT(cause.text, Contains("`std` of about 2^-53"));
}

TEST_CASE("two bugs in one operation are two causes") {
  const Mutant last_place{
      .damage = [](const Element& e) { return e.call.low == 0.2 ? e.bits + 2 : e.bits; }};
  const Mutant late_rows{.damage = [](const Element& e) {
    return e.position / e.length >= 40 ? scrambled(e) : e.bits;
  }};
  PairBackend backend(torch(), last_place, late_rows);
  const auto causes = causes_of(
      backend, {"known-answers/parameters/uniform-f32/*", "known-answers/batches/uniform-f32/*"});
  REQUIRE(causes.size() == 2);
  CHECK_THAT(causes[0].text, Contains(" ulp") && Contains("`low` such as 0.2"));
  CHECK_THAT(causes[1].text, Contains("41 keys or more"));
}

TEST_CASE("replies that vary are a race, and no earlier call is blamed") {
  u64 calls = 0;  // It goes on through restarts, as chance would.
  const Cause cause = only_cause({.behave =
                                      [&](const Model& model, const Request& request) {
                                        Reply reply = model.answer(request);
                                        if (reply.data.size() > 100)
                                          reply.data.set(++calls * 37 % 100, 0);
                                        return reply;
                                      }},
                                 "known-answers/lengths/bits-u32/???");
  CHECK(cause.id == kRace);
  CHECK_THAT(cause.text, Contains("101 elements or more"));
}

TEST_CASE("hidden state is bisected to the one earlier call") {
  const Cause cause =
      only_cause({.behave =
                      [spoilt = false](const Model& model, const Request& request) mutable {
                        Reply reply = model.answer(request);
                        spoilt |= request.call.shape == Shape{13};
                        if (spoilt && reply.data.size() == 60) reply.data.set(0, 0);
                        return reply;
                      }},
                 "known-answers/lengths/bits-u32/??");
  REQUIRE(cause.id == kHiddenState);
  CHECK_THAT(cause.finding->earlier, Contains(R"("shape":[13])"));
}

}  // namespace conform
