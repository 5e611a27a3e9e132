#ifndef TESTS_MPI_DEADLOCK_PAUSE_H
#define TESTS_MPI_DEADLOCK_PAUSE_H
#include <time.h>

static inline void pause_for_ms(long ms)
{
    nanosleep(&(struct timespec){ms / 1000, ms % 1000 * 1000 * 1000}, NULL);
}

#endif
