/* The life of the library in a process: start, thread level, end. */
#ifndef SL_MPI_RUNTIME_H
#define SL_MPI_RUNTIME_H
#include "mpi/types.h"

#include <stdatomic.h>

enum sl_phase { SL_BEFORE_INIT, SL_RUNNING, SL_FINALIZED };
extern _Atomic enum sl_phase sl_phase;

/* These two take no argc and argv. */
sl_status sl_init(void);
sl_status sl_init_thread(enum sl_thread_level required, enum sl_thread_level *provided);
sl_status sl_finalize(void);

sl_status sl_initialized(int *flag);
sl_status sl_finalized(int *flag);
sl_status sl_query_thread(enum sl_thread_level *provided);
sl_status sl_is_thread_main(int *flag);

/* MPI_Abort: says that the program asked for it, and ends the job. */
sl_status sl_abort(struct sl_comm *comm, int exit_code);

/* Ends the whole job, silently, in any phase. */
_Noreturn void sl_end_job(int exit_code);

#endif
