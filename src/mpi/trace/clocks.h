/* Aligning the hosts' clocks with that of rank 0. */
#ifndef SL_MPI_TRACE_CLOCKS_H
#define SL_MPI_TRACE_CLOCKS_H
#include "mpi/types.h"

struct sl_clock_offset {
    int64_t ns;       /* To add to this host's time. */
    int64_t error_ns; /* At most. */
};

/* Collective over a copy of the world. The ranks of a host get one answer. */
sl_status sl_measure_clock_offset(struct sl_comm *comm, struct sl_clock_offset *offset);

#endif
