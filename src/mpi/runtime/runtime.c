#include "mpi/runtime/runtime.h"

#include "base/clock.h"
#include "base/events.h"
#include "base/flush.h"
#include "base/settings.h"
#include "boot/boot.h"
#include "mpi/coll/choice/share.h"
#include "mpi/coll/plan.h"
#include "mpi/coll/watch.h"
#include "mpi/deadlock/deadlock.h"
#include "mpi/direct/board.h"
#include "mpi/dynamic/names.h"
#include "mpi/dynamic/port.h"
#include "mpi/dynamic/spawn.h"
#include "mpi/fault/watch.h"
#include "mpi/p2p/attached.h"
#include "mpi/p2p/callers.h"
#include "mpi/p2p/errand.h"
#include "mpi/p2p/protocol.h"
#include "mpi/p2p/receive.h"
#include "mpi/p2p/request_needs.h"
#include "mpi/p2p/snapshot.h"
#include "mpi/partitioned/partitioned.h"
#include "mpi/phase/phase.h"
#include "mpi/runtime/leaks.h"
#include "mpi/runtime/stalled.h"
#include "mpi/trace/trace.h"
#include "mpi/traffic/reporting.h"

#include <stdlib.h>
#include <unistd.h>

/* Enough for a grant, the offer that it lets out, and the answer to that. */
enum { IDLE_ROUNDS = 4 };

enum { START_POLL_US = 1000 };

static int user_count;
static pid_t staying_pid; /* Set while the layers are to stay up until this process exits. */
static bool is_exiting;

static sl_status start_layers(void)
{
    sl_status status = sl_boot_start();
    if (status != SL_OK)
        return status;
    sl_report_as_rank(sl_job.rank);
    status = sl_settings_load(environ);
    if (status != SL_OK)
        return status;
    sl_logbook_open(sl_job.rank, sl_job.size, sl_job.has_live_store);
    if (sl_job.rank == 0)
        sl_settings_warn_unknown(environ);
    status = sl_choices_publish();
    if (status == SL_OK)
        status = sl_engine_start(sl_boards_bytes_each());
    if (status == SL_OK)
        status = sl_choices_adopt();
    if (status != SL_OK)
        return status;
    sl_p2p_start();
    sl_engine_on_stall = sl_attend_to_stall;
    sl_deadlock_start();
    sl_partitioned_start();
    sl_plan_forget(SL_COMM_WORLD);
    sl_plan_forget(SL_COMM_SELF);
    sl_comms_start(sl_job.rank, sl_job.size);
    sl_boards_start();
    sl_faults_start();
    sl_snapshots_start();
    sl_event_raise((struct sl_event){.type = SL_EVENT_STARTED});
    sl_logbook.job_id = sl_job.id;
    status = sl_meet_parents();
    return status == SL_OK ? sl_reporting_start() : status;
}

static sl_status stop_layers(void)
{
    sl_layers = SL_LAYERS_STOPPING;
    sl_reporting_finish();
    if (sl_settings.check)
        sl_report_leaks();
    sl_snapshots_stop();
    sl_names_stop();
    sl_ports_stop();
    sl_engine_stop();
    sl_faults_stop();
    sl_deadlock_stop();
    sl_partitioned_stop();
    sl_runs_stop();
    sl_p2p_stop();
    sl_layers = SL_LAYERS_DOWN;
    staying_pid = 0;
    sl_logbook.is_finalized = true;
    return sl_boot_finish();
}

/* A start gives up the engine while it waits for other ranks, which lets another thread in. */
static void let_start_finish(void)
{
    while (sl_layers == SL_LAYERS_STARTING) {
        unsigned depth = sl_engine_step_out();
        usleep(START_POLL_US);
        sl_engine_step_in(depth);
    }
}

sl_status sl_runtime_join(enum sl_thread_level level)
{
    let_start_finish();
    if (sl_layers == SL_LAYERS_BROKEN)
        return sl_fail(SL_ERR_OTHER, "MPI has failed to start, and cannot try again");
    if (sl_layers == SL_LAYERS_STOPPING)
        return sl_fail(SL_ERR_OTHER, "another thread is finalizing MPI");
    if (sl_layers == SL_LAYERS_DOWN) {
        sl_layers = SL_LAYERS_STARTING;
        int64_t since_ns = sl_now_ns();
        sl_status status = start_layers();
        if (status == SL_OK && sl_job.is_traced)
            status = sl_trace_start(sl_settings.trace, since_ns);
        if (status != SL_OK) {
            sl_layers = SL_LAYERS_BROKEN;
            return status;
        }
        sl_layers = SL_LAYERS_UP;
    }
    if (level == SL_THREAD_MULTIPLE)
        sl_p2p_expect_threads();
    user_count++;
    sl_phase = SL_RUNNING;
    sl_detours &= ~SL_DETOUR_NOT_RUNNING;
    return SL_OK;
}

