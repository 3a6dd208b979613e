/* A conformant plug-in that shares no code with conform. --impl gives it one fault. */
#ifndef CONFORM_TESTS_SAMPLE_H
#define CONFORM_TESTS_SAMPLE_H

#include <conform/plugin.h>

conform_plugin sample_table(void);

#endif
