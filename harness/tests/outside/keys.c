/* A plug-in that only makes keys. They are right if OFFSET is 0. */
#include <conform/plugin.h>

static conform_status describe(const conform_options* options, conform_description* description,
                               void** state, conform_message* message) {
  static const conform_support ops[] = {{CONFORM_OP_KEY, 0}};
  (void)options, (void)state, (void)message;
  description->name = "keys";
  description->ops = ops;
  description->op_count = 1;
  return CONFORM_OK;
}

static conform_status run(void* state, const conform_request* request, conform_message* message) {
  uint64_t* key = request->out.data;
  (void)state, (void)message;
  key[0] = request->seed.low;
  key[1] = OFFSET;
  return CONFORM_OK;
}

static void finish(void* state) { (void)state; }

const conform_plugin* conform_get_plugin(void) {
  static const conform_plugin table = {CONFORM_ABI_MAJOR, CONFORM_ABI_MINOR, sizeof(conform_plugin),
                                       .open = describe,  .run = run,        .close = finish};
  return &table;
}
