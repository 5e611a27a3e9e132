/* The ranks of a file, as aggregators are chosen from them. */
#ifndef SL_MPI_IO_ROSTER_H
#define SL_MPI_IO_ROSTER_H
#include "mpi/types.h"

struct sl_roster {
    int *ranks; /* The first rank of each host, then the second of each, and so on. */
    int host_count;
};

/* Collective. The caller frees `ranks`. */
sl_status sl_roster_make(struct sl_comm *comm, struct sl_roster *roster);

#endif
