/* Passive-target synchronisation: locks and flushes. */
#include "mpi/rma/passive.h"

#include "mpi/rma/holding.h"
#include "mpi/rma/origin.h"

static bool is_settled(void *argument)
{
    const struct sl_target *target = argument;
    return target->is_open || target->hold == SL_HOLD_LOST;
}

static sl_status refuse_lost_lock(int rank)
{
    return sl_fail(SL_ERR_RMA_SYNC, "an earlier wait for the lock of rank %d has failed", rank);
}

sl_status sl_target_open(struct sl_win *win, struct sl_target *target)
{
    int rank = sl_target_rank(win, target);
    if (win->epoch == SL_STARTED)
        return sl_fail(SL_ERR_RMA_SYNC, "rank %d is not in the group of MPI_Win_start", rank);
    if (win->epoch == SL_LOCKED)
        return sl_fail(SL_ERR_RMA_SYNC, "rank %d is not locked", rank);
    if (win->epoch != SL_LOCKED_ALL)
        return sl_fail(SL_ERR_RMA_SYNC, "no access epoch is open: call MPI_Win_fence, "
                                        "MPI_Win_start, MPI_Win_lock or MPI_Win_lock_all first");
    if (target->hold != SL_NOT_HELD) {
        sl_engine_wait(is_settled, target); /* Another thread is at it. */
        return target->is_open ? SL_OK : refuse_lost_lock(rank);
    }
    sl_status status = sl_hold_take(win, target, SL_LOCK_SHARED);
    target->is_open = status == SL_OK;
    sl_engine_wake_sleepers();
    return status;
}

sl_status sl_win_lock(enum sl_lock_type type, int rank, int assertion, struct sl_win *win)
{
    if (rank == SL_PROC_NULL)
        return SL_OK;
    struct sl_target *target = &win->targets[rank];
    sl_status status = win->epoch == SL_LOCKED ? SL_OK : sl_win_require_no_access(win, false);
    if (status != SL_OK)
        return status;
    if (target->hold == SL_HOLD_LOST)
        return refuse_lost_lock(rank);
    if (target->is_open || target->hold != SL_NOT_HELD)
        return sl_fail(SL_ERR_RMA_SYNC, "rank %d is locked already", rank);
    win->epoch = SL_LOCKED;
    win->is_open_to_all = false;
    win->lock_count++;
    if (!(assertion & SL_MODE_NOCHECK))
        status = sl_hold_take(win, target, type);
    target->is_open = status == SL_OK;
    if (status != SL_OK && --win->lock_count == 0)
        win->epoch = SL_NO_EPOCH;
    return status;
}

sl_status sl_win_unlock(int rank, struct sl_win *win)
{
    if (rank == SL_PROC_NULL)
        return SL_OK;
    struct sl_target *target = &win->targets[rank];
    if (win->epoch != SL_LOCKED || !target->is_open)
        return sl_fail(SL_ERR_RMA_SYNC, "rank %d is not locked by MPI_Win_lock", rank);
    target->is_open = false;
    sl_hold_begin_release(win, target);
    sl_origin_wait(win, target);
    sl_hold_end_release(win, target);
    if (--win->lock_count == 0)
        win->epoch = SL_NO_EPOCH;
    sl_win_attend(win);
    return sl_origin_report(win);
}

sl_status sl_win_lock_all(int assertion, struct sl_win *win)
{
    sl_status status = sl_win_require_no_access(win, false);
    if (status != SL_OK)
        return status;
    win->epoch = SL_LOCKED_ALL;
    win->is_open_to_all = assertion & SL_MODE_NOCHECK;
    /* The program's own loads and stores give no later occasion to take a lock. */
    for (int rank = 0; status == SL_OK && !win->is_open_to_all && rank < win->comm->size; rank++)
        if (win->targets[rank].control || win->targets[rank].base)
            status = sl_target_open(win, &win->targets[rank]);
    if (status != SL_OK)
        sl_win_unlock_all(win);
    return status;
}

sl_status sl_win_unlock_all(struct sl_win *win)
{
    if (win->epoch != SL_LOCKED_ALL)
        return sl_fail(SL_ERR_RMA_SYNC, "the window is not locked by MPI_Win_lock_all");
    for (int rank = 0; rank < win->comm->size; rank++)
        sl_hold_begin_release(win, &win->targets[rank]);
    sl_origin_wait_all(win);
    for (int rank = 0; rank < win->comm->size; rank++) {
        sl_hold_end_release(win, &win->targets[rank]);
        win->targets[rank].is_open = false;
    }
    win->epoch = SL_NO_EPOCH;
    win->is_open_to_all = false;
    sl_win_attend(win);
    return sl_origin_report(win);
}

static sl_status flush(int rank, struct sl_win *win, bool at_target)
{
    if (rank == SL_PROC_NULL)
        return SL_OK;
    struct sl_target *target = &win->targets[rank];
    if (win->epoch != SL_LOCKED_ALL && (win->epoch != SL_LOCKED || !target->is_open))
        return sl_fail(SL_ERR_RMA_SYNC, "rank %d is not locked", rank);
    if (at_target)
        sl_origin_confirm(win, target);
    if (!sl_origin_wait(win, target))
        sl_win_attend(win);
    return sl_origin_report(win);
}

sl_status sl_win_flush(int rank, struct sl_win *win)
{
    return flush(rank, win, true);
}

sl_status sl_win_flush_local(int rank, struct sl_win *win)
{
    return flush(rank, win, false);
}

static sl_status flush_all(struct sl_win *win, bool at_targets)
{
    if (win->epoch != SL_LOCKED_ALL && win->epoch != SL_LOCKED)
        return sl_fail(SL_ERR_RMA_SYNC, "no rank is locked");
    if (at_targets)
        sl_origin_confirm_all(win);
    sl_origin_wait_all(win);
    sl_win_attend(win);
    return sl_origin_report(win);
}

sl_status sl_win_flush_all(struct sl_win *win)
{
    return flush_all(win, true);
}

sl_status sl_win_flush_local_all(struct sl_win *win)
{
    return flush_all(win, false);
}

sl_status sl_win_sync(struct sl_win *win)
{
    sl_win_attend(win);
    return SL_OK;
}
