// The vectorised code, as plain function pointers. A tile of output takes two steps: a generator
// writes the words of some blocks, and a sampler turns those words into elements.
//
// Every target gives the same bits. The kernels use only operations that IEEE 754 defines exactly,
// never a fused multiply-add, and no lane's result depends on another's.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "frontend/job.hpp"

namespace conform::backends::cpu {

// Kernels have no tail loops: they take a multiple of this many blocks.
inline constexpr size_t kBlockStep = 32;
// The most words that a sampler takes. A tile and its scratch space stay in the first-level cache.
inline constexpr size_t kTileWords = 1024;

// A block function, with the place of its counter and the words that are kept of its output.
enum class Stream {
  kTorchPhilox,     // counter (lo, hi, 0, 0); all four words
  kPhiloxChildren,  // counter (0, 0, hi, lo); o0 and o1
  kPhiloxPairs,     // counter (hi, lo, 0, 0); o0 and o1
  kPhiloxFolded,    // counter (hi, lo, 0, 0); o0 ^ o1 ^ o2 ^ o3
  kThreefryPairs,   // counter (hi, lo); o0 and o1
  kThreefryFolded,  // counter (hi, lo); o0 ^ o1
};

constexpr size_t words_per_block(Stream stream) {
  if (stream == Stream::kTorchPhilox) return 4;
  return stream == Stream::kPhiloxFolded || stream == Stream::kThreefryFolded ? 1 : 2;
}

// A key is k1:k0. `words` needs no alignment beyond a word's.
struct Generator {
  // Consecutive blocks of one key. The counter's low half wraps without a carry.
  void (*run)(uint64_t key, uint64_t counter, size_t blocks, uint32_t* words);
  // A key and a counter for each block.
  void (*listed)(const uint64_t* keys, const uint64_t* counters, size_t blocks, uint32_t* words);
};

// Makes one element from each word, or from each two for a 64-bit dtype. May overwrite `words`.
using Sampler = void (*)(const Job& job, uint32_t* words, size_t word_count, void* out);

struct Target {
  const char* name;
  Generator (*generator)(Stream stream);
  // Null where the words are the result as they stand.
  Sampler (*sampler)(Profile profile, conform_op op, conform_dtype dtype);
};

// The compiled targets that this machine can run, best first. Never empty.
std::vector<Target> supported_targets();

}  // namespace conform::backends::cpu
