/* Rank 1 borrows credit from rank 0 and stays out of MPI, with nothing unfinished, until rank 0 has
 * got the credit back. No call of MPI's shows an account, so this is linked with the layers. */
#include "base/clock.h"
#include "mpi/coll/coll.h"
#include "mpi/p2p/request.h"
#include "mpi/phase/phase.h"
#include "mpi/runtime/world.h"
#include "stream/flow.h"

#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

enum { LENDER, BORROWER, MESSAGES = 3000, PARKING_NS = 50 * SL_NS_PER_MS };

static void await_signal(const sigset_t *signals)
{
    unsigned depth = sl_engine_step_out();
    if (sigtimedwait(signals, NULL, &(struct timespec){.tv_sec = 20}) != SIGUSR1)
        sl_die("the other rank has not got through");
    sl_engine_step_in(depth);
}

static pid_t swap_ids(int other)
{
    pid_t own = getpid(), others;
    sl_insist(sl_send(&own, sizeof own, SL_BYTE, other, 0, SL_COMM_WORLD));
    sl_insist(sl_recv(&others, sizeof others, SL_BYTE, other, 0, SL_COMM_WORLD, NULL));
    return others;
}

static void borrow(const sigset_t *signals)
{
    for (int i = 0; i < MESSAGES; i++)
        sl_insist(sl_send(NULL, 0, SL_BYTE, LENDER, 0, SL_COMM_WORLD));
    kill(swap_ids(LENDER), SIGUSR1);
    await_signal(signals);
}

static void lend(const sigset_t *signals)
{
    for (int i = 0; i < MESSAGES; i++)
        sl_insist(sl_recv(NULL, 0, SL_BYTE, BORROWER, 0, SL_COMM_WORLD, NULL));
    pid_t borrower = swap_ids(BORROWER);
    await_signal(signals);
    nanosleep(&(struct timespec){.tv_nsec = PARKING_NS}, NULL);

    struct sl_pool *pool = &sl_pools[SL_ENVELOPES];
    struct sl_account *account = &pool->accounts[BORROWER];
    if (account->credit <= pool->base)
        sl_die("nothing has been lent");
    pool->terms.recall(pool, BORROWER);
    for (struct sl_waiter waiter = {0}; account->credit > pool->base;)
        sl_engine_step(&waiter);
    kill(borrower, SIGUSR1);
}

int main(void)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGUSR1);
    sigprocmask(SIG_BLOCK, &signals, NULL);
    sl_engine_enter();
    sl_insist(sl_init());
    for (int round = 0; round < 2; round++) {
        if (SL_COMM_WORLD->rank == LENDER)
            lend(&signals);
        else if (SL_COMM_WORLD->rank == BORROWER)
            borrow(&signals);
        sl_insist(sl_barrier(SL_COMM_WORLD));
    }
    sl_insist(sl_finalize());
    sl_engine_leave();
    return EXIT_SUCCESS;
}
