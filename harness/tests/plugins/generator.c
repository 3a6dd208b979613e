#include "generator.h"

#include <math.h>

typedef struct block {
  uint32_t word[4];
} block;

static block block_of(const uint64_t* key, uint64_t index) {
  const uint64_t counter = key[1] + index;
  block state = {{(uint32_t)counter, (uint32_t)(counter >> 32), 0, 0}};
  for (uint32_t turn = 0; turn < 10; ++turn) {
    const uint64_t left = (uint64_t)state.word[0] * 0xd2511f53U;
    const uint64_t right = (uint64_t)state.word[2] * 0xcd9e8d57U;
    const uint32_t low = (uint32_t)key[0] + turn * 0x9e3779b9U;
    const uint32_t high = (uint32_t)(key[0] >> 32) + turn * 0xbb67ae85U;
    state = (block){{(uint32_t)(right >> 32) ^ state.word[1] ^ low, (uint32_t)right,
                     (uint32_t)(left >> 32) ^ state.word[3] ^ high, (uint32_t)left}};
  }
  return state;
}

static void derive(const uint64_t* key, uint64_t index, uint64_t* child) {
  const block words = block_of(key, index);
  child[0] = (uint64_t)words.word[1] << 32 | words.word[0];
  child[1] = (uint64_t)words.word[3] << 32 | words.word[2];
}

static float uniform_at(const conform_request* request, const uint64_t* key, uint64_t index) {
  const float unit = (float)(block_of(key, index / 4).word[index % 4] & 0xffffff) * 0x1p-24F;
  const float low = (float)request->low;
  return unit * ((float)request->high - low) + low;
}

static float open_unit(uint32_t word) { return (float)word * 0x1p-32F + 0x1p-33F; }

static float normal_at(const conform_request* request, const uint64_t* key, uint64_t index) {
  const block words = block_of(key, index / 4);
  const double radius = sqrt(-2 * log((double)open_unit(words.word[index & 2])));
  const double angle = 6.2831855F * open_unit(words.word[(index & 2) + 1]);
  const float standard = (float)(radius * (index % 2 == 0 ? cos(angle) : sin(angle)));
  return standard * (float)request->std + (float)request->mean;
}

/* BAT-3: the key of the element at a row-major position, and its index in that key's stream. */
static size_t locate(const conform_request* request, size_t position, uint64_t* index) {
  size_t key = 0;
  uint64_t stream_length = 1;
  int past_trailing_ones = 0;
  *index = request->key.rank == 1 ? position : 0;
  for (int axis = request->key.rank - 2; axis >= 0; --axis) {
    const size_t extent = (size_t)request->out.shape[axis];
    if (request->key.shape[axis] != 1) {
      past_trailing_ones = 1;
      key += position % extent * (size_t)request->key.strides[axis];
    } else if (!past_trailing_ones) {
      *index += position % extent * stream_length;
      stream_length *= extent;
    }
    position /= extent;
  }
  return key;
}

size_t element_count(const conform_array* array) {
  size_t count = 1;
  for (int axis = 0; axis < array->rank; ++axis) count *= (size_t)array->shape[axis];
  return count;
}

const char* reason_to_refuse(const conform_request* request) {
  const conform_array* key = &request->key;
  if (request->op == CONFORM_OP_KEY) return request->seed.high != 0 ? "the seed is no u64" : NULL;
  if (key->rank < 1 || key->shape[key->rank - 1] != 2) return "a key has two words";
  if (request->op == CONFORM_OP_SPLIT) return request->num < 1 ? "num is below 1" : NULL;
  if (request->op == CONFORM_OP_FOLD_IN) {
    const conform_int128 value = request->value;
    const int fits = value.high == 0 || (value.high == -1 && value.low >> 63 == 1);
    return fits ? NULL : "the value has more than 64 bits";
  }
  if (key->rank > 1 && key->rank - 1 != request->out.rank) return "the ranks differ";
  for (int axis = 0; axis < key->rank - 1; ++axis) {
    if (key->shape[axis] != 1 && key->shape[axis] != request->out.shape[axis])
      return "the batch does not fit the output";
  }
  return NULL;
}

void generate(const conform_request* request, const uint64_t* keys, void* out) {
  const size_t count = element_count(&request->out);
  uint64_t* words = out;
  if (request->op == CONFORM_OP_KEY) {
    words[0] = request->seed.low;
    words[1] = 0;
  } else if (request->op == CONFORM_OP_SPLIT) {
    const size_t batch = element_count(&request->key);
    for (size_t i = 0; i < count; i += 2) derive(keys + i % batch, i / batch, words + i);
  } else if (request->op == CONFORM_OP_FOLD_IN) {
    for (size_t i = 0; i < count; i += 2) derive(keys + i, request->value.low, words + i);
  } else {
    for (size_t i = 0; i < count; ++i) {
      uint64_t index = 0;
      const uint64_t* key = keys + locate(request, i, &index);
      ((float*)out)[i] = request->op == CONFORM_OP_UNIFORM ? uniform_at(request, key, index)
                                                           : normal_at(request, key, index);
    }
  }
}
