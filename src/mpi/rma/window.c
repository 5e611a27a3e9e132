#include "mpi/rma/window.h"

#include "mpi/blame/blame.h"
#include "mpi/coll/coll.h"
#include "mpi/rma/holding.h"
#include "mpi/rma/origin.h"
#include "stream/agent.h"
#include "stream/engine.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { CALLS_BETWEEN_PAUSES = 16 };

struct sl_table sl_wins = SL_TABLE("windows", struct sl_win, NULL, 0);

sl_status sl_target_map(struct sl_target *target)
{
    target->view = sl_region_map(target->place, (size_t)target->bytes, 1);
    if (!target->view)
        return sl_fail(SL_ERR_NO_MEM, "cannot map the target's %" PRId64 " bytes: %s",
                       target->bytes, strerror(errno));
    target->base = sl_region_start(target->view) + (target->place - target->view->place);
    return SL_OK;
}

sl_status sl_win_require_no_access(const struct sl_win *win, bool ends_fence)
{
    static const char *const unended[] = {
        [SL_FENCED] = "operations since MPI_Win_fence await the next one",
        [SL_STARTED] = "MPI_Win_start has had no MPI_Win_complete",
        [SL_LOCKED] = "MPI_Win_lock has had no MPI_Win_unlock",
        [SL_LOCKED_ALL] = "MPI_Win_lock_all has had no MPI_Win_unlock_all"};
    if (win->epoch == SL_NO_EPOCH || (win->epoch == SL_FENCED && (ends_fence || !win->is_used)))
        return SL_OK;
    return sl_fail(SL_ERR_RMA_SYNC, "an access epoch is open: %s", unended[win->epoch]);
}

sl_status sl_win_require_at_most_fenced(const struct sl_win *win)
{
    if (win->is_posted)
        return sl_fail(SL_ERR_RMA_SYNC,
                       "an exposure epoch is open: MPI_Win_post has had no MPI_Win_wait");
    return sl_win_require_no_access(win, true);
}

static bool never(void *unused SL_UNUSED)
{
    return false;
}

void sl_win_attend(struct sl_win *win)
{
    /* C11's fence is the same instruction, but gcc refuses it under ThreadSanitizer. */
    __sync_synchronize();
    if (++win->quiet_calls % CALLS_BETWEEN_PAUSES == 0)
        sl_engine_test(never, NULL);
    else if (win->has_messages)
        sl_engine_catch_up();
}

/* The lowest rank that has memory for this one to load, or else 0. */
static int first_with_memory(const struct sl_win *win)
{
    for (int rank = 0; rank < win->comm->size; rank++) {
        const struct sl_target *target = &win->targets[rank];
        if (target->bytes > 0 && (target->base || target->is_direct))
            return rank;
    }
    return 0;
}

sl_status sl_win_shared_query(struct sl_win *win, int rank, sl_count *bytes, sl_count *unit,
                              void **base)
{
    struct sl_target *target = &win->targets[rank == SL_PROC_NULL ? first_with_memory(win) : rank];
    if (target->is_direct && !target->base && target->bytes > 0) {
        sl_status status = sl_target_map(target);
        if (status != SL_OK)
            return status;
    }
    *bytes = target->base ? target->bytes : 0;
    *unit = target->unit;
    *base = target->base;
    return SL_OK;
}

sl_status sl_win_get_group(struct sl_win *win, struct sl_group **group)
{
    return sl_comm_group(win->comm, group);
}

void sl_win_destroy(struct sl_win *win)
{
    if (win->has_messages)
        sl_agent_remove_duty();
    for (int rank = 0; rank < win->comm->size; rank++) {
        sl_region_close(win->targets[rank].view);
        free(win->targets[rank].channel);
    }
    free(win->targets);
    free(win->traced);
    sl_drop_borne_claims(win);
    sl_ranges_clear(&win->attached, free);
    sl_region_close(win->region);
    sl_info_release(win->hints);
    sl_name_free(&win->name);
    sl_errors_close(&win->errors);
    win->comm->acts_for = NULL;
    sl_comm_release(win->comm);
    sl_table_delete(&sl_wins, win);
}

sl_status sl_win_free(struct sl_win **handle)
{
    struct sl_win *win = *handle;
    sl_status status = sl_win_require_at_most_fenced(win);
    if (status == SL_OK)
        status = sl_attributes_clear(&win->attributes, win);
    if (status != SL_OK)
        return status;
    /* Programs leave out their last fence, and lose nothing by it. */
    sl_origin_confirm_all(win);
    sl_origin_wait_all(win);
    sl_declare(win->comm, SL_FORM_WIN_FREE);
    status = sl_barrier(win->comm);
    if (status != SL_OK)
        return status;
    /* The others have freed theirs, so a refused operation cannot keep this one alive. */
    status = sl_origin_report(win);
    if (status != SL_OK)
        sl_blame_errors(&win->errors);
    sl_win_destroy(win);
    *handle = NULL;
    return status;
}
