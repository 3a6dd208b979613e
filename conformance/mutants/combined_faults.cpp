// Faults that need several conditions at once, or a value that hardly ever comes.
#include <numbers>

#include "conformance/mutants/catalogue.hpp"

namespace conform::mutants {
namespace {

constexpr u64 kStagingElements = 16384;

bool is_large(const Request& request) { return element_count(request.call.shape) > 65536; }

// The reply to `changed`, in the place of the reply to `request`.
Reply in_place_of(const Model& model, const Request& request, const Request& changed) {
  Reply reply = model.answer(changed);
  reply.key = request.key_memory();
  return reply;
}

void large_calls(Catalogue& c) {
  c.begin(FaultKind::counter_carry);
  c.add("thread-start-without-carry", "known-answers/combinations")
      .shows_as("counter-without-carry")
      .only(is_torch)
      .when(both(of(Op::uniform), longer_than(65535)))
      .alter(relocate([](const Profile& profile, const Call& call, u64, Stream& stream) {
        const u64 elements = profile.counter->stride(call.feature()).elements;
        const u64 chunk = (stream.length / 3 / elements + 1) * elements;
        const u64 start = stream.first / chunk * chunk;
        stream.key[1] =
            join_words(high_word(stream.key[1]), low_word(stream.key[1] + start / elements));
        stream = {stream.key, std::min(chunk, stream.length - start), stream.first - start};
      }));

  c.begin(FaultKind::strides);
  c.add("staging-buffer-restarts", "views/combinations")
      .shows_as("stream-restarts")
      .needing("strides")
      .when(is_draw)
      .behave([](const Model& model, const Request& request) {
        if (!request.out_view ||
            request.out_view->strides == View::contiguous(request.call.shape).strides)
          return model.answer(request);
        Reply reply = model.answer(Request{request.call});
        for (u64 i = kStagingElements; i < reply.data.size(); ++i)
          reply.data.set(i, reply.data[i % kStagingElements]);
        reply.data.shape = reply.shape;
        reply.data = request.out_view->scatter(reply.data);
        reply.key = request.key_memory();
        return reply;
      });
  c.add("eight-dimensions", "known-answers/combinations")
      .shows_as("other-key")
      .needing("9 dimensions")
      .when([](const Call& call) { return is_draw(call) && call.key.shape.size() > 9; })
      .misread([](Call& call) {
        const u64 inner =
            element_count(Shape(call.key.shape.begin() + 8, call.key.shape.end() - 1));
        for (u64 index = 0; index < key_count(call); ++index)
          set_key_at(call.key, index, key_at(call.key, index / inner * inner));
      });
  c.add("contiguous-by-outer-stride", "views/outputs")
      .shows_as(Symptom::wrote_outside)
      .behave([](const Model& model, Request request) {
        const Shape& shape = request.call.shape;
        if (request.out_view && shape == Shape{1, 2} && request.out_view->strides[0] == 4)
          request.out_view->strides[1] = 1;
        return model.answer(request);
      });
  c.add("key-offset-ignored", "views/keys")
      .shows_as("key-view-misread")
      .needing("offset")
      .behave([](const Model& model, const Request& request) {
        Request changed = request;
        if (request.key_view) {
          changed.key_view->offset = 0;
          changed.call.key = changed.key_view->gather(request.key_memory(), request.call.key.shape);
        }
        return in_place_of(model, request, changed);
      });

  c.begin(FaultKind::launch_shape);
  c.add("bf16-normals-restart", "known-answers/large")
      .shows_as("stream-restarts")
      .needing("270,337")
      .only(has_prefix)
      .when(of(Op::normal, DType::bf16))
      .alter(relocate([](const Profile&, const Call&, u64, Stream& stream) {
        constexpr u64 kPeriod = 270'336;
        const u64 index = stream.first % kPeriod;
        stream = {stream.key, std::min(kPeriod, index + stream.length - stream.first), index,
                  stream.shape};
      }));
  c.add("tile-of-children-repeats", "known-answers/combinations")
      .shows_as("stream-restarts")
      .needing("257 children")
      .only(offers(Op::split))
      .only(has_prefix)
      .when([](const Call& call) { return call.op == Op::split && key_count(call) >= 16; })
      .alter(wrap(&Profile::child,
                  [](const auto& inner, const Profile& self, KeyWords key, u64 index,
                     u64 siblings) { return inner(self, key, index % 256, siblings); }));
  c.add("shards-start-at-zero", "variants/agree")
      .shows_as("stream-restarts")
      .needing("variant")
      .only(has_prefix)
      .when([](const Call& call) {
        return is_draw(call) && !is_batched(call) && !call.shape.empty() && call.shape[0] % 2 == 0;
      })
      .behave([](const Model& model, const Request& request) {
        Reply reply = model.answer(request);
        const u64 half = reply.data.size() / 2;
        for (u64 i = 0; request.variant == "wide" && i < half; ++i)
          reply.data.set(half + i, reply.data[i]);
        return reply;
      });
  c.add("variant-skips-late-rows", "variants/combinations")
      .shows_as("left-zero")
      .needing("variant")
      .when(both(is_draw, is_batched))
      .behave([](const Model& model, const Request& request) {
        Reply reply = model.answer(request);
        if (request.variant == "narrow" && is_large(request))
          reply.data.set(reply.data.size() - 1, 0);
        return reply;
      });
  c.add("variant-has-a-signed-carry", "variants/edges")
      .shows_as("signed-carry")
      .needing("variant")
      .only(is_torch)
      .when(is_draw)
      .behave([](const Model& model, const Request& request) {
        if (request.variant != "wide") return model.answer(request);
        return ModelBackend(model.profile(), find_mutant("signed-carry")).call(request);
      });
  c.add("late-windows-are-off-by-one", "windows/combinations")
      .shows_as("displaced")
      .needing("windows")
      .when(is_draw)
      .behave([](const Model& model, Request request) {
        for (Range& window : request.windows) window.first -= window.first > 60'000 ? 1 : 0;
        return model.answer(request);
      });

  c.begin(FaultKind::baked_graph);
  c.add("large-graph-bakes-key", "replay/combinations")
      .shows_as("captured-input")
      .needing("65,537")
      .behave([](const Model& model, const Request& request) {
        Request changed = request;
        if (request.replay && is_large(request)) changed.replay->key = request.call.key;
        return in_place_of(model, request, changed);
      });

  c.begin(FaultKind::compiler);
  c.add("compiled-large-tail-is-zero", "programs/combinations")
      .shows_as(kLeftZero)
      .needing(" or more")
      .compile([](const Model& model, const ProgramRequest& request) {
        ProgramReply reply = model.answer(request);
        for (Array& output : reply.outputs) {
          if (output.size() > 65536) output.set(output.size() - 1, 0);
        }
        return reply;
      });
  c.add("gradient-and-sample-are-zero", "programs/gradient")
      .shows_as(Symptom::compiled_differs)
      .only(offers(Op::split))
      .compile([](const Model& model, const ProgramRequest& request) {
        ProgramReply reply = model.answer(request);
        if (request.gradient)
          reply.gradient = reply.outputs[0] = Array(reply.gradient.dtype, reply.gradient.shape);
        return reply;
      });
  c.add("graph-merges-on-mean-alone", "programs/not-merged")
      .shows_as("other-step")
      .needing("the `std` of")
      .only(is_torch)
      .compile([](const Model& model, ProgramRequest request) {
        std::map<double, double> std_by_mean;
        for (Program::Step& step : request.program.steps) {
          if (step.call.op == Op::normal && step.call.mean != 0)
            step.call.std = std_by_mean.try_emplace(step.call.mean, step.call.std).first->second;
        }
        return model.answer(request);
      });
}

void rare_values(Catalogue& c) {
  c.begin(FaultKind::normal);
  c.add("cosine-flips-at-half-a-turn", "known-answers/branch-points")
      .shows_as("sign-flipped")
      .only(is_torch)
      .when(of(Op::normal, DType::f32))
      .alter(wrap(&Profile::normal_input, [](const auto& inner, const Profile& self, Stream stream,
                                             DType dtype, std::span<NormalInput> out) {
        inner(self, stream, dtype, out);
        for (NormalInput& input : out) {
          if (!input.sine && input.angle == std::numbers::pi_v<float>) input.angle = 0;
        }
      }));
  c.add("tiny-f64-std-is-zero", "known-answers/parameters")
      .shows_as("left-zero")
      .needing("std")
      .only(is_torch)
      .when(of(Op::normal, DType::f64))
      .misread([](Call& call) { call.std = std::abs(call.std) < 0x1p-52 ? 0 : call.std; });
  c.add("unit-std-loses-its-sign", "known-answers/aimed-parameters")
      .shows_as("sign-flipped")
      .only(is_torch)
      .when(of(Op::normal))
      .misread([](Call& call) { call.std = call.mean == 0 && call.std == -1 ? 1 : call.std; });
  c.add("normal-tail-is-fused", "sequential/prefix")
      .shows_as(Symptom::law_broken)
      .only(is_torch)
      .when(both(of(Op::normal, DType::f32), [](const Call& call) { return !is_batched(call); }))
      .behave([](const Model& model, const Request& request) {
        Reply reply = model.answer(request);
        if (request.out_view) return reply;
        const Array fused =
            model.answer(request, {.fusing = [](const Call&) { return Fusing::fused; }}).data;
        for (u64 i = fused.size() / 8 * 8; i < fused.size(); ++i) reply.data.set(i, fused[i]);
        return reply;
      });

  c.begin(FaultKind::scaling);
  c.add("fused-by-way-of-f64", "known-answers/aimed-parameters")
      .shows_as("mixed-fusing")
      .only(is_torch)
      .when(of(Op::uniform, DType::f32))
      .alter([](Profile& profile) {
        profile.scale = [](const Call& call, Fusing /*fusing*/, std::span<double> values) {
          const auto low = static_cast<float>(call.low);
          const float span = static_cast<float>(call.high) - low;
          for (double& x : values) x = static_cast<float>(x * span + low);
        };
      });

  c.begin(FaultKind::integer_range);
  c.add("remainder-equals-wide-range", "known-answers/aimed-parameters")
      .shows_as("excluded-bound")
      .only(is_torch)
      .when(of(Op::randint, DType::i64))
      .damage([](const Element& e) {
        const bool is_wide = e.call.int_high - e.call.int_low > pow2(40);
        return is_wide && e.bits == static_cast<u64>(e.call.int_low)
                   ? static_cast<u64>(e.call.int_high)
                   : e.bits;
      });
}

void state(Catalogue& c) {
  c.begin(FaultKind::hidden_state);
  c.add("rounded-bounds-are-cached", "known-answers/back-to-back")
      .shows_as(Symptom::hidden_state)
      .only(has_bounds)
      .when(of(Op::uniform))
      .behave([given = Call{}, rounded = Call{}](const Model& model, Request request) mutable {
        Call& call = request.call;
        if (call.low != given.low || call.high != given.high) {
          given = rounded = call;
          rounded.low = round_to(call.dtype, call.low);
          rounded.high = round_to(call.dtype, call.high);
        } else if (call.dtype != given.dtype) {
          call.low = rounded.low;
          call.high = rounded.high;
        }
        return model.answer(request);
      });
  c.add("threads-share-a-tile", "known-answers/large")
      .shows_as("race")
      .when(both(is_draw, longer_than(16384)))
      .behave([](const Model& model, const Request& request) {
        constexpr u64 kTile = 256;
        Reply reply = model.answer(request);
        const u64 tiles = reply.data.size() / kTile;
        const u64 noise = fresh_noise() * 0x9e3779b97f4a7c15 >> 32;
        if (request.out_view || tiles < 2 || noise % 4 == 0) return reply;
        const u64 first = noise / 4 % (tiles - 1) * kTile;
        for (u64 i = first; i < first + kTile; ++i) reply.data.set(i, reply.data[i + kTile]);
        return reply;
      });
}

}  // namespace

void add_combined_faults(Catalogue& catalogue) {
  large_calls(catalogue);
  rare_values(catalogue);
  state(catalogue);
}

}  // namespace conform::mutants
