/* The program's threads that are not blocked in the library, and so might yet send. */
#ifndef SL_MPI_DEADLOCK_THREADS_H
#define SL_MPI_DEADLOCK_THREADS_H

enum sl_other_threads {
    SL_NO_OTHER_THREADS, /* Or none that may call MPI meanwhile. */
    SL_IDLE_THREADS,     /* No call of this has seen any of them run for SLUICE_SUSPECT_MS. */
    SL_BUSY_THREADS
};

/* Those beside the threads of sl_long_awaits. */
enum sl_other_threads sl_look_at_other_threads(void);

#endif
