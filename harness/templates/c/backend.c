/* The plug-in's entry points. conform/plugin.h says what the host guarantees. */
#include "job.h"

static conform_status open_backend(const conform_options* options, conform_description* description,
                                   void** state, conform_message* message) {
  (void)state;
  description->device = "cpu";
  return describe(options, description, message);
}

static conform_status run(void* state, const conform_request* request, conform_message* message) {
  (void)state;
  Job job;
  const conform_status status = plan(request, &job, message);
  if (status != CONFORM_OK) return status;
  for (uint64_t at = 0; at < job.items; ++at) make_item(&job, at);
  return CONFORM_OK;
}

const conform_plugin* conform_get_plugin(void) {
  static const conform_plugin table = {.abi_major = CONFORM_ABI_MAJOR,
                                       .abi_minor = CONFORM_ABI_MINOR,
                                       .size = sizeof table,
                                       .open = open_backend,
                                       .run = run};
  return &table;
}
