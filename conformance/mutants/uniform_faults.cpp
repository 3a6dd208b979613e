// Faults in the unit uniform and in its scaling.
#include "conformance/mutants/catalogue.hpp"

namespace conform::mutants {
namespace {

// Makes the unit uniform from a raw value of the type's width, or of 32 bits where that is more.
Alter unit_from_word(double (*make)(u64 value, int bits, DType dtype)) {
  return [make](Profile& profile) {
    profile.unit_uniform = [make](const Profile& self, Stream stream, DType dtype,
                                  std::span<double> out) {
      const int bits = std::max(32, width(dtype));
      std::vector<u64> values(out.size());
      self.raw(self, stream, bits, values);
      for (size_t i = 0; i < out.size(); ++i) out[i] = make(values[i], bits, dtype);
    };
  };
}

Alter each_unit(double (*change)(double unit, DType dtype)) {
  return wrap(&Profile::unit_uniform, [change](const auto& inner, const Profile& self,
                                               Stream stream, DType dtype, std::span<double> out) {
    inner(self, stream, dtype, out);
    for (double& unit : out) unit = change(unit, dtype);
  });
}

// Draws the unit uniform in f32 for the types of this width.
Alter unit_from_f32(int bits) {
  return wrap(&Profile::unit_uniform, [bits](const auto& inner, const Profile& self, Stream stream,
                                             DType dtype, std::span<double> out) {
    inner(self, stream, width(dtype) == bits ? DType::f32 : dtype, out);
  });
}

double fraction(u64 value, int bits) { return static_cast<double>(value) * exp2i(-bits); }

void units(Catalogue& c) {
  c.begin(FaultKind::unit_uniform, offers(Op::uniform, DType::f32));
  const auto add = [&](const char* name, const char* cause, Alter alter) {
    return c.add(name, "known-answers/parameters")
        .named(Layer::transform, cause)
        .alter(std::move(alter));
  };
  add("high-bits", "the high bits were used, not the low (for f32, the high 24)",
      unit_from_word([](u64 value, int bits, DType dtype) {
        return fraction(value >> (bits - precision(dtype)), precision(dtype));
      }))
      .only(is_torch);
  c.narrowed_to("high-bits-in-f64", "known-answers/parameters", of(Op::uniform, DType::f64));
  add("low-bits", "the low bits were used, not the high",
      unit_from_word([](u64 value, int, DType dtype) {
        return fraction(low_bits(value, precision(dtype) - 1), precision(dtype) - 1);
      }))
      .only(is_jax);
  add("one-bit-fewer",
      "one bit too few was used, as when filling a float's fraction (for f32, the low 23)",
      unit_from_word([](u64 value, int, DType dtype) {
        return fraction(low_bits(value, precision(dtype) - 1), precision(dtype) - 1);
      }))
      .only(is_torch);
  add("one-bit-more", "one bit too many was used (for f32, the high 24)",
      unit_from_word([](u64 value, int bits, DType dtype) {
        return fraction(value >> (bits - precision(dtype)), precision(dtype));
      }))
      .only(is_jax);
  add("whole-word-rounded", "the whole word was scaled and rounded, which can reach 1",
      unit_from_word(
          [](u64 value, int bits, DType dtype) { return round_to(dtype, fraction(value, bits)); }))
      .only(has_bounds);
  add("divides-by-maximum", "the bits were divided by their maximum, so 1 can be reached",
      each_unit([](double unit, DType dtype) {
        return round_to(dtype, unit / (1 - exp2i(-precision(dtype))));
      }))
      .only(is_torch);
  add("f64-from-f32", "an f64 uniform is a widened f32 one", unit_from_f32(64))
      .only(offers(Op::uniform, DType::f64));
  c.add("narrow-from-f32", "sequential/non-equivalence")
      .named(Layer::transform, "a 16-bit uniform is the f32 one, rounded")
      .only(offers(Op::uniform, DType::f16))
      .alter(unit_from_f32(16));
  c.add("zero-avoided", "known-answers/rare-words")
      .shows_as("last-places")
      .needing("where 0 is due")
      .when(of(Op::uniform, DType::f32))
      .alter(each_unit([](double unit, DType) { return std::max(unit, 0x1p-24); }));
  c.add("largest-unit-becomes-one", "known-answers/rare-words")
      .shows_as("excluded-bound")
      .when(of(Op::uniform, DType::f32))
      .alter(each_unit([](double unit, DType) { return unit >= 1 - 0x1p-23 ? 1 : unit; }));
  c.add("one-in-a-million", "known-answers/large")
      .shows_as("last-places")
      .when(of(Op::uniform, DType::f32))
      .damage([](const Element& e) {
        return (e.bits * 0x9e3779b97f4a7c15 + e.index * 0xbf58476d1ce4e5b9) >> 44 == 0 ? e.bits ^ 1
                                                                                       : e.bits;
      });
  c.add("reaches-one", "distribution/ranges")
      .shows_as(Symptom::law_broken)
      .when(of(Op::uniform))
      .alter(
          each_unit([](double unit, DType dtype) { return unit + exp2i(1 - precision(dtype)); }));
  c.add("leans-low", "distribution/frequencies")
      .shows_as(Symptom::law_broken)
      .when(of(Op::uniform, DType::f32))
      .alter(each_unit([](double unit, DType) { return std::pow(unit, 1.1); }));
}

// Replaces the scaling of each unit x. Reversed bounds keep the contract's, so that a missing clamp
// is not taken for another formula.
Alter scale_by(double (*formula)(const Call& call, double x)) {
  return wrap(&Profile::scale, [formula](const auto& inner, const Call& call, Fusing fusing,
                                         std::span<double> values) {
    if (call.low > call.high) return inner(call, fusing, values);
    for (double& value : values) value = formula(call, value);
  });
}

Alter after_scaling(double (*change)(const Call& call, double value)) {
  return wrap(&Profile::scale, [change](const auto& inner, const Call& call, Fusing fusing,
                                        std::span<double> values) {
    inner(call, fusing, values);
    for (double& value : values) value = change(call, round_to(call.dtype, value));
  });
}

double in_type(const Call& call, double value) { return round_to(call.dtype, value); }
double in_working(const Call& call, double value) {
  return call.dtype == DType::f64 ? value : static_cast<float>(value);
}
double bound(const Call& call, double value) { return in_type(call, in_working(call, value)); }

void scaling(Catalogue& c) {
  c.begin(FaultKind::scaling, has_bounds);
  const auto add = [&](const char* name, const char* cause) {
    return c.add(name, "known-answers/parameters").named(Layer::transform, cause);
  };
  add("high-is-excluded", "a value that reaches `high` is replaced by the one below it")
      .alter(after_scaling([](const Call& call, double value) {
        const bool reaches = value == bound(call, call.high) && bound(call, call.low) < value;
        return reaches ? float_value(call.dtype,
                                     float_step(call.dtype, float_bits(call.dtype, value), -1))
                       : value;
      }));
  add("high-wraps-to-low", "a value that reaches `high` is replaced by `low`")
      .alter(after_scaling([](const Call& call, double value) {
        return value == bound(call, call.high) ? bound(call, call.low) : value;
      }));
  add("subnormals-flushed", "subnormal results are flushed to zero")
      .only(is_torch)
      .alter(after_scaling([](const Call& call, double value) {
        return std::abs(value) < exp2i(min_exponent(call.dtype)) ? std::copysign(0.0, value)
                                                                 : value;
      }));
  add("bounds-sorted", "reversed bounds are put in order").misread([](Call& call) {
    if (call.low > call.high) std::swap(call.low, call.high);
  });
  add("bounds-rounded-once", "16-bit bounds are rounded directly, not by way of f32")
      .only(is_torch)
      .misread([](Call& call) {
        if (call.op == Op::uniform)
          std::tie(call.low, call.high) =
              std::pair(in_type(call, call.low), in_type(call, call.high));
      });
  add("bounds-through-f32", "the bounds of an f64 uniform went through f32")
      .misread([](Call& call) {
        if (std::abs(call.high) < 1e38)
          std::tie(call.low, call.high) =
              std::pair(round_to(DType::f32, call.low), round_to(DType::f32, call.high));
      });
  add("span-not-rounded", "the span is not rounded to the output's type")
      .only(is_torch)
      .alter(scale_by([](const Call& call, double x) {
        const double a = bound(call, call.low);
        return in_working(call,
                          in_working(call, x * in_working(call, bound(call, call.high) - a)) + a);
      }));
  add("product-rounded-to-16-bits", "the product is rounded to the 16-bit type before the sum")
      .only(is_torch)
      .alter(scale_by([](const Call& call, double x) {
        const double a = bound(call, call.low);
        return in_working(call, in_type(call, x * bound(call, bound(call, call.high) - a)) + a);
      }));
  add("scaled-in-f64", "the scaling is done in f64 on unrounded bounds, and rounded once")
      .alter(scale_by(
          [](const Call& call, double x) { return x * (call.high - call.low) + call.low; }));
  add("lerp", "the scaling is (1 - x) * low + x * high")
      .alter(scale_by([](const Call& call, double x) {
        return in_working(call, in_working(call, (1 - x) * bound(call, call.low)) +
                                    in_working(call, x * bound(call, call.high)));
      }));
  add("high-taken-for-span", "`high` is used as the span").alter([](Profile& profile) {
    profile.scale = [](const Call& call, Fusing fusing, std::span<double> values) {
      const double a = bound(call, call.low);
      const double b = bound(call, call.high);
      for (double& x : values) {
        const double fused =
            call.dtype == DType::f64
                ? std::fma(x, b, a)
                : std::fmaf(static_cast<float>(x), static_cast<float>(b), static_cast<float>(a));
        x = fusing == Fusing::fused ? fused : in_working(call, in_working(call, x * b) + a);
      }
    };
  });
  add("bounds-ignored", "`low` and `high` are ignored").misread([](Call& call) {
    std::tie(call.low, call.high) = std::pair(0, 1);
  });
  c.narrowed_to("bounds-ignored-in-short-f16", "known-answers/lengths", [](const Call& call) {
    return call.dtype == DType::f16 && element_count(call.shape) == 3;
  });
  c.add("fused-in-bulk-only", "known-answers/parameters")
      .shows_as("mixed-fusing")
      .when(of(Op::uniform))
      .behave([](const Model& model, const Request& request) {
        Reply reply = model.answer(request);
        const Array fused = model.answer(request, lawful_dialects().front()).data;
        for (u64 i = 0; i < fused.size() / 64 * 64; ++i) reply.data.set(i, fused[i]);
        return reply;
      });
}

}  // namespace

void add_uniform_faults(Catalogue& catalogue) {
  units(catalogue);
  scaling(catalogue);
}

}  // namespace conform::mutants
