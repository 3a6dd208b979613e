#include "conformance/compare/screen/words.hpp"

#include "conformance/compare/screen/philox_avx2.hpp"
#include "conformance/compare/vectorised.hpp"

namespace conform {
namespace {

// BLK-1. A word lies in the low half of 64 bits, whatever the high half holds, which spares the
// shuffles that widening it for each product would cost.
[[gnu::always_inline]] inline Words quick_philox(u32 k0, u32 k1, Block x) {
#pragma GCC unroll 10
  for (int round = 0; round < 10; ++round, k0 += 0x9E3779B9, k1 += 0xBB67AE85) {
    const u64 p = (x[0] & UINT32_MAX) * 0xD2511F53;
    const u64 q = (x[2] & UINT32_MAX) * 0xCD9E8D57;
    x = {q >> 32 ^ x[1] ^ k0, q, p >> 32 ^ x[3] ^ k1, p};
  }
  return x;
}

// BLK-2
[[gnu::always_inline]] inline Words quick_threefry(u32 k0, u32 k1, u32 x0, u32 x1) {
  constexpr std::array kRotations{13, 15, 26, 6, 17, 29, 16, 24};
  const std::array<u32, 3> schedule{k0, k1, k0 ^ k1 ^ 0x1BD11BDA};
  x0 += k0;
  x1 += k1;
#pragma GCC unroll 20
  for (u32 round = 1; round <= 20; ++round) {
    const int turn = kRotations[(round - 1) % 8];
    x0 += x1;
    x1 = (x1 << turn | x1 >> (32 - turn)) ^ x0;
    if (round % 4 != 0) continue;
    x0 += schedule[round / 4 % 3];
    x1 += schedule[(round / 4 + 1) % 3] + round / 4;
  }
  return {x0, x1};
}

// Calls keep(n, block(high, low)) for the counters first + n, which wrap at 2^64.
template <class Cipher, class Keep>
void for_each_block(u64 first, u64 count, Cipher block, Keep keep) {
  vectorised([=] {
    u32 low = low_word(first);
    for (u64 n = 0; n < count; ++n, ++low)
      keep(n, block(high_word(first) + (low < low_word(first) ? 1 : 0), low));
  });
}

// KEY-2
void torch_blocks(const KeyWords& key, u64 first, u64 count, u32* out) {
#if defined(__x86_64__)
  if (vectors_in_use() != Vectors::baseline) {
    const u64 done = philox_in_avx2(key[0], key[1] + first, count, out);
    std::tie(first, count, out) = std::tuple(first + done, count - done, out + 4 * done);
  }
#endif
  for_each_block(
      key[1] + first, count,
      [k0 = low_word(key[0]), k1 = high_word(key[0])](u32 high, u32 low) {
        return quick_philox(k0, k1, {low, high, 0, 0});
      },
      [out](u64 n, Words w) {
        for (u64 lane = 0; lane < 4; ++lane) out[4 * n + lane] = w[lane];
      });
}

// RAW-1, RAW-2
template <class Word>
void torch_raw(Stream stream, std::span<Word> out) {
  constexpr u64 kPerBlock = 16 / sizeof(Word);
  const u64 skipped = stream.first % kPerBlock;
  std::array<u32, sizeof(Tile<Word>) / 4 + 8> words;
  torch_blocks(stream.key, stream.first / kPerBlock,
               (skipped + out.size() + kPerBlock - 1) / kPerBlock, words.data());
  std::memcpy(out.data(), &words[skipped * sizeof(Word) / 4], out.size_bytes());
  if constexpr (sizeof(Word) == 8) {
    vectorised([=] {
      for (u64& value : out) value = value << 32 | value >> 32;
    });
  }
}

// JAX-5
template <class Word, class Cipher>
void jax_raw(u64 first, int bits, std::span<Word> out, Cipher block) {
  for_each_block(
      first, out.size(), block,
      [target = out.data(), mask = low_word(low_bits(UINT64_MAX, bits))](u64 n, Words o) {
        target[n] = sizeof(Word) == 8 ? join_words(o[0], o[1]) : (o[0] ^ o[1] ^ o[2] ^ o[3]) & mask;
      });
}

auto threefry_under(const KeyWords& key) {
  return [k0 = low_word(key[0]), k1 = low_word(key[1])](u32 high, u32 low) {
    return quick_threefry(k0, k1, high, low);
  };
}

}  // namespace

QuickWords::QuickWords(const Profile& profile)
    : profile_(&profile),
      generator_(profile.name == "torch-philox4x32"   ? Generator::torch
                 : profile.name == "jax-philox4x32"   ? Generator::jax_philox
                 : profile.name == "jax-threefry2x32" ? Generator::jax_threefry
                                                      : Generator::other) {}

template <class Word>
void QuickWords::raw(Stream stream, int bits, std::span<Word> out) const {
  if (!is_quick()) {
    Tile<u64> wide;
    profile_->raw(*profile_, stream, bits, std::span(wide).first(out.size()));
    std::copy_n(wide.begin(), out.size(), out.begin());
  } else if (generator_ == Generator::torch) {
    torch_raw(stream, out);
  } else if (generator_ == Generator::jax_threefry) {
    jax_raw(stream.first, bits, out, threefry_under(stream.key));
  } else {
    jax_raw(stream.first, bits, out,
            [k0 = low_word(stream.key[0]), k1 = low_word(stream.key[1])](u32 high, u32 low) {
              return quick_philox(k0, k1, {high, low, 0, 0});
            });
  }
}

template void QuickWords::raw(Stream, int, std::span<u32>) const;
template void QuickWords::raw(Stream, int, std::span<u64>) const;

// SPL-1, JAX-3, JAX-4
void QuickWords::children(const KeyWords& key, u64 first, u64 count, u32* out) const {
  if (generator_ == Generator::torch) return torch_blocks(key, first, count, out);
  const auto keep = [out](u64 n, Words o) {
    out[2 * n] = o[0];
    out[2 * n + 1] = o[1];
  };
  if (generator_ == Generator::jax_threefry)
    return for_each_block(first, count, threefry_under(key), keep);
  for_each_block(
      first, count,
      [k0 = low_word(key[0]), k1 = low_word(key[1])](u32 high, u32 low) {
        return quick_philox(k0, k1, {0, 0, high, low});
      },
      keep);
}

// UNI-1, JAX-6
UnitSteps::UnitSteps(const Profile& profile, const Call& call)
    : profile_(&profile),
      call_(&call),
      words_(profile),
      drawn_(width(call.dtype)),
      kept_(precision(call.dtype)) {
  if (profile.family == "torch") return;
  if (call.dtype == DType::bf16) drawn_ = 8;
  dropped_ = drawn_ - --kept_;
}

template <class Word>
void UnitSteps::fill(Range range, Word* out) const {
  for_each_run(*profile_, *call_, range, [&](const Stream& stream, u64 offset, u64 count) {
    words_.raw(stream, drawn_, std::span(out + offset, count));
  });
  vectorised([=, dropped = dropped_, mask = static_cast<Word>(low_bits(UINT64_MAX, kept_))] {
    for (u64 i = 0; i < range.count; ++i) out[i] = out[i] >> dropped & mask;
  });
}

template void UnitSteps::fill(Range, u32*) const;
template void UnitSteps::fill(Range, u64*) const;

}  // namespace conform
