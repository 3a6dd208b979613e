// Faults in the block function and its counter.
#include "conformance/mutants/catalogue.hpp"

namespace conform::mutants {
namespace {

enum class Flaw {
  swapped_multipliers,
  swapped_increments,
  key_bumped_first,
  key_never_bumped,
  signed_high,
  no_cross_terms,
  swapped_halves,
  no_permutation,
  transposed_rotations,
  rotate_right,
  no_injection_count,
  wide_parity,
};

u64 flawed_product(Flaw flaw, u32 a, u32 b) {
  const u64 right = u64{a} * b;
  if (flaw == Flaw::signed_high)
    return static_cast<u64>(std::int64_t{static_cast<std::int32_t>(a)} *
                            static_cast<std::int32_t>(b));
  if (flaw == Flaw::no_cross_terms) return join_words((a >> 16) * (b >> 16), low_word(right));
  return flaw == Flaw::swapped_halves ? std::rotl(right, 32) : right;
}

template <Flaw kFlaw>
Words flawed_philox(BlockKey key, Words x, int rounds) {
  std::array<u32, 2> multipliers{0xD2511F53, 0xCD9E8D57};
  std::array<u32, 2> increments{0x9E3779B9, 0xBB67AE85};
  if (kFlaw == Flaw::swapped_multipliers) std::swap(multipliers[0], multipliers[1]);
  if (kFlaw == Flaw::swapped_increments) std::swap(increments[0], increments[1]);
  for (int round = 0; round < rounds; ++round) {
    const u32 bumps =
        kFlaw == Flaw::key_never_bumped ? 0 : round + (kFlaw == Flaw::key_bumped_first ? 1 : 0);
    u64 p = flawed_product(kFlaw, multipliers[0], x[0]);
    u64 q = flawed_product(kFlaw, multipliers[1], x[2]);
    if (kFlaw == Flaw::no_permutation) std::swap(p, q);
    x = {high_word(q) ^ x[1] ^ (key[0] + bumps * increments[0]), low_word(q),
         high_word(p) ^ x[3] ^ (key[1] + bumps * increments[1]), low_word(p)};
  }
  return x;
}

template <Flaw kFlaw>
Words flawed_threefry(BlockKey key, Words x, int rounds) {
  const std::array rotations = kFlaw == Flaw::transposed_rotations
                                   ? std::array{13, 17, 15, 29, 26, 16, 6, 24}
                                   : std::array{13, 15, 26, 6, 17, 29, 16, 24};
  const u32 parity = kFlaw == Flaw::wide_parity ? 0xA9FC1A22 : 0x1BD11BDA;
  const std::array<u32, 3> schedule{key[0], key[1], key[0] ^ key[1] ^ parity};
  for (int round = 0; round <= rounds; ++round) {
    if (round % 4 == 0) {
      x[0] += schedule[round / 4 % 3];
      x[1] += schedule[(round / 4 + 1) % 3] + (kFlaw == Flaw::no_injection_count ? 0 : round / 4);
    }
    if (round == rounds) break;
    x[0] += x[1];
    x[1] = std::rotl(x[1],
                     kFlaw == Flaw::rotate_right ? -rotations[round % 8] : rotations[round % 8]) ^
           x[0];
  }
  return x;
}

bool uses_philox(const Profile& profile) { return profile.block.name == kPhilox.name; }
bool uses_threefry(const Profile& profile) { return profile.block.name == kThreefry.name; }

Alter with_rounds(int rounds) {
  return [rounds](Profile& profile) { profile.block.rounds = rounds; };
}

Alter with_function(decltype(BlockFunction::function) function) {
  return [function](Profile& profile) { profile.block.function = function; };
}

void block_function(Catalogue& c) {
  c.begin(FaultKind::block_function);
  const auto add = [&](const char* name, Only only, const char* cause, Alter alter) {
    c.add(name, "known-answers/split")
        .named(Layer::block, cause)
        .only(std::move(only))
        .alter(std::move(alter));
  };
  add("nine-rounds", uses_philox, "9 rounds instead of 10", with_rounds(9));
  c.cousin("nine-rounds-in-batched-bf16", "known-answers/batches",
           both(of(Op::uniform, DType::bf16), is_batched));
  add("seven-rounds", uses_philox, "7 rounds instead of 10", with_rounds(7));
  add("eleven-rounds", uses_philox, "11 rounds instead of 10", with_rounds(11));
  add("swapped-multipliers", uses_philox, "Philox's two multipliers are swapped",
      with_function(flawed_philox<Flaw::swapped_multipliers>));
  add("swapped-increments", uses_philox, "Philox's two key increments are swapped",
      with_function(flawed_philox<Flaw::swapped_increments>));
  add("key-bumped-first", uses_philox, "the key is bumped before the first round",
      with_function(flawed_philox<Flaw::key_bumped_first>));
  add("key-never-bumped", uses_philox, "the key is not bumped between rounds",
      with_function(flawed_philox<Flaw::key_never_bumped>));
  add("signed-multiply-high", uses_philox,
      "the high half of each product is taken from a signed multiply",
      with_function(flawed_philox<Flaw::signed_high>));
  add("no-cross-terms", uses_philox,
      "a multiply built from 16-bit halves leaves out the cross terms",
      with_function(flawed_philox<Flaw::no_cross_terms>));
  add("swapped-product-halves", uses_philox, "the high and low halves of each product are swapped",
      with_function(flawed_philox<Flaw::swapped_halves>));
  add("no-word-permutation", uses_philox, "the two products do not change sides in each round",
      with_function(flawed_philox<Flaw::no_permutation>));
  add("reversed-block-words", uses_philox, "a block's four words come out in reverse order",
      with_function([](BlockKey key, Words counter, int rounds) {
        const Words w = philox4x32(key, counter, rounds);
        return Words{w[3], w[2], w[1], w[0]};
      }));
  add("swapped-key-words", uses_philox, "the block function's two key words are swapped",
      with_function([](BlockKey key, Words counter, int rounds) {
        return philox4x32({key[1], key[0]}, counter, rounds);
      }));
  add("counter-in-other-words", uses_philox, "the counter is in the block's other two words",
      with_function([](BlockKey key, Words x, int rounds) {
        return philox4x32(key, {x[2], x[3], x[0], x[1]}, rounds);
      }));
  add("swapped-counter-words", counts_blocks, "the counter's two words are swapped",
      with_function([](BlockKey key, Words x, int rounds) {
        return philox4x32(key, {x[1], x[0], x[3], x[2]}, rounds);
      }));
  c.add("swapped-index-words", "known-answers/parameters")
      .named(Layer::block, "the two words of an element's index are swapped")
      .only(like_jax)
      .alter(at_block([](Key&, u64& index) { index = std::rotl(index, 32); }));
  add("twelve-rounds", uses_threefry, "12 rounds instead of 20", with_rounds(12));
  add("thirteen-rounds", uses_threefry, "13 rounds instead of 20", with_rounds(13));
  add("transposed-rotations", uses_threefry, "Threefry's table of rotations is transposed",
      with_function(flawed_threefry<Flaw::transposed_rotations>));
  add("rotate-right", uses_threefry, "Threefry rotates right, not left",
      with_function(flawed_threefry<Flaw::rotate_right>));
  add("no-injection-count", uses_threefry, "key injections do not add their number",
      with_function(flawed_threefry<Flaw::no_injection_count>));
  add("wide-parity", uses_threefry, "the parity constant is the low half of Threefry2x64's",
      with_function(flawed_threefry<Flaw::wide_parity>));
  c.add("eight-rounds", "known-answers/random")
      .shows_as(Symptom::wrong_values)
      .alter(with_rounds(8));
  c.add("top-key-bit-lost-when-all-ones", "known-answers/edge-keys")
      .shows_as(Symptom::wrong_values)
      .only(has_prefix)
      .alter(at_block(
          [](Key& key, u64&) { key[0] ^= low_word(key[0]) == UINT32_MAX ? u64{1} << 31 : 0; }));
}

// Moves the whole counter into the offset, so that `wrong` can say what it comes to.
template <u64 (*kWrong)(u64 offset, u64 index)>
Alter with_counter() {
  return at_block([](Key& key, u64& index) { key[1] = kWrong(key[1], std::exchange(index, 0)); });
}

u64 without_carry(u64 offset, u64 index) {
  return join_words(high_word(offset) + high_word(index), low_word(offset + index));
}
u64 with_signed_carry(u64 offset, u64 index) {
  const bool carries =
      static_cast<std::int32_t>(offset + index) < static_cast<std::int32_t>(offset);
  return without_carry(offset, index) + (carries ? u64{1} << 32 : 0);
}
u64 with_inverted_carry(u64 offset, u64 index) {
  return without_carry(offset, index) +
         (low_word(offset + index) < low_word(offset) ? 0 : u64{1} << 32);
}
u64 saturating(u64 offset, u64 index) {
  return offset + index < offset ? UINT64_MAX : offset + index;
}
u64 carried_once_a_vector(u64 offset, u64 index) {
  return without_carry(offset + index / 8 * 8, index % 8);
}

void counter(Catalogue& c) {
  c.begin(FaultKind::counter_carry);
  const auto add = [&](const char* name, const char* cause, Alter alter) {
    c.add(name, "known-answers/counters")
        .named(Layer::block, cause)
        .only(counts_blocks)
        .alter(std::move(alter));
  };
  add("lost-carry", "the counter does not carry into its second word",
      with_counter<without_carry>());
  c.cousin("lost-carry-in-f16-normal", "known-answers/counters", of(Op::normal, DType::f16));
  c.cousin("lost-carry-in-batched-split", "known-answers/counters",
           both(of(Op::split), is_batched));
  c.cousin("lost-carry-in-bulk", "known-answers/counters", longer_than(1024));
  add("signed-carry", "the counter's carry is found by a signed comparison",
      with_counter<with_signed_carry>());
  add("inverted-carry", "the counter carries exactly when it should not",
      with_counter<with_inverted_carry>());
  add("saturating-counter", "the counter stops at 2^64 - 1 instead of wrapping",
      with_counter<saturating>());
  add("carry-into-third-word",
      "at 2^64 the counter carries into its third word instead of wrapping", [](Profile& profile) {
        profile.block_at = [](const Profile& self, Key key, u64 index) {
          const u64 n = key[1] + index;
          return self.block({low_word(key[0]), high_word(key[0])},
                            {low_word(n), high_word(n), n < index ? 1U : 0U, 0});
        };
      });
  add("counter-cut-to-32-bits", "the counter was cut to 32 bits",
      at_block([](Key& key, u64& index) { key[1] = low_word(key[1] + std::exchange(index, 0)); }));
  add("offset-ignored", "the key's offset is ignored",
      at_block([](Key& key, u64&) { key[1] = 0; }));
  add("counter-bumped-first", "the counter is advanced before its first use",
      at_block([](Key&, u64& index) { ++index; }));
  c.add("carry-once-a-vector", "known-answers/counters")
      .shows_as(Symptom::wrong_values)
      .only(counts_blocks)
      .alter(with_counter<carried_once_a_vector>());

  c.begin(FaultKind::wide_offset);
  c.add("offset-doubled-for-64-bits", "sequential/offset-shift")
      .named(Layer::bits, "the offset is doubled for 64-bit draws")
      .only(counts_blocks)
      .alter(relocate([](const Profile&, const Call& call, u64, Stream& stream) {
        stream.key[1] *= width(call.dtype) == 64 ? 2 : 1;
      }));
  c.add("offset-counts-words", "sequential/offset-shift")
      .named(Layer::bits, "the offset counts words, not blocks")
      .only(counts_blocks)
      .alter(relocate([](const Profile&, const Call& call, u64, Stream& stream) {
        const u64 extra = stream.key[1] % 4 / (width(call.dtype) == 64 ? 2 : 1);
        stream = {{stream.key[0], stream.key[1] / 4}, stream.length + extra, stream.first + extra};
      }));
  c.add("a-block-for-each-64-bit-value", "known-answers/parameters")
      .named(Layer::bits, "each 64-bit value takes a block of its own")
      .only(counts_blocks)
      .alter(relocate([](const Profile&, const Call& call, u64, Stream& stream) {
        if (width(call.dtype) == 64) stream = {stream.key, 2 * stream.first + 1, 2 * stream.first};
      }));
  c.add("swapped-64-bit-halves", "known-answers/parameters")
      .named(Layer::bits, "the two words of a 64-bit value are swapped")
      .alter(
          each_raw([](u64 value, int bits) { return bits == 64 ? std::rotl(value, 32) : value; }));
}

}  // namespace

void add_block_faults(Catalogue& catalogue) {
  block_function(catalogue);
  counter(catalogue);
}

}  // namespace conform::mutants
