/* Shortcuts: within a host, a rank gathers a part straight into the array of the rank that it is
 * for, and then sends an empty message in its stead. That spares both copies through the transport.
 * The receiver posts the same receive either way, so it need not know which was done.
 *
 * Nothing says "my array is free again". A part has a shortcut only if one comes back the other way
 * in the same layer, and that one says it: a rank sends a stage's parts only after its last look at
 * the stage's array, and its first parts of a run only after the end of the run before. */
#ifndef SL_MPI_SPARSE_SHORTCUT_H
#define SL_MPI_SPARSE_SHORTCUT_H
#include "mpi/sparse/exchange.h"

/* Collective, and before the first run. It pays only if there will be several. */
void sl_shortcuts_open(struct sl_sparse_exchange *exchange);

#endif
