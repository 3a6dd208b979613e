// A chunk is 16 bytes of a key's stream: a thread's unit of work, and a GPU's widest store. It
// takes one block for 32- and 64-bit elements, two for 16-bit and four for 8-bit ones.
#pragma once

#include <stdexcept>

#include "kernels/philox.hpp"

namespace conform::gpu {

constexpr int kChunkBytes = 16;

template <class Element>
constexpr int kChunkElements = kChunkBytes / sizeof(Element);

CONFORM_PORTABLE uint32_t pack_bytes(Words x) { return x.w0 | x.w1 << 8 | x.w2 << 16 | x.w3 << 24; }

template <class Sampler>
CONFORM_PORTABLE Words chunk_of(const Sampler& sampler, Key key, uint64_t index) {
  if constexpr (sizeof(typename Sampler::Element) == 1) {
    return {pack_bytes(sampler(block_of(key, 4 * index))),
            pack_bytes(sampler(block_of(key, 4 * index + 1))),
            pack_bytes(sampler(block_of(key, 4 * index + 2))),
            pack_bytes(sampler(block_of(key, 4 * index + 3)))};
  } else if constexpr (sizeof(typename Sampler::Element) == 2) {
    const Words a = sampler(block_of(key, 2 * index));
    const Words b = sampler(block_of(key, 2 * index + 1));
    return {a.w0 | a.w1 << 16, a.w2 | a.w3 << 16, b.w0 | b.w1 << 16, b.w2 | b.w3 << 16};
  } else {
    return sampler(block_of(key, index));
  }
}

template <class Element>
CONFORM_PORTABLE Element element_of(Words chunk, uint32_t position) {
  const uint32_t bit = position * 8 * sizeof(Element);
  const uint64_t half = bit < 64 ? join(chunk.w1, chunk.w0) : join(chunk.w3, chunk.w2);
  return static_cast<Element>(half >> bit % 64);
}

CONFORM_PORTABLE bool is_chunk_aligned(const void* address) {
  return reinterpret_cast<uintptr_t>(address) % kChunkBytes == 0;
}

// A GPU faults on a misaligned vector store, so the host refuses one too.
CONFORM_PORTABLE void store_chunk(void* target, Words chunk) {
#ifdef __CUDA_ARCH__
  // Written out, because nvcc splits an assignment of a uint4 here into four narrow stores.
  asm volatile("st.global.v4.u32 [%0], {%1, %2, %3, %4};"
               :
               : "l"(__cvta_generic_to_global(target)), "r"(chunk.w0), "r"(chunk.w1), "r"(chunk.w2),
                 "r"(chunk.w3)
               : "memory");
#else
  if (!is_chunk_aligned(target)) {
    throw std::logic_error("a kernel made a misaligned 16-byte store, which would fault on a GPU");
  }
  memcpy(target, &chunk, kChunkBytes);
#endif
}

}  // namespace conform::gpu
