/* A shared library whose author misspelt the entry point. */
#include <conform/plugin.h>

CONFORM_EXPORT const conform_plugin* conform_plugin_get(void) { return NULL; }
