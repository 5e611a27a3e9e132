/* One rank stays out of MPI until the other, which needs it to move data, signals that it is done.
 * Only the agent can get them there. */
#include "support/pattern.h"

#include <signal.h>
#include <time.h>
#include <unistd.h>

enum { BYTES = 3 << 20 };

static pid_t other_process;
static sigset_t done_signal;

static void meet(void)
{
    pid_t own = getpid();
    sigemptyset(&done_signal);
    sigaddset(&done_signal, SIGUSR1);
    sigprocmask(SIG_BLOCK, &done_signal, NULL);
    MPI_Sendrecv(&own, sizeof own, MPI_BYTE, 1 - rank, 0, &other_process, sizeof own, MPI_BYTE,
                 1 - rank, 0, WORLD, MPI_STATUS_IGNORE);
}

static void transfer_while_away(int away, int sender, int number)
{
    unsigned char *data = pattern_new(rank == sender ? number : -1, BYTES);
    MPI_Request request;
    meet();
    if (rank == sender)
        MPI_Issend(data, BYTES, MPI_BYTE, 1 - rank, 1, WORLD, &request);
    else
        MPI_Irecv(data, BYTES, MPI_BYTE, 1 - rank, 1, WORLD, &request);
    if (rank == away)
        CHECK_EQUAL(sigtimedwait(&done_signal, NULL, &(struct timespec){.tv_sec = 60}), SIGUSR1);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    if (rank != away)
        kill(other_process, SIGUSR1);
    CHECK(pattern_holds(data, number, 0, BYTES));
    free(data);
}

JOB_TEST(a_transfer_finishes_while_either_side_is_away)
{
    for (int round = 0; round < 24; round++)
        transfer_while_away(round % 2, round / 2 % 2, round);
}

JOB_TEST(an_agent_that_has_parked_comes_back)
{
    for (int round = 0; round < 4; round++) {
        nanosleep(&(struct timespec){.tv_nsec = 60000000}, NULL);
        transfer_while_away(round % 2, round / 2, round);
    }
}
