#include "mpi/io/shared.h"

#include "mpi/coll/coll.h"
#include "mpi/op/op.h"
#include "mpi/rma/rma.h"

#define COUNT (&sl_predefined_datatypes[SL_TYPE_COUNT])

static sl_status update(struct sl_file *file, enum sl_predefined_op op, sl_count operand,
                        sl_count *before)
{
    if (!file->shared.win) {
        *before = file->shared.lone;
        file->shared.lone =
            op == SL_OP_SUM ? (sl_count)((uint64_t)*before + (uint64_t)operand) : operand;
        return SL_OK;
    }
    sl_status status =
        sl_fetch_and_op(&operand, before, COUNT, 0, 0, &sl_predefined_ops[op], file->shared.win);
    return status == SL_OK ? sl_win_flush(0, file->shared.win) : status;
}

sl_status sl_shared_open(struct sl_file *file, sl_count value)
{
    file->shared.lone = value;
    if (file->comm->size == 1)
        return SL_OK;
    bool is_home = file->comm->rank == 0;
    void *counter;
    sl_status status = sl_win_allocate(is_home ? sizeof value : 0, sizeof value, NULL, file->comm,
                                       &counter, &file->shared.win);
    if (status != SL_OK)
        return status;
    if (is_home)
        *(sl_count *)counter = value;
    return sl_agree(file->comm, sl_win_lock_all(SL_MODE_NOCHECK, file->shared.win));
}

sl_status sl_shared_close(struct sl_file *file)
{
    if (!file->shared.win)
        return SL_OK;
    sl_status status = sl_win_unlock_all(file->shared.win);
    return status == SL_OK ? sl_win_free(&file->shared.win) : status;
}

sl_status sl_shared_add(struct sl_file *file, sl_count etypes, sl_count *before)
{
    return update(file, SL_OP_SUM, etypes, before);
}

sl_status sl_shared_replace(struct sl_file *file, sl_count value, sl_count *before)
{
    return update(file, SL_OP_REPLACE, value, before);
}

sl_status sl_shared_add_in_order(struct sl_file *file, sl_count etypes, sl_count *start)
{
    /* Only the last rank learns the total, and only once all have come. */
    struct sl_comm *comm = file->comm;
    sl_count through_own = 0, base = 0;
    sl_status status =
        sl_scan(&etypes, &through_own, 1, COUNT, &sl_predefined_ops[SL_OP_SUM], comm);
    if (status == SL_OK && comm->rank == comm->size - 1)
        status = sl_shared_add(file, through_own, &base);
    sl_bcast(&base, 1, COUNT, comm->size - 1, comm);
    *start = base + through_own - etypes;
    return status;
}
