/* The kinds of memory that buffers may have: "system", and "mpi" with any of its restrictors. A
 * list of kinds has commas between them, as in "system,mpi:alloc_mem". */
#ifndef SL_MPI_INFO_MEMORY_KINDS_H
#define SL_MPI_INFO_MEMORY_KINDS_H
#include "mpi/info/info.h"

#define SL_MEMORY_KINDS_KEY "mpi_memory_alloc_kinds"
#define SL_USUAL_MEMORY_KINDS "mpi,system"

bool sl_memory_kinds_are_supported(const char *list);

/* Sets that key: to the usual kinds, and those of `wanted` that are supported, as the program wrote
 * them. `wanted` may be NULL. */
void sl_memory_kinds_grant(struct sl_info *hints, const char *wanted);

#endif
