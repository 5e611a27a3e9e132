#include "mpi/runtime/runtime.h"

#include "base/settings.h"
#include "boot/boot.h"
#include "mpi/direct/board.h"
#include "mpi/p2p/protocol.h"
#include "stream/vote.h"

#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

/* Enough for a grant, the offer that it lets out, and the answer to that. */
enum { IDLE_ROUNDS = 4 };

_Atomic enum sl_phase sl_phase;

static enum sl_thread_level thread_level;
static pthread_t main_thread;

static sl_status start_layers(void)
{
    sl_status status = sl_boot_start();
    if (status != SL_OK)
        return status;
    sl_report_as_rank(sl_job.rank);
    status = sl_settings_load(environ);
    if (status != SL_OK)
        return status;
    if (sl_job.rank == 0)
        sl_settings_warn_unknown(environ);
    status = sl_engine_start(sl_boards_bytes_each());
    if (status != SL_OK)
        return status;
    sl_p2p_start(thread_level == SL_THREAD_MULTIPLE);
    sl_comms_start(sl_job.rank, sl_job.size);
    sl_boards_start();
    return SL_OK;
}

sl_status sl_init_thread(enum sl_thread_level required, enum sl_thread_level *provided)
{
    if (sl_phase != SL_BEFORE_INIT)
        return sl_fail(SL_ERR_OTHER, "MPI has been %s already",
                       sl_phase == SL_RUNNING ? "initialized" : "finalized");
    thread_level = required;
    main_thread = pthread_self();
    sl_status status = start_layers();
    if (status != SL_OK)
        return status;
    sl_phase = SL_RUNNING;
    *provided = required;
    return SL_OK;
}

sl_status sl_init(void)
{
    enum sl_thread_level provided;
    return sl_init_thread(SL_THREAD_SINGLE, &provided);
}

static bool is_quiet(void *unused SL_UNUSED)
{
    while (sl_engine_run())
        continue;
    return !sl_outbox_has_backlog() && !sl_p2p_is_receiving() && !sl_transport_is_sending();
}

/* A receive that the program has freed may still get its message, and a round moves only as many
 * as there is credit for. Sends that nothing will ever receive hold nobody up. */
static void settle_traffic(void)
{
    if (!sl_vote(sl_p2p_is_receiving() || sl_p2p_has_posted()))
        return;
    uint32_t completions = sl_completions;
    for (int idle_rounds = 0; idle_rounds < IDLE_ROUNDS;) {
        sl_engine_wait(is_quiet, NULL);
        bool has_moved = completions != sl_completions;
        completions = sl_completions;
        idle_rounds = sl_vote(has_moved) ? 0 : idle_rounds + 1;
    }
}

sl_status sl_finalize(void)
{
    sl_transport_begin_closing();
    settle_traffic();
    sl_phase = SL_FINALIZED;
    sl_engine_stop();
    sl_p2p_stop();
    return sl_boot_finish();
}

sl_status sl_initialized(int *flag)
{
    *flag = sl_phase != SL_BEFORE_INIT;
    return SL_OK;
}

sl_status sl_finalized(int *flag)
{
    *flag = sl_phase == SL_FINALIZED;
    return SL_OK;
}

sl_status sl_query_thread(enum sl_thread_level *provided)
{
    *provided = thread_level;
    return SL_OK;
}

sl_status sl_is_thread_main(int *flag)
{
    *flag = pthread_equal(pthread_self(), main_thread) != 0;
    return SL_OK;
}

sl_status sl_abort(struct sl_comm *comm SL_UNUSED, int exit_code)
{
    sl_warn("the program called MPI_Abort with code %d", exit_code);
    sl_end_job(exit_code);
}

void sl_end_job(int exit_code)
{
    fflush(NULL);
    sl_boot_abort(exit_code);
}
