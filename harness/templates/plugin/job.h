/* Turns a request into a Job, or refuses it. A Job is items that can be made in any order. */
#ifndef JOB_H
#define JOB_H

#include <stdio.h>
#include <string.h>

#include "conform/plugin.h"
#include "generator.h"

typedef struct {
  conform_op op;
  uint64_t items; /* the keys or floats of the output */
  const Key* keys;
  void* out;
  uint64_t value; /* the seed, the fold value, or the number of keys that are split */
  float a, b;     /* low and high, or mean and std */
  /* Samplers: the elements of one stream, and the output's dimensions before it. */
  uint64_t stream;
  int axes;
  uint64_t extent[CONFORM_MAX_RANK], key_stride[CONFORM_MAX_RANK];
} Job;

static conform_status fail(conform_message* message, conform_status status, const char* cause) {
  snprintf(message->text, sizeof message->text, "%s", cause);
  return status;
}

static conform_status describe(const conform_options* options, conform_description* description,
                               conform_message* message) {
  static const conform_support ops[] = {{CONFORM_OP_KEY, 0},
                                        {CONFORM_OP_SPLIT, 0},
                                        {CONFORM_OP_FOLD_IN, 0},
                                        {CONFORM_OP_UNIFORM, CONFORM_DTYPE_BIT(CONFORM_F32)},
                                        {CONFORM_OP_NORMAL, CONFORM_DTYPE_BIT(CONFORM_F32)}};
  if (strcmp(options->profile, "torch-philox4x32") != 0) {
    return fail(message, CONFORM_UNSUPPORTED, "this backend is a port of torch-philox4x32");
  }
  description->name = "@NAME@";
  description->version = "0.1.0";
  description->ops = ops;
  description->op_count = sizeof ops / sizeof ops[0];
  description->normal = CONFORM_NORMAL_STRICT;
  return CONFORM_OK;
}

static uint64_t product(const int64_t* dimensions, int count) {
  uint64_t all = 1;
  for (int axis = 0; axis < count; ++axis) all *= (uint64_t)dimensions[axis];
  return all;
}

/* BAT-1 to BAT-3. Returns why the shapes are invalid, or NULL. */
static const char* plan_batch(const conform_array* key, const conform_array* out, Job* job) {
  const int rank = key->rank - 1;
  if (rank != 0 && rank != out->rank) return "the key's batch rank must equal the output's rank";
  for (int axis = 0; axis < rank; ++axis) {
    job->extent[axis] = (uint64_t)out->shape[axis];
    if (key->shape[axis] == 1) continue;
    if (key->shape[axis] != out->shape[axis]) return "a batch dimension must be 1 or the output's";
    job->key_stride[axis] = product(key->shape + axis + 1, rank - axis - 1);
    job->axes = axis + 1;
  }
  job->items = product(out->shape, out->rank);
  job->stream = product(out->shape + job->axes, out->rank - job->axes);
  return NULL;
}

/* Returns why the request is invalid, or NULL. */
static const char* plan_operation(const conform_request* request, Job* job) {
  if (request->op == CONFORM_OP_KEY) {
    job->items = 1;
    job->value = request->seed.low;
    return request->seed.high == 0 ? NULL : "the seed must be from 0 to 2^64 - 1";
  }
  const conform_array* key = &request->key;
  if (key->rank == 0 || key->shape[key->rank - 1] != 2) return "a key's last dimension must be 2";
  job->keys = (const Key*)key->data;
  const uint64_t keys = product(key->shape, key->rank - 1);

  if (request->op == CONFORM_OP_SPLIT) {
    job->items = keys * (uint64_t)request->num;
    job->value = keys;
    return request->num >= 1 ? NULL : "num must be at least 1";
  }
  if (request->op == CONFORM_OP_FOLD_IN) {
    const conform_int128 value = request->value;
    job->items = keys;
    job->value = value.low;
    return value.high == 0 || (value.high == -1 && value.low >> 63 == 1)
               ? NULL
               : "the fold value must be from -2^63 to 2^64 - 1";
  }
  job->a = (float)(request->op == CONFORM_OP_UNIFORM ? request->low : request->mean);
  job->b = (float)(request->op == CONFORM_OP_UNIFORM ? request->high : request->std);
  return plan_batch(key, &request->out, job);
}

static conform_status plan(const conform_request* request, Job* job, conform_message* message) {
  const conform_op op = request->op;
  const int draws = op == CONFORM_OP_UNIFORM || op == CONFORM_OP_NORMAL;
  if (draws ? request->dtype != CONFORM_F32 : op > CONFORM_OP_FOLD_IN) {
    return fail(message, CONFORM_UNSUPPORTED, "this operation or dtype is not listed");
  }
  memset(job, 0, sizeof *job);
  job->op = op;
  job->out = request->out.data;
  const char* refusal = plan_operation(request, job);
  return refusal == NULL ? CONFORM_OK : fail(message, CONFORM_INVALID, refusal);
}

/* Writes the item at this row-major position. */
KERNEL_CODE void make_item(const Job* job, uint64_t at) {
  Key* const children = (Key*)job->out;
  if (job->op == CONFORM_OP_KEY) {
    children[at] = generator_key(job->value);
  } else if (job->op == CONFORM_OP_SPLIT) {
    children[at] = generator_fold_in(job->keys[at % job->value], at / job->value);
  } else if (job->op == CONFORM_OP_FOLD_IN) {
    children[at] = generator_fold_in(job->keys[at], job->value);
  } else {
    const uint64_t i = at % job->stream;
    uint64_t row = at / job->stream, key = 0;
    for (int axis = job->axes - 1; axis >= 0; --axis) {
      key += row % job->extent[axis] * job->key_stride[axis];
      row /= job->extent[axis];
    }
    ((float*)job->out)[at] = job->op == CONFORM_OP_UNIFORM
                                 ? generator_uniform(job->keys[key], i, job->a, job->b)
                                 : generator_normal(job->keys[key], i, job->a, job->b);
  }
}

#endif /* JOB_H */
