/* One-sided calls. The accesses to one target share an id until a call completes them together, so
 * that memory does not grow with their number. One that has a request has an id of its own. */
#include "base/memory.h"
#include "mpi/rma/window.h"
#include "mpi/trace/hooks.h"
#include "mpi/trace/objects.h"
#include "mpi/trace/requests.h"

enum { FULL_SYNC = OTF2_RMA_SYNC_LEVEL_PROCESS | OTF2_RMA_SYNC_LEVEL_MEMORY, LOCK_ID = 0 };

struct sl_traced_win {
    uint32_t number;
    uint32_t posted_group, started_group;
    uint64_t open_ids[]; /* For each target, or 0. */
};

static void record_collective(const struct sl_traced_win *traced, OTF2_CollectiveOp op)
{
    SL_RECORD(RmaCollectiveEnd, SL_AT_PRESENT, op, FULL_SYNC, traced->number,
              OTF2_COLLECTIVE_ROOT_NONE, 0, 0);
}

void sl_trace_window(struct sl_win *win)
{
    uint32_t number = sl_trace_comm(win->comm);
    if (number == SL_UNTRACED)
        return;
    win->traced =
        sl_alloc_zeroed(1, sizeof *win->traced + (size_t)win->comm->size * sizeof(uint64_t));
    win->traced->number = number;
    SL_RECORD(RmaCollectiveBegin, SL_AT_ENTRY);
    SL_RECORD(RmaWinCreate, SL_AT_PRESENT, number);
    record_collective(win->traced, OTF2_COLLECTIVE_OP_CREATE_HANDLE);
}

static void record_access(enum sl_traced_access access, uint32_t win, uint32_t rank, uint64_t bytes,
                          const struct sl_op *op, uint64_t id)
{
    if (access == SL_TRACED_PUT)
        SL_RECORD(RmaPut, SL_AT_ENTRY, win, rank, bytes, id);
    else if (access == SL_TRACED_GET)
        SL_RECORD(RmaGet, SL_AT_ENTRY, win, rank, bytes, id);
    else if (access == SL_TRACED_ACCUMULATE)
        SL_RECORD(RmaAtomic, SL_AT_ENTRY, win, rank, OTF2_RMA_ATOMIC_TYPE_ACCUMULATE, bytes, 0, id);
    else if (access == SL_TRACED_SWAP)
        SL_RECORD(RmaAtomic, SL_AT_ENTRY, win, rank, OTF2_RMA_ATOMIC_TYPE_COMPARE_AND_SWAP,
                  2 * bytes, bytes, id);
    else
        SL_RECORD(RmaAtomic, SL_AT_ENTRY, win, rank, OTF2_RMA_ATOMIC_TYPE_FETCH_AND_ACCUMULATE,
                  op == &sl_predefined_ops[SL_OP_NO_OP] ? 0 : bytes, bytes, id);
}

void sl_trace_access(enum sl_traced_access access, int rank, sl_count count,
                     const struct sl_datatype *type, const struct sl_op *op, struct sl_win *win,
                     struct sl_request *request)
{
    struct sl_traced_win *traced = win->traced;
    if (!traced || rank == SL_PROC_NULL)
        return;
    uint64_t own_id = 0, *id = request ? &own_id : &traced->open_ids[rank];
    if (!*id)
        *id = sl_trace_new_id();
    record_access(access, traced->number, (uint32_t)rank, (uint64_t)(count * type->size), op, *id);
    if (request)
        sl_trace_note_request(request, (struct sl_request_note){.parts = SL_PART_ACCESS,
                                                                .comm = traced->number,
                                                                .id = own_id});
}

void sl_trace_flush(int rank, struct sl_win *win)
{
    struct sl_traced_win *traced = win->traced;
    if (!traced || rank == SL_PROC_NULL)
        return;
    int end = rank == SL_ANY_SOURCE ? win->comm->size : rank + 1;
    for (int target = SL_MAX(rank, 0); target < end; target++) {
        if (traced->open_ids[target])
            SL_RECORD(RmaOpCompleteNonBlocking, SL_AT_PRESENT, traced->number,
                      traced->open_ids[target]);
        traced->open_ids[target] = 0;
    }
}

