/* The kinds of memory that buffers may have: "system", and "mpi" with any of its restrictors. A
 * list of kinds has commas between them, as in "system,mpi:alloc_mem". */
#ifndef SL_MPI_INFO_MEMORY_KINDS_H
#define SL_MPI_INFO_MEMORY_KINDS_H
#include "mpi/info/info.h"

#define SL_MEMORY_KINDS_KEY "mpi_memory_alloc_kinds"
#define SL_ASSERTED_KINDS_KEY "mpi_assert_memory_alloc_kinds"
#define SL_USUAL_MEMORY_KINDS "mpi,system"

/* The list that `info` asserts, or NULL unless it has one and all in it are supported. */
const char *sl_memory_kinds_asserted(const struct sl_info *info);

/* Sets SL_MEMORY_KINDS_KEY: to the usual kinds, and those of `wanted` that are supported, as the
 * program wrote them. `wanted` may be NULL. */
void sl_memory_kinds_grant(struct sl_info *hints, const char *wanted);

#endif
