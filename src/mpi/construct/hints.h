/* The hints that a communicator keeps: the standard's assertions, its kinds of memory, and
 * Sluice's own keys. It drops the others. */
#ifndef SL_MPI_CONSTRUCT_HINTS_H
#define SL_MPI_CONSTRUCT_HINTS_H
#include "mpi/comm/comm.h"
#include "mpi/info/info.h"

/* Those of the sparse allreduce, which checks them. */
#define SL_DEGREES_KEY "sluice_sparse_degrees"
#define SL_REPLICAS_KEY "sluice_sparse_replicas"

/* The value that the program gave, or NULL. */
static inline const char *sl_comm_hint(const struct sl_comm *comm, const char *key)
{
    return sl_info_find(comm->hints, key);
}

/* The value of "mpi_memory_alloc_kinds" for the communicator, and for its windows and files. */
const char *sl_memory_kinds(const struct sl_comm *comm);

/* Changes the hints that `info` names. It is local, and if a value is wrong changes none. */
sl_status sl_comm_set_info(struct sl_comm *comm, const struct sl_info *info);
sl_status sl_comm_get_info(const struct sl_comm *comm, struct sl_info **info);

#endif
