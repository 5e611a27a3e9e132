/* The world model: MPI_Init, MPI_Finalize and the questions about them. */
#ifndef SL_MPI_RUNTIME_WORLD_H
#define SL_MPI_RUNTIME_WORLD_H
#include "mpi/types.h"

/* These two take no argc and argv. */
sl_status sl_init(void);
sl_status sl_init_thread(enum sl_thread_level required, enum sl_thread_level *provided);

/* First deletes the attributes of MPI_COMM_SELF, then those of the other predefined objects. If a
 * callback fails, so does this call, and MPI goes on running. */
sl_status sl_finalize(void);

sl_status sl_initialized(int *flag);
sl_status sl_finalized(int *flag);
sl_status sl_query_thread(enum sl_thread_level *provided);
sl_status sl_is_thread_main(int *flag);

/* MPI_Abort: says that the program asked for it, and ends the job. */
sl_status sl_abort(struct sl_comm *comm, int exit_code);

#endif
