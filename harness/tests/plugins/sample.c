#include "sample.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "generator.h"

typedef struct sample {
  char fault[32];
  /* Nonzero once the host has used `allocate`, which it cannot with the shorter table. */
  uintptr_t disguise;
} sample;

typedef struct graph {
  conform_request request;
  int64_t extents[3][CONFORM_MAX_RANK];
  uint64_t* baked_keys;
} graph;

static int has_fault(const sample* self, const char* fault) {
  return strcmp(self->fault, fault) == 0;
}

static conform_status decline(conform_status status, conform_message* message, const char* text) {
  snprintf(message->text, sizeof message->text, "%s", text);
  return status;
}

/* Turns a host address into a "device" address and back. Touching the latter is a segfault. */
static void* translate(const sample* self, const void* address) {
  return (void*)((uintptr_t)address ^ self->disguise); /* NOLINT(performance-no-int-to-ptr) */
}

static conform_status open_sample(const conform_options* options, conform_description* description,
                                  void** state, conform_message* message) {
  static const conform_support ops[] = {{CONFORM_OP_KEY, 0},
                                        {CONFORM_OP_SPLIT, 0},
                                        {CONFORM_OP_FOLD_IN, 0},
                                        {CONFORM_OP_UNIFORM, CONFORM_DTYPE_BIT(CONFORM_F32)},
                                        {CONFORM_OP_NORMAL, CONFORM_DTYPE_BIT(CONFORM_F32)}};
  static const char* const variants[] = {"narrow", "wide"};
  static sample self;
  if (strcmp(options->profile, "torch-philox4x32") != 0)
    return decline(CONFORM_UNSUPPORTED, message, "the sample has one profile");
  if (strcmp(options->device, "absent") == 0)
    return decline(CONFORM_UNAVAILABLE, message, "the sample found no device");
  snprintf(self.fault, sizeof self.fault, "%s", options->impl);
  if (has_fault(&self, "open-fails")) return decline(CONFORM_ERROR, message, "the driver is stuck");
  description->name = "sample";
  description->version = "1.0";
  description->device = "pretend";
  description->ops = ops;
  description->op_count = sizeof ops / sizeof *ops;
  description->variants = variants;
  description->variant_count = sizeof variants / sizeof *variants;
  *state = &self;
  return CONFORM_OK;
}

static void spoil_uniforms(const sample* self, const conform_request* request, uint64_t* keys,
                           float* out) {
  const size_t count = element_count(&request->out);
  const int wide = request->variant != NULL && strcmp(request->variant, "wide") == 0;
  if (has_fault(self, "overrun") && count % 4 != 0) out[count] = 0;
  if (has_fault(self, "underrun")) out[-1] = 0;
  if (has_fault(self, "changed-key") && count > 0) keys[1] += (count + 3) / 4;
  if (has_fault(self, "launch-dependent") && wide && count > 256) out[256] = out[0];
  if (has_fault(self, "printf")) printf("filled %zu values\n", count);
  if (has_fault(self, "crash") && count == 5) {
    fputs("the sample gives up\n", stderr);
    raise(SIGKILL);
  }
}

static conform_status compute(const sample* self, conform_request request, uint64_t* keys,
                              conform_message* message) {
  const char* reason = reason_to_refuse(&request);
  if (reason != NULL) return decline(CONFORM_INVALID, message, reason);
  if (request.value_in_memory != NULL)
    request.value.low = *(const uint64_t*)translate(self, request.value_in_memory);

  const int uniform = request.op == CONFORM_OP_UNIFORM;
  int64_t whole_vectors = 0;
  if (uniform && request.out.rank == 1 && has_fault(self, "unwritten-tail")) {
    whole_vectors = request.out.shape[0] / 4 * 4;
    request.out.shape = &whole_vectors;
  }
  void* out = translate(self, request.out.data);
  generate(&request, keys, out);
  if (uniform) spoil_uniforms(self, &request, keys, out);
  return CONFORM_OK;
}

static conform_status run(void* state, const conform_request* request, conform_message* message) {
  return compute(state, *request, translate(state, request->key.data), message);
}

static conform_status allocate(void* state, size_t bytes, void** memory, conform_message* message) {
  sample* self = state;
  if (posix_memalign(memory, 256, bytes) != 0)
    return decline(CONFORM_OUT_OF_MEMORY, message, "out of memory");
  self->disguise = (uintptr_t)1 << 55;
  *memory = translate(self, *memory);
  return CONFORM_OK;
}

static conform_status free_memory(void* state, void* memory, conform_message* message) {
  (void)message;
  free(translate(state, memory));
  return CONFORM_OK;
}

static conform_status upload(void* state, void* memory, const void* source, size_t bytes,
                             conform_message* message) {
  (void)message;
  memcpy(translate(state, memory), source, bytes);
  return CONFORM_OK;
}

static conform_status download(void* state, void* target, const void* memory, size_t bytes,
                               conform_message* message) {
  (void)message;
  memcpy(target, translate(state, memory), bytes);
  return CONFORM_OK;
}

static const int64_t* keep(int64_t* room, const int64_t* extents, int rank) {
  for (int axis = 0; axis < rank; ++axis) room[axis] = extents[axis];
  return room;
}

static conform_status capture(void* state, const conform_request* const* requests, size_t count,
                              void** captured, conform_message* message) {
  if (count != 1) return decline(CONFORM_UNSUPPORTED, message, "a graph has one request");
  const conform_request* request = requests[0];
  const size_t key_bytes = element_count(&request->key) * sizeof(uint64_t);
  graph* made = calloc(1, sizeof *made + key_bytes);
  if (made == NULL) return decline(CONFORM_ERROR, message, "out of memory");
  made->request = *request;
  made->request.variant = NULL;
  made->request.key.shape = keep(made->extents[0], request->key.shape, request->key.rank);
  made->request.key.strides = keep(made->extents[1], request->key.strides, request->key.rank);
  made->request.out.shape = keep(made->extents[2], request->out.shape, request->out.rank);
  if (has_fault(state, "baked-replay"))
    made->baked_keys = memcpy(made + 1, translate(state, request->key.data), key_bytes);
  *captured = made;
  return CONFORM_OK;
}

static conform_status launch(void* state, void* captured, conform_message* message) {
  const graph* made = captured;
  return made->baked_keys != NULL ? compute(state, made->request, made->baked_keys, message)
                                  : run(state, &made->request, message);
}

static conform_status release(void* state, void* captured, conform_message* message) {
  (void)state;
  (void)message;
  free(captured);
  return CONFORM_OK;
}

conform_plugin sample_table(void) {
  return (conform_plugin){.abi_major = CONFORM_ABI_MAJOR,
                          .abi_minor = CONFORM_ABI_MINOR,
                          .size = sizeof(conform_plugin),
                          .open = open_sample,
                          .run = run,
                          .allocate = allocate,
                          .free = free_memory,
                          .upload = upload,
                          .download = download,
                          .capture = capture,
                          .launch = launch,
                          .release = release};
}