void sl_trace_fence(struct sl_win *win)
{
    if (!win->traced)
        return;
    SL_RECORD(RmaCollectiveBegin, SL_AT_ENTRY);
    sl_trace_flush(SL_ANY_SOURCE, win);
    record_collective(win->traced, OTF2_COLLECTIVE_OP_BARRIER);
}

void sl_trace_post(const struct sl_group *group, struct sl_win *win)
{
    if (!win->traced)
        return;
    win->traced->posted_group = sl_trace_group(group);
    SL_RECORD(RmaGroupSync, SL_AT_PRESENT, OTF2_RMA_SYNC_LEVEL_NONE, win->traced->number,
              win->traced->posted_group);
}

void sl_trace_wait(const int *is_over, struct sl_win *win)
{
    if (win->traced && (!is_over || *is_over))
        SL_RECORD(RmaGroupSync, SL_AT_PRESENT, FULL_SYNC, win->traced->number,
                  win->traced->posted_group);
}

void sl_trace_start_epoch(const struct sl_group *group, struct sl_win *win)
{
    if (!win->traced)
        return;
    win->traced->started_group = sl_trace_group(group);
    SL_RECORD(RmaGroupSync, SL_AT_PRESENT, OTF2_RMA_SYNC_LEVEL_PROCESS, win->traced->number,
              win->traced->started_group);
}

void sl_trace_complete(struct sl_win *win)
{
    sl_trace_flush(SL_ANY_SOURCE, win);
    if (win->traced)
        SL_RECORD(RmaGroupSync, SL_AT_PRESENT, FULL_SYNC, win->traced->number,
                  win->traced->started_group);
}

static uint32_t remote_of(int rank)
{
    return rank == SL_ANY_SOURCE ? OTF2_UNDEFINED_UINT32 : (uint32_t)rank;
}

void sl_trace_lock(enum sl_lock_type type, int rank, struct sl_win *win)
{
    if (!win->traced || rank == SL_PROC_NULL)
        return;
    OTF2_LockType lock = type == SL_LOCK_SHARED ? OTF2_LOCK_SHARED : OTF2_LOCK_EXCLUSIVE;
    SL_RECORD(RmaRequestLock, SL_AT_ENTRY, win->traced->number, remote_of(rank), LOCK_ID, lock);
    SL_RECORD(RmaAcquireLock, SL_AT_PRESENT, win->traced->number, remote_of(rank), LOCK_ID, lock);
}

void sl_trace_unlock(int rank, struct sl_win *win)
{
    sl_trace_flush(rank, win);
    if (win->traced && rank != SL_PROC_NULL)
        SL_RECORD(RmaReleaseLock, SL_AT_PRESENT, win->traced->number, remote_of(rank), LOCK_ID);
}

void sl_trace_sync(struct sl_win *win)
{
    if (win->traced)
        SL_RECORD(RmaSync, SL_AT_PRESENT, win->traced->number, (uint32_t)win->comm->rank,
                  OTF2_RMA_SYNC_TYPE_MEMORY);
}

sl_status sl_traced_win_free(struct sl_win **handle)
{
    struct sl_win *win = *handle;
    if (!win->traced)
        return sl_win_free(handle);
    /* This also notes a name that the window has been given. */
    struct sl_traced_win traced = {.number = sl_trace_comm(win->comm)};
    sl_status status = sl_win_free(handle);
    if (!*handle) {
        SL_RECORD(RmaCollectiveBegin, SL_AT_ENTRY);
        SL_RECORD(RmaWinDestroy, SL_AT_PRESENT, traced.number);
        record_collective(&traced, OTF2_COLLECTIVE_OP_DESTROY_HANDLE);
    }
    return status;
}
