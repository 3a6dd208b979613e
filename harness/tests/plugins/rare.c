/* The cpu backend (at CPU_PLUGIN) under another name, wrong once in 2^30 f32 uniforms: one of the
 * 2^24 unit values comes out a step too high, in one lane of 64. */
#include <conform/plugin.h>
#include <dlfcn.h>
#include <string.h>

enum { kLanes = 64, kLane = 17, kUnit = 0x9abcde };

static conform_plugin cpu;

static conform_status open_rare(const conform_options* options, conform_description* description,
                                void** state, conform_message* message) {
  const conform_status status = cpu.open(options, description, state, message);
  description->name = "rare";
  description->variant_count = 0;
  return status;
}

static conform_status run_rare(void* state, const conform_request* request,
                               conform_message* message) {
  const conform_status status = cpu.run(state, request, message);
  if (status != CONFORM_OK || request->op != CONFORM_OP_UNIFORM || request->dtype != CONFORM_F32 ||
      request->out.rank != 1) {
    return status;
  }
  for (int64_t i = kLane; i < request->out.shape[0]; i += kLanes) {
    float* value = (float*)request->out.data + i * request->out.strides[0];
    if (*value == (float)kUnit * 0x1p-24F) *value += 0x1p-24F;
  }
  return status;
}

const conform_plugin* conform_get_plugin(void) {
  static conform_plugin table = {CONFORM_ABI_MAJOR, CONFORM_ABI_MINOR, sizeof table, open_rare,
                                 run_rare};
  void* library = dlopen(CPU_PLUGIN, RTLD_NOW | RTLD_LOCAL);
  if (library == NULL) return NULL;
  const conform_plugin* (*get)(void) =
      (const conform_plugin* (*)(void))dlsym(library, "conform_get_plugin");
  memcpy(&cpu, get(), sizeof cpu);
  table.close = cpu.close;
  return &table;
}
