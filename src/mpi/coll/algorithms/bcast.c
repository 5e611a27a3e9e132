/* Broadcasts. The root's buffer is only read. */
#include "mpi/coll/algorithms/patterns.h"

void sl_bcast_tree(struct sl_schedule *schedule, const struct sl_call *call)
{
    struct sl_tree tree;
    sl_find_place_in_tree(call, &tree);
    if (tree.parent != SL_PROC_NULL) {
        sl_schedule_receive(schedule, call->receive.base, tree.parent);
        sl_schedule_wait(schedule);
    }
    for (int i = 0; i < tree.child_count; i++)
        sl_schedule_send(schedule, call->receive.base, tree.children[i].leader);
}

/* The share of the bytes that the root sends to the rank `distance` places from this one. */
static struct sl_data share_at(const struct sl_call *call, struct sl_data bytes, int distance)
{
    sl_count share_bytes = (bytes.count + call->size - 1) / call->size;
    sl_count first = SL_MIN(sl_rank_at(call, distance) * share_bytes, bytes.count);
    return sl_slice(bytes, first, SL_MIN(share_bytes, bytes.count - first));
}

static void scatter_shares(struct sl_schedule *schedule, const struct sl_call *call,
                           struct sl_data bytes)
{
    if (call->rank != call->root) {
        sl_schedule_receive(schedule, share_at(call, bytes, 0), call->root);
    } else {
        for (int distance = 1; distance < call->size; distance++) {
            sl_schedule_send(schedule, share_at(call, bytes, distance), sl_rank_at(call, distance));
            sl_pace(schedule, distance);
        }
    }
    sl_schedule_wait(schedule);
}

/* The ring is cut before the root, which has every share. */
static void circulate_shares(struct sl_schedule *schedule, const struct sl_call *call,
                             struct sl_data bytes)
{
    int previous = sl_rank_at(call, -1), next = sl_rank_at(call, 1);
    for (int round = 0; round < call->size - 1; round++) {
        if (call->rank != call->root)
            sl_schedule_receive(schedule, share_at(call, bytes, -round - 1), previous);
        if (next != call->root)
            sl_schedule_send(schedule, share_at(call, bytes, -round), next);
        sl_schedule_wait(schedule);
    }
}

/* Members may have different types, so the shares are cut from the packed bytes. */
void sl_bcast_scatter_ring(struct sl_schedule *schedule, const struct sl_call *call)
{
    struct sl_data data = call->receive.base;
    bool packs = !data.type->dense;
    struct sl_data bytes = {data.address + (uintptr_t)data.type->true_lb, sl_data_bytes(data),
                            SL_BYTE, data.in_scratch};
    if (packs)
        bytes = sl_schedule_scratch(schedule, bytes.count, SL_BYTE);
    if (packs && call->rank == call->root)
        sl_schedule_copy(schedule, data, bytes);
    scatter_shares(schedule, call, bytes);
    circulate_shares(schedule, call, bytes);
    if (packs && call->rank != call->root)
        sl_schedule_copy(schedule, bytes, data);
}
