/* Broadcasts. The root's buffer is only read, and every other rank receives each byte once. */
#include "mpi/coll/algorithms/levels.h"
#include "mpi/coll/algorithms/tree.h"

void sl_bcast_flat(struct sl_schedule *schedule, const struct sl_call *call)
{
    if (call->rank != call->root) {
        sl_schedule_receive(schedule, call->receive.base, call->root);
        return;
    }
    for (int distance = 1; distance < call->size; distance++) {
        sl_schedule_send(schedule, call->receive.base, sl_rank_at(call, distance));
        sl_pace(schedule, distance);
    }
}

static void by_tree(struct sl_schedule *schedule, const struct sl_call *call, enum sl_radix radix)
{
    struct sl_tree_place tree;
    sl_find_place_in_tree(call, radix, &tree);
    sl_send_down_tree(schedule, &tree, call->receive.base);
}

void sl_bcast_binomial(struct sl_schedule *schedule, const struct sl_call *call)
{
    by_tree(schedule, call, SL_BINOMIAL_RADIX);
}

void sl_bcast_knomial(struct sl_schedule *schedule, const struct sl_call *call)
{
    by_tree(schedule, call, SL_KNOMIAL_RADIX);
}

typedef void byte_broadcast(struct sl_schedule *schedule, const struct sl_call *call,
                            struct sl_data bytes);

static void in_packed_form(struct sl_schedule *schedule, const struct sl_call *call,
                           byte_broadcast *broadcast)
{
    struct sl_shares packed = sl_packed_place(schedule, &call->receive, NULL, 1);
    if (call->rank == call->root)
        sl_pack_blocks(schedule, &call->receive, NULL, &packed);
    broadcast(schedule, call, packed.whole);
    if (call->rank != call->root)
        sl_unpack_blocks(schedule, &call->receive, NULL, &packed);
}

/* One round of a ring that is cut before the root, which has everything. */
static void pass_along(struct sl_schedule *schedule, const struct sl_call *call,
                       struct sl_data arriving, struct sl_data leaving)
{
    if (call->rank != call->root && arriving.count > 0)
        sl_schedule_receive(schedule, arriving, sl_rank_at(call, -1));
    if (sl_rank_at(call, 1) != call->root && leaving.count > 0)
        sl_schedule_send(schedule, leaving, sl_rank_at(call, 1));
    sl_schedule_wait(schedule);
}

static void pipe_segments(struct sl_schedule *schedule, const struct sl_call *call,
                          struct sl_data bytes)
{
    sl_count segment_bytes = sl_pipeline_segment_bytes(bytes.count);
    struct sl_data held = sl_slice(bytes, 0, 0);
    for (sl_count start = 0; start < bytes.count; start += segment_bytes) {
        struct sl_data next = sl_slice(bytes, start, SL_MIN(segment_bytes, bytes.count - start));
        pass_along(schedule, call, next, held);
        held = next;
    }
    pass_along(schedule, call, sl_no_data(), held);
}

static void send_to_all(struct sl_schedule *schedule, const struct sl_call *call,
                        struct sl_data bytes)
{
    if (call->rank == call->root)
        sl_schedule_send_to_all(schedule, bytes, call->rank, call->size);
    else
        sl_schedule_receive(schedule, bytes, call->root);
    sl_schedule_wait(schedule);
}

static void send_to_all_hosts(struct sl_schedule *schedule, const struct sl_call *call,
                              struct sl_data bytes)
{
    struct sl_levels levels = sl_levels_open(call);
    size_t first_step = schedule->step_count;
    if (levels.leads)
        send_to_all(schedule, &levels.across, bytes);
    sl_schedule_renumber(schedule, first_step, levels.leaders);
    sl_within_host(schedule, &levels, SL_BCAST, sl_no_data(), bytes);
    sl_levels_close(&levels);
}

void sl_bcast_multicast(struct sl_schedule *schedule, const struct sl_call *call)
{
    in_packed_form(schedule, call, call->map ? send_to_all_hosts : send_to_all);
}

void sl_bcast_pipeline(struct sl_schedule *schedule, const struct sl_call *call)
{
    in_packed_form(schedule, call, pipe_segments);
}

static void scatter_and_circulate(struct sl_schedule *schedule, const struct sl_call *call,
                                  struct sl_data bytes)
{
    struct sl_shares shares = {bytes, call->size, NULL};
    if (call->rank != call->root)
        sl_schedule_receive(schedule, sl_share(&shares, call->rank), call->root);
    for (int distance = 1; call->rank == call->root && distance < call->size; distance++) {
        int dest = sl_rank_at(call, distance);
        sl_schedule_send(schedule, sl_share(&shares, dest), dest);
        sl_pace(schedule, distance);
    }
    sl_schedule_wait(schedule);
    for (int round = 0; round < call->size - 1; round++)
        pass_along(schedule, call, sl_share(&shares, sl_rank_at(call, -round - 1)),
                   sl_share(&shares, sl_rank_at(call, -round)));
}

void sl_bcast_scatter_allgather(struct sl_schedule *schedule, const struct sl_call *call)
{
    in_packed_form(schedule, call, scatter_and_circulate);
}
