/* The required operations of torch-philox4x32, on dense arrays that the CPU can address. */
#ifndef CONFORM_TESTS_GENERATOR_H
#define CONFORM_TESTS_GENERATOR_H

#include <conform/plugin.h>

size_t element_count(const conform_array* array);

/* Why the profile refuses the request, or NULL. */
const char* reason_to_refuse(const conform_request* request);

/* Fills `out` for a request that is not refused. */
void generate(const conform_request* request, const uint64_t* keys, void* out);

#endif
