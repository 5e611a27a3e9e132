/* One rank stays outside MPI until another, on the same host, has got somewhere without it. */
#ifndef TESTS_MPI_SPARSE_AWAY_H
#define TESTS_MPI_SPARSE_AWAY_H
#include "support/job.h"

#include <signal.h>
#include <unistd.h>

static inline sigset_t recall_signal(void)
{
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGUSR1);
    return set;
}

/* Collective. Returns the process of the rank that will be away. */
static inline pid_t prepare_absence(int absent)
{
    sigset_t set = recall_signal();
    pthread_sigmask(SIG_BLOCK, &set, NULL);
    int pid = getpid();
    MPI_Bcast(&pid, 1, MPI_INT, absent, WORLD);
    return pid;
}

static inline void stay_away(void)
{
    sigset_t set = recall_signal();
    CHECK_EQUAL(sigtimedwait(&set, NULL, &(struct timespec){.tv_sec = 60}), SIGUSR1);
}

static inline void recall(pid_t absent)
{
    CHECK_EQUAL(kill(absent, SIGUSR1), 0);
}

#endif
