/* An end travels the distance to its owner one binary digit at a time, as in Bruck's all-to-all.
 * A rank thus talks to 2 log P others, and holds nothing whose size depends on P. */
#include "mpi/topology/edge_ends.h"

#include "base/memory.h"
#include "mpi/coll/operation.h"
#include "mpi/comm/comm.h"
#include "mpi/comm/health.h"
#include "mpi/datatype/datatype.h"
#include "mpi/p2p/batch.h"

#include <stdlib.h>

static int distance_up(int from, int to, int size)
{
    return to >= from ? to - from : to - from + size;
}

/* Takes out those whose way still has this digit. */
static struct sl_edge_ends take_leaving(struct sl_edge_ends *held, int digit,
                                        const struct sl_comm *comm)
{
    struct sl_edge_ends leaving = {sl_resize(NULL, held->count, sizeof *held->ends), 0};
    size_t staying = 0;
    for (size_t i = 0; i < held->count; i++) {
        if (distance_up(comm->rank, held->ends[i].owner, comm->size) & digit)
            leaving.ends[leaving.count++] = held->ends[i];
        else
            held->ends[staying++] = held->ends[i];
    }
    held->count = staying;
    return leaving;
}

static sl_status pass_on(struct sl_edge_ends *held, int digit, int tag, struct sl_comm *comm)
{
    int above = distance_up(comm->size - digit, comm->rank, comm->size);
    int below = distance_up(digit, comm->rank, comm->size);
    struct sl_edge_ends leaving = take_leaving(held, digit, comm);
    sl_count leaving_bytes = (sl_count)(leaving.count * sizeof *leaving.ends), coming_bytes = 0;

    struct sl_batch length = {0}, rest = {0};
    sl_batch_receive(&length, &coming_bytes, sizeof coming_bytes, SL_BYTE, below, tag, comm);
    sl_batch_send(&rest, &leaving_bytes, sizeof leaving_bytes, SL_BYTE, above, tag, comm);
    if (leaving_bytes > 0)
        sl_batch_send(&rest, leaving.ends, leaving_bytes, SL_BYTE, above, tag, comm);
    sl_batch_wait(&length);
    if (length.status == SL_OK && coming_bytes > 0) {
        size_t staying = held->count;
        held->count += (size_t)coming_bytes / sizeof *held->ends;
        held->ends = sl_resize(held->ends, held->count, sizeof *held->ends);
        sl_batch_receive(&rest, held->ends + staying, coming_bytes, SL_BYTE, below, tag, comm);
    }
    sl_batch_wait(&rest);
    free(leaving.ends);
    if (sl_is_fault(length.status) || sl_is_fault(rest.status))
        return sl_fail_for_fault(sl_collective_fault(comm), comm, SL_ANY_SOURCE);
    if (length.status != SL_OK || rest.status != SL_OK)
        return sl_fail(SL_ERR_TRUNCATE, "rank %d is in another collective call", below);
    return SL_OK;
}

static int by_giver_then_place(const void *left_end, const void *right_end)
{
    const struct sl_edge_end *left = left_end, *right = right_end;
    return left->giver != right->giver ? left->giver - right->giver : left->place - right->place;
}

sl_status sl_deliver_edge_ends(struct sl_edge_ends *held, struct sl_comm *comm)
{
    int tag = sl_begin_collective(comm);
    sl_status status = SL_OK;
    for (int64_t digit = 1; digit < comm->size && status == SL_OK; digit *= 2)
        status = pass_on(held, (int)digit, tag, comm);
    qsort(held->ends, held->count, sizeof *held->ends, by_giver_then_place);
    return status;
}
