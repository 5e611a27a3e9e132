/* Where in its source a call stands. */
#ifndef SL_BASE_SOURCE_LINE_H
#define SL_BASE_SOURCE_LINE_H
#include <stdint.h>

enum { SL_SOURCE_LINE_BYTES = 128 };

/* Writes "ring.c:41" if addr2line can tell in time, and otherwise "ring+0x1234". `offset` is the
 * call's return address, less the load bias of the object at `path`. Returns the name of the
 * calling function, which is empty if it is not known. Not for two threads at once. */
const char *sl_source_line(const char *path, uint64_t offset, char text[SL_SOURCE_LINE_BYTES]);

#endif