static void remove_user(void)
{
    if (--user_count > 0)
        return;
    sl_phase = SL_FINALIZED;
    sl_detours |= SL_DETOUR_NOT_RUNNING;
}

static bool is_quiet(void *unused SL_UNUSED)
{
    while (sl_engine_run())
        continue;
    return !sl_outbox_has_backlog() && !sl_p2p_is_receiving() && !sl_transport_is_sending();
}

static bool expects_traffic(void)
{
    return sl_p2p_is_receiving() || sl_posted_count() > 0 || sl_has_errands();
}

/* A receive that the program has freed may still get its message, and a round moves only as many
 * as there is credit for. Sends that nothing will ever receive hold nobody up. */
static void settle_traffic(void)
{
    uint32_t completions = sl_completions;
    for (int idle_rounds = 0; idle_rounds < IDLE_ROUNDS;) {
        sl_engine_wait(is_quiet, NULL);
        bool has_moved = completions != sl_completions;
        completions = sl_completions;
        idle_rounds = sl_vote_to_finalize(has_moved) ? 0 : idle_rounds + 1;
    }
}

static sl_status part_from_job(void)
{
    sl_trace_stop();
    sl_layers = SL_LAYERS_STOPPING;
    sl_transport_begin_closing();
    if (sl_vote_to_finalize(expects_traffic()))
        settle_traffic();
    return stop_layers();
}

/* A session that a later exit handler finalizes does the parting itself. */
static void part_at_exit(void)
{
    if (getpid() != staying_pid)
        return;
    sl_flush_streams();
    sl_engine_enter();
    is_exiting = true;
    if (user_count == 0 && part_from_job() != SL_OK)
        sl_warn("%s", sl_failure_text());
    sl_engine_leave();
}

static sl_status stay_until_exit(void)
{
    if (is_exiting)
        return user_count == 0 ? part_from_job() : SL_OK;
    if (!staying_pid && atexit(part_at_exit) != 0)
        return sl_fail(SL_ERR_NO_MEM, "cannot register an exit handler");
    staying_pid = getpid();
    return SL_OK;
}

/* A request that the program has freed, or a buffered send. */
static bool is_leftover(const struct sl_request *request, const void *session)
{
    return request->on_done && request->comm->group->session == *(const uint64_t *)session;
}

static bool is_leftover_between_jobs(const struct sl_request *request, const void *session)
{
    return is_leftover(request, session) && sl_group_has_outsiders(request->comm->remote);
}

/* Waits for them. The program may release their buffers once its call has returned, even with an
 * error, so the receives are then withdrawn. */
static sl_status finish_leftovers(bool (*matters)(const struct sl_request *, const void *),
                                  uint64_t session)
{
    sl_status status = sl_await_requests(matters, &session);
    if (status == SL_OK)
        return SL_OK;
    for (struct sl_request *request = NULL; (request = sl_next_pending_request(request));)
        if (request->kind == SL_RECEIVE && matters(request, &session) &&
            !sl_key_is_collective(request->receive.entry.key))
            sl_receive_cancel(request);
    return status;
}

sl_status sl_runtime_leave_session(uint64_t session)
{
    sl_status status = finish_leftovers(is_leftover, session);
    remove_user();
    sl_status last_status = stay_until_exit();
    return last_status != SL_OK ? last_status : status;
}

/* A job with no sessions and no stray receives gets by with one vote. */
sl_status sl_runtime_leave_world(void)
{
    /* Other jobs take no part in the votes, and may be yet to receive what was sent to them. */
    sl_status status =
        sl_transport_is_open() ? finish_leftovers(is_leftover_between_jobs, SL_WORLD_MODEL) : SL_OK;
    sl_trace_stop();
    bool uses_sessions = user_count > 1 || staying_pid;
    if (!uses_sessions) {
        sl_layers = SL_LAYERS_STOPPING;
        sl_transport_begin_closing();
    }
    bool stays = false;
    if (sl_vote_to_finalize(uses_sessions || expects_traffic())) {
        stays = sl_vote_to_finalize(uses_sessions);
        /* The traffic of an open session need never settle. */
        if (stays && sl_vote_to_finalize(user_count > 1))
            status = finish_leftovers(is_leftover, SL_WORLD_MODEL);
        else
            settle_traffic();
    }
    remove_user();
    if (user_count == 0)
        sl_attached_retire();
    sl_layers = SL_LAYERS_UP;
    sl_status last_status = stays ? stay_until_exit() : stop_layers();
    return last_status != SL_OK ? last_status : status;
}
