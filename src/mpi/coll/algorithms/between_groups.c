/* Collectives on an intercommunicator. What all ranks of a group get, or give together, crosses
 * between the groups once, through their first ranks. */
#include "mpi/coll/algorithms/shares.h"

#include <stdlib.h>

static void within_group(struct sl_schedule *schedule, const struct sl_call *call,
                         enum sl_collective collective, struct sl_data send, struct sl_data receive)
{
    struct sl_call part = sl_recast(*call, collective, send, receive);
    part.root = 0;
    sl_write_part(schedule, &part, NULL);
}

static void serve_as_root(struct sl_schedule *schedule, const struct sl_call *call, int remote_size)
{
    if (call->collective == SL_BCAST) {
        sl_schedule_send(schedule, call->receive.base, call->size);
        return;
    }
    if (call->collective == SL_REDUCE) {
        sl_schedule_receive(schedule, call->receive.base, call->size);
        return;
    }
    for (int rank = 0; rank < remote_size; rank++) {
        if (call->collective == SL_GATHER || call->collective == SL_GATHERV)
            sl_schedule_receive(schedule, sl_block_for(&call->receive, rank), call->size + rank);
        else
            sl_schedule_send(schedule, sl_block_for(&call->send, rank), call->size + rank);
        sl_pace(schedule, rank + 1);
    }
}

/* Returns where the first rank has the result. */
static struct sl_data reduce_own_group(struct sl_schedule *schedule, const struct sl_call *call,
                                       struct sl_data operand)
{
    struct sl_data result = call->rank == 0 ? sl_scratch_like(schedule, operand) : operand;
    within_group(schedule, call, SL_REDUCE, operand, result);
    return result;
}

static void answer_root(struct sl_schedule *schedule, const struct sl_call *call)
{
    int root = call->size + call->root;
    if (call->collective == SL_BCAST) {
        if (call->rank == 0)
            sl_schedule_receive(schedule, call->receive.base, root);
        sl_schedule_wait(schedule);
        within_group(schedule, call, SL_BCAST, sl_no_data(), call->receive.base);
    } else if (call->collective == SL_REDUCE) {
        struct sl_data result = reduce_own_group(schedule, call, call->send.base);
        if (call->rank == 0)
            sl_schedule_send(schedule, result, root);
    } else if (call->collective == SL_GATHER || call->collective == SL_GATHERV) {
        sl_schedule_send(schedule, call->send.base, root);
    } else {
        sl_schedule_receive(schedule, call->receive.base, root);
    }
}

static void allgather(struct sl_schedule *schedule, const struct sl_call *call, int remote_size)
{
    struct sl_shares packed = sl_packed_place(schedule, &call->receive, NULL, remote_size);
    sl_schedule_send(schedule, call->send.base, call->size);
    for (int rank = 0; call->rank == 0 && rank < remote_size; rank++) {
        sl_schedule_receive(schedule, sl_share(&packed, rank), call->size + rank);
        sl_pace(schedule, rank + 1);
    }
    sl_schedule_wait(schedule);
    within_group(schedule, call, SL_BCAST, sl_no_data(), packed.whole);
    sl_unpack_blocks(schedule, &call->receive, NULL, &packed);
    free(packed.starts);
}

/* Both groups go round a ring as long as the larger, so a send and its receive share a round. */
static void alltoall(struct sl_schedule *schedule, const struct sl_call *call, int remote_size)
{
    int lap = SL_MAX(call->size, remote_size);
    for (int distance = 0; distance < lap; distance++) {
        int source = (call->rank - distance + lap) % lap, dest = (call->rank + distance) % lap;
        if (source < remote_size && sl_block_bytes(&call->receive, source) > 0)
            sl_schedule_receive(schedule, sl_block_for(&call->receive, source),
                                call->size + source);
        if (dest < remote_size && sl_block_bytes(&call->send, dest) > 0)
            sl_schedule_send(schedule, sl_block_for(&call->send, dest), call->size + dest);
        sl_pace(schedule, distance + 1);
    }
}

/* Leaves what the remote group reduces to in the first rank's `theirs`. */
static void swap_results(struct sl_schedule *schedule, const struct sl_call *call,
                         struct sl_data operand, struct sl_data theirs)
{
    struct sl_data ours = reduce_own_group(schedule, call, operand);
    if (call->rank == 0)
        sl_schedule_exchange(schedule, ours, call->size, theirs, call->size);
}

static void reduce_scatter(struct sl_schedule *schedule, const struct sl_call *call)
{
    struct sl_shares shares = sl_operand_shares(call);
    struct sl_data operand = shares.whole;
    if (call->rank == 0)
        shares.whole = sl_scratch_like(schedule, operand);
    swap_results(schedule, call, operand, shares.whole);
    sl_deal_from_first(schedule, call, &shares);
    free(shares.starts);
}

void sl_between_groups(struct sl_schedule *schedule, const struct sl_call *call, int remote_size)
{
    switch (call->collective) {
    case SL_ALLGATHER:
    case SL_ALLGATHERV:
        allgather(schedule, call, remote_size);
        break;
    case SL_ALLTOALL:
    case SL_ALLTOALLV:
        alltoall(schedule, call, remote_size);
        break;
    case SL_ALLREDUCE:
        swap_results(schedule, call, call->send.base, call->receive.base);
        within_group(schedule, call, SL_BCAST, sl_no_data(), call->receive.base);
        break;
    case SL_REDUCE_SCATTER:
        reduce_scatter(schedule, call);
        break;
    default:
        if (call->root == SL_ROOT)
            serve_as_root(schedule, call, remote_size);
        else if (call->root != SL_PROC_NULL)
            answer_root(schedule, call);
    }
}
