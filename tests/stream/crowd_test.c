/* One rank needs the agents of all the others at once. */
#include "stream/away.h"

enum { MOST_RANKS = 16 };

JOB_TEST(every_rank_that_is_away_is_summoned)
{
    CHECK(size <= MOST_RANKS);
    pid_t own = getpid(), processes[MOST_RANKS];
    MPI_Request requests[MOST_RANKS];
    block_done_signal();
    MPI_Allgather(&own, sizeof own, MPI_BYTE, processes, sizeof own, MPI_BYTE, WORLD);
    if (rank != 0) {
        MPI_Irecv(&own, sizeof own, MPI_BYTE, 0, 0, WORLD, requests);
        await_signal();
        kill(processes[0], SIGUSR1);
        await_signal();
        MPI_Wait(requests, MPI_STATUS_IGNORE);
        CHECK_EQUAL(own, processes[rank]);
        return;
    }
    /* Each shows that it has left MPI. */
    for (int other = 1; other < size; other++) {
        kill(processes[other], SIGUSR1);
        await_signal();
    }
    for (int other = 1; other < size; other++)
        MPI_Issend(&processes[other], sizeof own, MPI_BYTE, other, 0, WORLD, &requests[other - 1]);
    MPI_Waitall(size - 1, requests, MPI_STATUSES_IGNORE);
    for (int other = 1; other < size; other++)
        kill(processes[other], SIGUSR1);
}
