/* Messages arrive while ranks stay out of MPI. */
#include "support/job.h"

#include <signal.h>
#include <time.h>
#include <unistd.h>

static sigset_t wake_up;

static void hold_signal(void)
{
    sigaddset(&wake_up, SIGUSR1);
    sigprocmask(SIG_BLOCK, &wake_up, NULL);
}

static void stay_away(void)
{
    CHECK_EQUAL(sigtimedwait(&wake_up, NULL, &(struct timespec){.tv_sec = 20}), SIGUSR1);
}

/* A provider may accept a send and move it only when polled again, as ofi_rxd does with the first
 * to each peer. */
JOB_TEST(a_send_arrives_while_its_sender_is_away)
{
    pid_t sender = getpid();
    hold_signal();
    if (rank == 0) {
        MPI_Send(&sender, sizeof sender, MPI_BYTE, 1, 0, WORLD);
        stay_away();
    } else if (rank == 1) {
        MPI_Recv(&sender, sizeof sender, MPI_BYTE, 0, 0, WORLD, MPI_STATUS_IGNORE);
        kill(sender, SIGUSR1);
    }
}

/* Ranks from 2 on are away, and rank 0 has more for them than it has buffers. */
JOB_TEST(ranks_that_are_away_leave_buffers_for_the_rest)
{
    enum { MOST_RANKS = 8, MESSAGES = 40 };
    static MPI_Request requests[MOST_RANKS * MESSAGES];
    pid_t pids[MOST_RANKS] = {getpid()};
    hold_signal();
    if (rank > 0)
        MPI_Ssend(pids, sizeof *pids, MPI_BYTE, 0, 1, WORLD);
    if (rank == 1)
        MPI_Recv(NULL, 0, MPI_BYTE, 0, 2, WORLD, MPI_STATUS_IGNORE);
    if (rank > 1)
        stay_away();
    for (int i = 0; rank > 1 && i < MESSAGES; i++)
        MPI_Recv(NULL, 0, MPI_BYTE, 0, 2, WORLD, MPI_STATUS_IGNORE);
    if (rank > 0)
        return;
    for (int peer = 1; peer < size; peer++)
        MPI_Recv(&pids[peer], sizeof *pids, MPI_BYTE, peer, 1, WORLD, MPI_STATUS_IGNORE);
    usleep(100 * 1000);
    int count = (size - 2) * MESSAGES;
    for (int i = 0; i < count; i++)
        MPI_Isend(NULL, 0, MPI_BYTE, 2 + i / MESSAGES, 2, WORLD, &requests[i]);
    MPI_Ssend(NULL, 0, MPI_BYTE, 1, 2, WORLD);
    for (int peer = 2; peer < size; peer++)
        kill(pids[peer], SIGUSR1);
    MPI_Waitall(count, requests, MPI_STATUSES_IGNORE);
}
