// Streams that repeat or overlap, and refusals that go wrong, in ways that need no oracle to see.
#include "conformance/mutants/catalogue.hpp"
#include "vectors/inputs/dice.hpp"
#include "vectors/inputs/parameters.hpp"

namespace conform::mutants {
namespace {

Alter seed_becomes(Int (*change)(Int seed)) {
  return wrap(&Profile::make_key, [change](const auto& inner, const Profile& self, Int seed) {
    return inner(self, change(seed));
  });
}

Alter next_key_is(KeyWords (*next)(KeyWords key)) {
  return [next](Profile& profile) {
    profile.next_key = [next](const Profile&, const KeyWords& key, const Call&) {
      return next(key);
    };
  };
}

void core_adds_to_seed(KeyWords& key, u64& index) {
  if (index >> 32 != 0) return;
  key[1] = low_word(key[1] + index / 2048);
  index %= 2048;
}

// The key is handed back as it came, for the draws that `stays` names.
Alter state_stays_if(bool (*stays)(const Shape& shape)) {
  return wrap(&Profile::next_key, [stays](const auto& inner, const Profile& self,
                                          const KeyWords& key, const Call& call) {
    return stays(call.shape) ? key : inner(self, key, call);
  });
}

// Makes each element of a single key's plain draw anew, from all of them.
auto remade_by(u64 (*make)(const Array& draw, u64 index)) {
  return [make](const Model& model, const Request& request) {
    Reply reply = model.answer(request);
    if (request.call.key.shape.size() > 1 || request.out_view || !request.windows.empty())
      return reply;
    const Array draw = reply.data;
    for (u64 index = 0; index < draw.size(); ++index) reply.data.set(index, make(draw, index));
    return reply;
  };
}

}  // namespace

void add_stream_faults(Catalogue& catalogue) {
  catalogue.begin(FaultKind::related_keys);
  const auto add = [&](const char* name, const char* rule) {
    return catalogue.add(name, rule).shows_as(Symptom::law_broken).only(is_stand_in);
  };
  add("seed-keeps-four-bits", "seeds/distinct").alter(seed_becomes([](Int seed) {
    return seed & 15;
  }));
  add("seed-words-are-added", "seeds/wide").alter(at_block([](KeyWords& key, u64&) {
    if (key[0] < 8) key = {0, low_word(key[0] + key[1])};
  }));
  add("seed-loses-its-sign", "seeds/wide").alter(seed_becomes([](Int seed) {
    return seed < 0 ? -seed : seed;
  }));
  add("core-adds-to-seed", "seeds/no-overlap").alter(at_block(core_adds_to_seed));
  add("seed-is-hashed-to-16-bits", "seeds/distinct").alter(seed_becomes([](Int seed) -> Int {
    return low_bits(Dice("", static_cast<u64>(seed)).next(), 16);
  }));
  add("dropout-ignores-its-key", "seeds/distinct")
      .when(of(parse_op("dropout").value()))
      .alter(at_block([](KeyWords& key, u64&) {
        key = {1, 2};
      }));
  add("normal-reads-half-the-key", "seeds/wide")
      .when(of(Op::normal))
      .alter(at_block([](KeyWords& key, u64&) { key[0] = 0; }));
  add("normal-core-adds-to-seed", "seeds/no-overlap")
      .when(of(Op::normal))
      .alter(at_block(core_adds_to_seed));
  add("first-value-follows-seed", "seeds/statistics").damage([](const Element& e) {
    const bool is_seeded = e.call.feature() == Feature{Op::uniform, DType::f32} && e.index == 0 &&
                           e.call.key[0] == 0 && has_default_parameters(e.call);
    return is_seeded ? float_bits(DType::f32,
                                  static_cast<double>(e.call.key[1] * 16807 % (1U << 24)) * 0x1p-24)
                     : e.bits;
  });
  add("fold-value-keeps-31-bits", "fold-in/distinct-streams")
      .when(of(Op::fold_in))
      .misread([](Call& call) { call.value &= pow2(31) - 1; });
  add("state-stands-still", "next-key/successive-draws")
      .when(of(Op::normal))
      .alter(next_key_is([](KeyWords key) { return key; }));
  add("bernoulli-leaves-the-state", "next-key/other-samplers")
      .when(of(Op::bernoulli))
      .alter(next_key_is([](KeyWords key) { return key; }));
  add("one-value-leaves-the-state", "next-key/successive-draws")
      .when(of(Op::bernoulli))
      .alter(state_stays_if([](const Shape& shape) { return element_count(shape) == 1; }));
  add("matrices-leave-the-state", "next-key/successive-draws")
      .when(of(Op::bernoulli))
      .alter(state_stays_if([](const Shape& shape) { return shape.size() > 1; }));
  add("next-state-is-next-seed", "next-key/neighbouring-seeds").alter(next_key_is([](KeyWords key) {
    return KeyWords{key[0], low_word(key[1] + 1)};
  }));
  add("next-key-counts-calls", "next-key/repeatable")
      .behave([calls = u64{0}](const Model& model, const Request& request) mutable {
        Reply reply = model.answer(request);
        if (reply.next_key && reply.next_key->size() > 0)
          reply.next_key->set(0, (*reply.next_key)[0] + ++calls);
        return reply;
      });

  catalogue.begin(FaultKind::distribution);
  add("echo-after-seven", "distribution/neighbours")
      .when(of(Op::normal, DType::f64))
      .alter(at_block([](KeyWords&, u64& index) {
        if (index % 16 == 11) index -= 7;
      }));
  add("second-half-is-negated", "distribution/neighbours")
      .when(of(Op::normal, DType::f32))
      .behave(remade_by([](const Array& draw, u64 index) {
        const u64 half = (draw.size() + 1) / 2;
        return index < half ? draw[index] : draw[index - half] ^ u64 { 1 } << 31;
      }));
  add("word-serves-twice", "distribution/neighbours")
      .when(of(Op::bits, DType::u64))
      .damage([](const Element& e) { return u64{low_word(e.bits)} << 32 | low_word(e.bits); });
  add("neighbours-share-a-word", "distribution/neighbours")
      .when(of(Op::uniform, DType::f64))
      .alter(wrap(&Profile::raw, [](const auto& inner, const Profile& self, Stream stream, int bits,
                                    std::span<u64> out) {
        inner(self, stream, bits, out);
        for (size_t i = 0; i + 1 < out.size(); ++i) out[i] = out[i] >> 32 << 32 | out[i + 1] >> 32;
      }));
  add("rows-share-a-mask", "distribution/repeats")
      .when(of(parse_op("dropout").value()))
      .alter(relocate([](const Profile&, const Call& call, u64, Stream& stream) {
        if (call.shape.empty()) return;
        stream.length = call.shape.back();
        stream.first %= stream.length;
      }));
  add("period-of-a-million", "distribution/repeats")
      .when(of(Op::uniform, DType::f32))
      .alter(at_block([](KeyWords&, u64& index) { index %= 1'000'003; }));
  add("f64-normals-repeat-a-tile", "distribution/extremes")
      .when(of(Op::normal, DType::f64))
      .alter(at_block([](KeyWords&, u64& index) { index = low_bits(index, 19); }));
  add("repeats-from-2^31", "distribution/huge")
      .when(of(Op::uniform, DType::f32))
      .alter(at_block([](KeyWords&, u64& index) { index = low_bits(index, 31); }));

  catalogue.begin(FaultKind::hidden_state);
  add("small-shapes-use-a-global-state", "repeatability/reordered")
      .when(of(parse_op("gamma").value()))
      .damage([](const Element& e) {
        return e.call.more.at("a")[0] < 1 ? e.bits ^ low_bits(Dice("", fresh_noise()).next(), 2)
                                          : e.bits;
      });

  catalogue.begin(FaultKind::validation);
  add("no-sampler", "protocol/required-operations")
      .shows_as(Symptom::missing_operation)
      .advertise([](Description& description) {
        std::erase_if(description.features, [](Feature feature) { return draws(feature.op); });
      });
  add("variant-takes-an-empty-range", "refusals/variants-agree")
      .when(of(Op::randint))
      .behave([](const Model& model, Request request) {
        if (request.variant)
          request.call.int_high = std::max(request.call.int_high, request.call.int_low + 1);
        return model.answer(request);
      });
  add("variant-refuses-a-wide-range", "refusals/variants-agree")
      .when(of(Op::randint))
      .behave([](const Model& model, const Request& request) {
        const bool is_wide = request.call.int_high - request.call.int_low > pow2(31);
        return request.variant && is_wide && has_meaning(request.call)
                   ? Reply{Status::invalid, "the range is too wide"}
                   : model.answer(request);
      });
  add("refusal-spoils-the-state", "refusals/survived")
      .behave([spoilt = false](const Model& model, const Request& request) mutable {
        Reply reply = model.answer(request);
        if (std::exchange(spoilt, reply.status != Status::ok) && reply.data.size() > 0)
          reply.data.set(0, reply.data[0] ^ 1);
        return reply;
      });
}

}  // namespace conform::mutants
