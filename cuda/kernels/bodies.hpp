// What one thread of each kernel does. No body shares memory or synchronises, and each output
// element has one writer, so any grid and any order of threads give the same result.
#pragma once

#include "kernels/axes.hpp"
#include "kernels/chunk.hpp"

namespace conform::gpu {

// A thread's place in its grid. Along x it takes items first, first + step, and so on. Only
// BulkDraw uses y; every other body needs a grid of height 1.
struct Thread {
  uint64_t first, step;
  uint32_t first_row, row_step;
};

// The arguments are blockIdx, threadIdx.x, gridDim and blockDim.x.
CONFORM_PORTABLE Thread thread_at(uint32_t block_x, uint32_t block_y, uint32_t thread,
                                  uint32_t width, uint32_t height, uint32_t threads) {
  return {uint64_t{block_x} * threads + thread, uint64_t{width} * threads, block_y, height};
}

struct WriteKey {
  uint64_t seed;
  uint64_t* out;
  int64_t out_word_stride;

  CONFORM_PORTABLE void operator()(Thread thread) const {
    if (thread.first != 0) return;
    out[0] = seed;
    out[out_word_stride] = 0;
  }
};

// split and fold_in: child c of a key is its block `first_child` + c. An item is one new key.
struct DeriveKeys {
  KeyArray keys;
  uint64_t first_child;
  const uint64_t* first_child_in_memory;  // replaces first_child unless null
  Divisor<uint64_t> parents;
  Axes items;  // the children, then the batch
  uint64_t* out;
  int64_t out_word_stride;

  CONFORM_PORTABLE void operator()(Thread thread) const {
    const uint64_t base = first_child_in_memory != nullptr ? *first_child_in_memory : first_child;
    for (uint64_t item = thread.first; item < items.size(); item += thread.step) {
      const Offsets at = items.locate(item);
      const Words child = block_of(keys.at(at.key), base + parents.divide(item).quotient);
      uint64_t* target = out + at.out;
      if (out_word_stride == 1 && is_chunk_aligned(target)) {
        store_chunk(target, child);
      } else {
        target[0] = join(child.w1, child.w0);
        target[out_word_stride] = join(child.w3, child.w2);
      }
    }
  }
};

// A row is the part of the output that one key's stream fills.
//
// For dense rows that each begin on a 16-byte boundary. The key and the row's address are found
// once a row, which leaves Philox, the sampler and one store in the inner loop.
template <class Sampler>
struct BulkDraw {
  using Element = typename Sampler::Element;

  Sampler sampler;
  KeyArray keys;
  Element* out;
  uint64_t row_length;
  Axes rows;

  CONFORM_PORTABLE void operator()(Thread thread) const {
    constexpr int per_chunk = kChunkElements<Element>;
    const uint64_t whole_chunks = row_length / per_chunk;
    const uint32_t tail = row_length % per_chunk;
    for (uint64_t row = thread.first_row; row < rows.size(); row += thread.row_step) {
      const Offsets at = rows.locate(row);
      const Key key = keys.at(at.key);
      Element* target = out + at.out;
      uint64_t index = thread.first;
      CONFORM_KEEP_ROLLED
      for (; index < whole_chunks; index += thread.step) {
        store_chunk(target + index * per_chunk, chunk_of(sampler, key, index));
      }
      // Exactly one thread leaves the loop on the partial chunk.
      if (index == whole_chunks && tail != 0) {
        const Words chunk = chunk_of(sampler, key, index);
        CONFORM_KEEP_ROLLED
        for (uint32_t position = 0; position < tail; ++position) {
          target[index * per_chunk + position] = element_of<Element>(chunk, position);
        }
      }
    }
  }
};

// For any strides and alignment, and for rows too short to occupy a thread block each. An item is
// one chunk of one row.
template <class Sampler>
struct GeneralDraw {
  using Element = typename Sampler::Element;

  Sampler sampler;
  KeyArray keys;
  Element* out;
  Divisor<uint64_t> chunks_per_row;
  Axes rows;
  Axes stream;  // the dimensions within a row

  CONFORM_PORTABLE void operator()(Thread thread) const {
    constexpr int per_chunk = kChunkElements<Element>;
    const uint64_t items = rows.size() * chunks_per_row.value();
    for (uint64_t item = thread.first; item < items; item += thread.step) {
      const auto [row, index] = chunks_per_row.divide(item);
      const Offsets at = rows.locate(row);
      const Words chunk = chunk_of(sampler, keys.at(at.key), index);
      Element* target = out + at.out;
      const uint64_t first = index * per_chunk;
      const uint64_t left = stream.size() - first;
      if (left >= per_chunk && stream.is_dense() && is_chunk_aligned(target)) {
        store_chunk(target + first, chunk);
        continue;
      }
      CONFORM_KEEP_ROLLED
      for (uint32_t position = 0; position < per_chunk && position < left; ++position) {
        target[stream.locate(first + position).out] = element_of<Element>(chunk, position);
      }
    }
  }
};

}  // namespace conform::gpu
