/* A provider may accept a send and move it only when polled again, as ofi_rxd does with the first
 * to each peer. The message must arrive even so, while its sender stays out of MPI. */
#include "support/job.h"

#include <signal.h>
#include <time.h>
#include <unistd.h>

JOB_TEST(a_send_arrives_while_its_sender_is_away)
{
    pid_t sender = getpid();
    if (rank == 0) {
        sigset_t arrived;
        sigemptyset(&arrived);
        sigaddset(&arrived, SIGUSR1);
        sigprocmask(SIG_BLOCK, &arrived, NULL);
        MPI_Send(&sender, sizeof sender, MPI_BYTE, 1, 0, WORLD);
        CHECK_EQUAL(sigtimedwait(&arrived, NULL, &(struct timespec){.tv_sec = 20}), SIGUSR1);
    } else {
        MPI_Recv(&sender, sizeof sender, MPI_BYTE, 0, 0, WORLD, MPI_STATUS_IGNORE);
        kill(sender, SIGUSR1);
    }
}
