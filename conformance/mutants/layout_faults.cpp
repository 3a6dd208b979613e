// Faults in which element goes where.
#include "conformance/mutants/catalogue.hpp"

namespace conform::mutants {
namespace {

// The stream starts again after every 2^kBits elements.
template <int kBits>
void wrap_index(const Profile& /*profile*/, const Call& /*call*/, u64 /*position*/,
                Stream& stream) {
  const u64 index = low_bits(stream.first, kBits);
  stream = {stream.key, std::min(u64{1} << kBits, index + stream.length - stream.first), index,
            stream.shape};
}

void read_one(Stream& stream, KeyWords key, u64 index) { stream = {key, index + 1, index}; }

bool in_tail(const Element& e, u64 vector) { return e.index >= e.length / vector * vector; }

void indices(Catalogue& c) {
  c.begin(FaultKind::narrow_index);
  c.add("index-wraps-at-2^32", "windows/huge")
      .named(Layer::layout, "the element index was cut to 32 bits")
      .only(has_prefix)
      .alter(relocate(wrap_index<32>));
  c.add("index-wraps-at-2^31", "windows/huge")
      .named(Layer::layout, "the element index was cut to 31 bits")
      .only(has_prefix)
      .alter(relocate(wrap_index<31>));
  c.add("byte-count-wraps", "windows/huge")
      .shows_as("never-written")
      .when(is_draw)
      .damage([](const Element& e) {
        return e.position * byte_size(e.dtype) <
                       low_word(element_count(e.call.shape) * byte_size(e.dtype))
                   ? e.bits
                   : kFillWord;
      });
  c.add("row-start-overflows", "windows/huge")
      .shows_as("never-written")
      .when(is_draw)
      .damage(
          [](const Element& e) { return e.position - e.index > UINT32_MAX ? kFillWord : e.bits; });
  c.add("windows-from-the-start", "windows/ranges")
      .shows_as("stream-restarts")
      .needing("windows")
      .behave([](const Model& model, Request request) {
        for (Range& window : request.windows) window.first = 0;
        return model.answer(request);
      });
}

void tails(Catalogue& c) {
  c.begin(FaultKind::tail);
  c.add("tail-unwritten", "known-answers/lengths")
      .shows_as("never-written")
      .needing("not a multiple of 4")
      .when(is_draw)
      .damage([](const Element& e) { return in_tail(e, 4) ? kFillWord : e.bits; });
  c.narrowed_to("tail-unwritten-in-i16", "known-answers/lengths", of(Op::bits, DType::i16));
  c.add("last-whole-tile-unwritten", "known-answers/large")
      .shows_as("never-written")
      .needing("a multiple of 640")
      .when(of(Op::uniform))
      .damage([](const Element& e) {
        return e.length % 640 == 0 && e.index + 640 >= e.length ? kFillWord : e.bits;
      });
  c.add("last-row-element-left-zero", "known-answers/lengths")
      .shows_as("left-zero")
      .needing("1 modulo 16")
      .when(both(is_draw, is_batched))
      .damage([](const Element& e) {
        return e.length % 16 == 1 && e.index + 1 == e.length ? 0 : e.bits;
      });
  c.add("vector-tail-garbled", "known-answers/lengths")
      .shows_as(Symptom::wrong_values)
      .needing("not a multiple of 16")
      .when(of(Op::uniform))
      .damage([](const Element& e) { return in_tail(e, 16) ? e.bits ^ 0x155 : e.bits; });
  c.add("last-child-unwritten", "known-answers/lengths")
      .shows_as("never-written")
      .needing("1 modulo 32")
      .when(of(Op::split))
      .damage([](const Element& e) {
        return e.call.num % 32 == 1 && e.call.num > 1 && e.index + 2 >= e.length ? kFillWord
                                                                                 : e.bits;
      });
  c.add("empty-launch-fails", "known-answers/lengths")
      .shows_as("error-reply")
      .needing("empty")
      .when(is_draw)
      .behave([](const Model& model, const Request& request) {
        const Reply reply = model.answer(request);
        return reply.status == Status::ok && element_count(reply.shape) == 0
                   ? Reply{Status::error, "invalid launch configuration"}
                   : reply;
      });
  c.add("overrun", "views/outputs")
      .shows_as(Symptom::wrote_outside)
      .behave([](const Model& model, const Request& request) {
        Reply reply = model.answer(request);
        if (request.out_view && reply.shape.size() == 1 && reply.shape[0] % 4 != 0) {
          reply.data.set(request.out_view->offset + reply.shape[0] * request.out_view->strides[0],
                         0);
        }
        return reply;
      });
}

void launches(Catalogue& c) {
  c.begin(FaultKind::launch_shape);
  c.add("grid-stride-restarts", "known-answers/large")
      .shows_as("stream-restarts")
      .needing("element 2,097,152")
      .only(has_prefix)
      .when(of(Op::normal, DType::bf16))
      .alter(relocate(wrap_index<21>));
  c.add("second-thread-restarts", "known-answers/large")
      .shows_as("stream-restarts")
      .needing("2^20 + 1")
      .only(has_prefix)
      .when(both(of(Op::bits, DType::u8), longer_than(1 << 20)))
      .alter(relocate([](const Profile&, const Call&, u64, Stream& stream) {
        const u64 half = (stream.length + 1) / 2;
        stream = {stream.key, half, stream.first % half};
      }));
  c.add("keys-past-grid-unwritten", "known-answers/large")
      .shows_as("never-written")
      .needing("65,536 keys")
      .when(of(Op::fold_in))
      .damage([](const Element& e) {
        return e.position / e.call.key.shape.back() >= 65535 ? kFillWord : e.bits;
      });
  c.add("rows-past-grid-unwritten", "known-answers/large")
      .shows_as("never-written")
      .needing("65,536 keys")
      .when(of(Op::uniform))
      .damage([](const Element& e) { return e.position / e.length >= 65535 ? kFillWord : e.bits; });
  c.add("children-past-grid-repeat", "known-answers/large")
      .only(offers(Op::split))
      .shows_as("stream-restarts")
      .needing("2^20 + 1")
      .only(has_prefix)
      .alter(wrap(&Profile::child,
                  [](const auto& inner, const Profile& self, KeyWords key, u64 index,
                     u64 siblings) { return inner(self, key, low_bits(index, 20), siblings); }));
  c.add("variant-changes-normals", "variants/agree")
      .shows_as(Symptom::law_broken)
      .when(of(Op::normal))
      .behave([](const Model& model, const Request& request) {
        return model.answer(request, {.bound_used = request.variant == "wide" ? 0.5 : 0});
      });
  c.add("variant-ignores-low", "variants/known-answers")
      .only(has_bounds)
      .shows_as("misread-parameter")
      .needing("variant wide")
      .when(of(Op::uniform))
      .behave([](const Model& model, Request request) {
        if (request.variant == "wide") request.call.low = 0;
        return model.answer(request);
      });
}

void strides(Catalogue& c) {
  c.begin(FaultKind::strides);
  c.add("output-strides-ignored", "views/outputs")
      .shows_as(Symptom::wrote_outside)
      .behave([](const Model& model, Request request) {
        if (request.out_view)
          request.out_view->strides = View::contiguous(request.call.shape).strides;
        return model.answer(request);
      });
  c.add("output-rounded-down-to-alignment", "views/outputs")
      .shows_as(Symptom::wrote_outside)
      .behave([](const Model& model, Request request) {
        if (request.out_view) request.out_view->offset &= ~u64{1};
        return model.answer(request);
      });
  c.add("output-offset-in-32-bits", "views/far")
      .shows_as(kNeverWritten)
      .needing("stride of")
      .advertise([](Description& description) { description.traits.insert(Trait::far_views); })
      .behave([](const Model& model, const Request& request) {
        Reply reply = model.answer(request);
        for (u64 at = 0; request.out_view && request.out_view->is_far && at < reply.data.size();
             ++at) {
          if (request.out_view->place_of(at, reply.shape) >> 32 != 0) reply.data.set(at, kFillWord);
        }
        return reply;
      });
  c.add("key-offset-in-32-bits", "views/far")
      .shows_as("misread-key")
      .needing("a key stride of")
      .advertise([](Description& description) { description.traits.insert(Trait::far_views); })
      .behave([](const Model& model, const Request& request) {
        Request misread = request;
        Array& key = misread.call.key;
        for (u64 at = 0; request.key_view && request.key_view->is_far && at < key.size(); ++at) {
          if (request.key_view->place_of(at, key.shape) >> 32 != 0) key.set(at, 0);
        }
        Reply reply = model.answer(misread);
        reply.key = request.key_memory();
        return reply;
      });
  c.add("key-strides-ignored", "views/keys")
      .shows_as("key-view-misread")
      .needing("strides")
      .behave([](const Model& model, Request request) {
        const Array memory = request.key_memory();
        if (request.key_view) {
          request.call.key.bytes =
              memory.slice({request.key_view->offset, request.call.key.size()}).bytes;
        }
        Reply reply = model.answer(request);
        reply.key = memory;
        return reply;
      });
  c.add("column-major", "sequential/reshape")
      .named(Layer::layout, "a matrix is filled in column-major order")
      .only(has_prefix)
      .alter(relocate([](const Profile&, const Call& call, u64 position, Stream& stream) {
        if (call.shape.size() != 2 || is_batched(call)) return;
        read_one(stream, stream.key,
                 position % call.shape[1] * call.shape[0] + position / call.shape[1]);
      }));
  c.add("rank-five-unwritten", "known-answers/shapes")
      .shows_as("never-written")
      .needing("5 dimensions")
      .when([](const Call& call) { return is_draw(call) && call.shape.size() > 4; })
      .damage([](const Element& e) {
        return e.position < element_count(e.call.shape) / e.call.shape[0] ? e.bits : kFillWord;
      });
}

bool equal_rank(const Profile& profile) { return profile.batching == Batching::equal_rank; }

void batches(Catalogue& c) {
  c.begin(FaultKind::batch);
  c.add("first-key-only", "batching/isolation")
      .named(Layer::layout, "every row used the first key")
      .misread([](Call& call) {
        for (u64 index = 1; index < key_count(call); ++index)
          set_key_at(call.key, index, key_at(call.key, 0));
      });
  c.narrowed_to("first-key-only-in-fold-in", "batching/derivation", of(Op::fold_in));
  c.narrowed_to("first-key-only-past-1024-keys", "known-answers/batches",
                [](const Call& call) { return key_count(call) > 1024; });
  c.add("rows-run-on", "batching/trailing-ones")
      .named(Layer::layout,
             "each row's index runs on from the row before, instead of starting at 0")
      .only(has_prefix)
      .alter(relocate([](const Profile&, const Call&, u64 position, Stream& stream) {
        stream = {stream.key, position - stream.first + stream.length, position, stream.shape};
      }));
  c.narrowed_to("odd-rows-run-on", "batching/vmap", [](const Call& call) {
    return is_draw(call) && !call.shape.empty() && call.shape.back() % 2 == 1;
  });
  c.add("batch-is-one-stream", "known-answers/batches")
      .named(Layer::layout, "the whole batch is one long draw from the first key")
      .misread([](Call& call) {
        if (is_draw(call) && key_count(call) > 0)
          call.key = call.key.slice({0, call.key.shape.back()});
      });
  c.add("earlier-ones-run-on", "batching/earlier-ones")
      .named(Layer::layout,
             "a key that is broadcast over an earlier axis continues its stream instead of "
             "repeating it")
      .only(equal_rank)
      .alter(relocate([](const Profile&, const Call& call, u64 position, Stream& stream) {
        if (!is_batched(call) || call.key.shape[0] != 1) return;
        const u64 skipped = position / (element_count(call.shape) / call.shape[0]) * stream.length;
        stream = {stream.key, stream.length + skipped, stream.first + skipped};
      }));
  c.add("children-in-other-order", "batching/derivation")
      .named(Layer::layout, "a batched split has its children and its keys in each other's order")
      .only(equal_rank)
      .alter([](Profile& profile) { profile.batching = Batching::vmap; })
      .when(of(Op::split));
}

void sequential(Catalogue& c) {
  c.begin(FaultKind::sequential);
  c.add("draw-is-split", "sequential/non-equivalence")
      .named(Layer::layout, "element i is a scalar draw from child i")
      .only(offers(Op::split))
      .only(has_prefix)
      .alter(relocate([](const Profile& self, const Call& call, u64, Stream& stream) {
        if (!call.shape.empty()) read_one(stream, self.fold_in(self, stream.key, stream.first), 0);
      }));
  c.add("rows-have-a-fixed-pitch", "sequential/non-equivalence")
      .only([](const Profile& profile) { return profile.promises(Law::reshape); })
      .shows_as("wrong-values")
      .needing("2 dimensions")
      .only(has_prefix)
      .alter(relocate([](const Profile&, const Call& call, u64 position, Stream& stream) {
        if (call.shape.size() == 2 && !is_batched(call))
          read_one(stream, stream.key, position / call.shape[1] * 8192 + position % call.shape[1]);
      }));
  c.add("length-changes-values", "sequential/prefix")
      .shows_as("misread-key")
      .needing("257 elements")
      .only(has_prefix)
      .alter(relocate([](const Profile&, const Call&, u64, Stream& stream) {
        stream.key[0] ^= stream.length > 256 ? 1 : 0;
      }));
  c.add("legacy-has-prefix", "sequential/non-equivalence")
      .shows_as(Symptom::wrong_values)
      .only(lacks_prefix)
      .alter(wrap(&Profile::raw, [](const auto& inner, const Profile& self, Stream stream, int bits,
                                    std::span<u64> out) {
        inner(self, Stream{stream.key, std::max<u64>(stream.length, 4096), stream.first}, bits,
              out);
      }));
}

}  // namespace

void add_layout_faults(Catalogue& catalogue) {
  indices(catalogue);
  tails(catalogue);
  launches(catalogue);
  strides(catalogue);
  batches(catalogue);
  sequential(catalogue);
}

}  // namespace conform::mutants
