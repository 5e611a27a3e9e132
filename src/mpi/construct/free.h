/* The program's letting go of a communicator, which waits for its buffered sends. */
#ifndef SL_MPI_CONSTRUCT_FREE_H
#define SL_MPI_CONSTRUCT_FREE_H
#include "mpi/types.h"

/* All of sl_comm_free but the release. */
sl_status sl_comm_let_go(struct sl_comm *comm);

/* Stores NULL. Refuses a predefined communicator. Pending operations keep this one alive. */
sl_status sl_comm_free(struct sl_comm **comm);

#endif
