// Samplers that are wrong in ways that need no oracle to see.
#include "conformance/mutants/catalogue.hpp"
#include "vectors/inputs/dice.hpp"

namespace conform::mutants {
namespace {

using Damage = decltype(Mutant::damage);

Damage each_value(double (*change)(double value, const Call& call)) {
  return [change](const Element& e) {
    return float_bits(e.dtype, change(float_value(e.dtype, e.bits), e.call));
  };
}

// About one element in 2^exponent becomes `bits`.
Damage seldom(int exponent, u64 bits) {
  return [=](const Element& e) {
    return low_bits(Dice("", e.call.key[1] << 32 ^ e.index).next(), exponent) == 0 ? bits : e.bits;
  };
}

Alter randint_of_word(Int (*make)(u32 word, Int low, Int count)) {
  return [make](Profile& profile) {
    profile.randint = [make](const Profile& self, Stream stream, const Call& call,
                             std::span<u64> out) {
      self.raw(self, stream, 32, out);
      for (u64& value : out)
        value = static_cast<u64>(make(low_word(value), call.int_low, call.int_high - call.int_low));
    };
  };
}

auto shuffled_by(u64 (*partner)(Dice& dice, u64 index, u64 length)) {
  return [partner](const Model& model, const Request& request) {
    Reply reply = model.answer(request);
    if (request.call.shape.size() != 1 || request.out_view || !request.windows.empty())
      return reply;
    Dice dice("", request.effective_call().key[1]);
    std::vector<u64> order = reply.data.elements();
    std::sort(order.begin(), order.end());
    for (u64 i = 0; i + 1 < order.size(); ++i)
      std::swap(order[i], order[partner(dice, i, order.size())]);
    reply.data = {reply.data.dtype, {order.size()}, order};
    return reply;
  };
}

}  // namespace

void add_distribution_faults(Catalogue& catalogue) {
  catalogue.begin(FaultKind::distribution);
  const auto add = [&](const std::string& name, const char* rule, Scope scope) {
    return catalogue.add(name, rule).shows_as(Symptom::law_broken).when(std::move(scope));
  };
  const auto op = [](const char* name) { return parse_op(name).value(); };
  constexpr const char* kRanges = "distribution/ranges";
  constexpr const char* kFrequencies = "distribution/frequencies";
  constexpr const char* kExtremes = "distribution/extremes";
  constexpr const char* kPositions = "distribution/positions";
  constexpr const char* kResolution = "distribution/resolution";

  add("randint-scaled-in-f32", kRanges, of(Op::randint, DType::i32))
      .alter(randint_of_word([](u32 word, Int low, Int count) {
        const float unit = static_cast<float>(word >> 8) * 0x1p-24F;
        return static_cast<Int>(
            std::floor(static_cast<float>(low) + unit * static_cast<float>(count)));
      }));
  add("randint-rounds-to-zero", kFrequencies, of(Op::randint, DType::i16))
      .alter(randint_of_word([](u32 word, Int low, Int count) {
        return static_cast<Int>(static_cast<double>(low) +
                                word * 0x1p-32 * static_cast<double>(count));
      }));
  add("modulo-of-a-wide-range", "distribution/wide-ranges", of(Op::randint, DType::u32))
      .alter(randint_of_word([](u32 word, Int low, Int count) { return low + word % count; }));
  add("uniform-seldom-one", kExtremes, of(Op::uniform, DType::f32))
      .damage(seldom(25, float_bits(DType::f32, 1)));
  add("normal-seldom-infinite", kExtremes, of(Op::normal, DType::f32))
      .damage(seldom(24, float_bits(DType::f32, HUGE_VAL)));
  add("normal-tails-cut", kExtremes, of(Op::normal, DType::f32))
      .damage(each_value([](double z, const Call& call) {
        return std::clamp(z, call.mean - 4 * call.std, call.mean + 4 * call.std);
      }));
  add("never-is-seldom", kExtremes, of(Op::bernoulli, DType::f32)).damage(seldom(23, 1));
  add("uniform-widened", kResolution, of(Op::uniform, DType::f64))
      .damage(each_value([](double u, const Call& call) {
        return has_default_parameters(call) ? std::floor(u * 0x1p24) * 0x1p-24 : u;
      }));
  add("normal-of-32-bits", kResolution, of(Op::normal, DType::f64))
      .alter(each_raw([](u64 value, int) { return value >> 32 << 32 | u64{1} << 31; }));
  add("unit-uniform-skewed", kFrequencies, of(Op::uniform, DType::f64))
      .damage(each_value([](double u, const Call& call) {
        return has_default_parameters(call) ? std::pow(u, 1.05) : u;
      }));
  add("variance-in-place-of-std", kFrequencies, of(Op::normal, DType::f32)).misread([](Call& call) {
    call.std = std::sqrt(call.std);
  });
  add("far-tail-is-constant", kFrequencies, of(op("truncated_normal"), DType::f32))
      .damage(each_value(
          [](double z, const Call& call) { return z > 5.5 ? call.more.at("upper")[0] : z; }));
  add("ties-go-to-the-first-class", kFrequencies, of(op("categorical"), DType::bf16))
      .damage(
          [](const Element& e) { return e.bits > 100 && e.index % 4 == 0 ? e.bits / 10 : e.bits; });
  add("masked-class-seldom-comes", kExtremes, of(op("categorical"), DType::f32))
      .damage(seldom(20, 2));
  add("dropout-not-scaled", kRanges, of(op("dropout"), DType::f32))
      .damage(each_value([](double value, const Call&) { return std::fmin(value, 1); }));
  add("swap-with-any-element", kFrequencies, of(op("permutation"), DType::i32))
      .behave(shuffled_by([](Dice& dice, u64, u64 length) { return dice.below(length); }));
  add("never-swaps-with-itself", kFrequencies, of(op("permutation"), DType::i32))
      .behave(shuffled_by([](Dice& dice, u64 index, u64 length) {
        return index + 1 + dice.below(length - index - 1);
      }));

  add("hundreds-lose-their-last", kFrequencies, of(Op::randint, DType::i32))
      .misread([](Call& call) {
        const Int range = call.int_high - call.int_low;
        if (256 < range && range < 4096) --call.int_high;
      });
  add("randint-of-15-bits", kResolution, of(Op::randint, DType::i32))
      .alter(randint_of_word(
          [](u32 word, Int low, Int count) { return low + (word >> 17) * count / 32768; }));
  add("randint-lacks-bit-31", "distribution/wide-ranges", of(Op::randint, DType::i64))
      .damage([](const Element& e) {
        const auto low = static_cast<u64>(e.call.int_low);
        return e.call.int_high - e.call.int_low > pow2(48)
                   ? low + ((e.bits - low) & ~(u64{1} << 31))
                   : e.bits;
      });
  add("scaled-through-f32", kResolution, of(Op::uniform, DType::f64))
      .damage(each_value([](double u, const Call& call) {
        return has_default_parameters(call) ? u : round_to(DType::f32, u);
      }));
  add("std-slightly-large", kExtremes, of(Op::normal, DType::f64)).misread([](Call& call) {
    if (call.std != 1) call.std *= 1.02;
  });
  add("large-lam-seldom-negative", kExtremes, of(op("poisson"), DType::i32))
      .damage([spoil = seldom(20, UINT64_MAX)](const Element& e) {
        return e.call.more.at("lam")[0] >= 10 ? spoil(e) : e.bits;
      });
  add("long-draws-swap-classes", kExtremes, of(op("categorical"), DType::f32))
      .damage([](const Element& e) {
        return e.length > 1 << 20 && has_default_parameters(e.call) ? e.bits ^ 1 : e.bits;
      });
  add("odd-tail-is-unwritten", kPositions, of(Op::normal, DType::f32)).damage([](const Element& e) {
    return e.length % 2 == 1 && e.index + 1 == e.length ? 0xa5a5a5a5 : e.bits;
  });
  add("short-draws-are-halved", kPositions, of(op("gamma"), DType::f32))
      .damage(each_value(
          [](double x, const Call& call) { return element_count(call.shape) < 16 ? x / 2 : x; }));
  add("variant-ignores-std", "variants/distribution", of(Op::normal, DType::f32))
      .behave([](const Model& model, Request request) {
        if (request.variant) request.call.std = 1;
        return model.answer(request);
      });

  for (const Operation& sampler : operations()) {
    if (sampler.op <= kOps.back()) continue;
    const Scope usual = of(sampler.op, sampler.usual_dtype);
    // All bits set are a NaN, or -1.
    add(sampler.name + "-seldom-bad", kExtremes, usual).damage(seldom(20, UINT64_MAX));
    for (const Parameter& parameter : sampler.parameters) {
      if (sampler.values) continue;
      add(sampler.name + "-ignores-" + parameter.name, kFrequencies, usual)
          .misread([parameter](Call& call) { parameter.set(call, parameter.fallback); });
    }
  }
}

}  // namespace conform::mutants
