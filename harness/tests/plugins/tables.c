/* The sample's entry point, in the form that the macro TABLE names. */
#include <stdlib.h>
#include <string.h>

#include "sample.h"

static int is_form(const char* form) { return strcmp(TABLE, form) == 0; }

const conform_plugin* conform_get_plugin(void) {
  static struct {
    conform_plugin known;
    void (*later_entry)(void);
  } table;
  table.known = sample_table();
  if (is_form("larger-table")) {
    table.known.abi_minor = 7;
    table.known.size = sizeof table;
    table.later_entry = abort;
  }
  if (is_form("shorter-table")) {
    /* A host that reads past `size` finds addresses that it cannot call. */
    table.known.size = offsetof(conform_plugin, close);
    memset((char*)&table + table.known.size, 0xff, sizeof table - table.known.size);
  }
  if (is_form("other-major")) table.known.abi_major = 2;
  if (is_form("half-the-hooks")) table.known.download = NULL;
  return &table.known;
}
