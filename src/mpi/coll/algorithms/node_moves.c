/* The node-aware collectives that only move data. */
#include "mpi/coll/algorithms/levels.h"

#include <stdlib.h>

void sl_barrier_node_aware(struct sl_schedule *schedule, const struct sl_call *call)
{
    struct sl_levels levels = sl_levels_open(call);
    struct sl_call signal = sl_recast(levels.local, SL_BARRIER, sl_no_data(), sl_no_data());
    size_t first_step = schedule->step_count;
    sl_gather_knomial(schedule, &signal);
    sl_schedule_renumber(schedule, first_step, levels.local_ranks);
    if (levels.leads)
        sl_across_hosts(schedule, &levels, SL_BARRIER, sl_no_data(), sl_no_data());
    sl_schedule_wait(schedule);
    first_step = schedule->step_count;
    sl_bcast_knomial(schedule, &signal);
    sl_schedule_renumber(schedule, first_step, levels.local_ranks);
    sl_levels_close(&levels);
}

void sl_bcast_node_aware(struct sl_schedule *schedule, const struct sl_call *call)
{
    struct sl_levels levels = sl_levels_open(call);
    if (levels.leads)
        sl_across_hosts(schedule, &levels, SL_BCAST, sl_no_data(), call->receive.base);
    sl_within_host(schedule, &levels, SL_BCAST, sl_no_data(), call->receive.base);
    sl_levels_close(&levels);
}

/* Room for a block like `one` from each rank of this host, if this rank leads it. */
static struct sl_shares host_depot(struct sl_schedule *schedule, const struct sl_levels *levels,
                                   struct sl_data one)
{
    sl_count bytes = levels->leads ? levels->local.size * sl_data_bytes(one) : 0;
    return (struct sl_shares){sl_schedule_scratch(schedule, bytes, SL_BYTE), levels->local.size,
                              NULL};
}

/* The root's part in a gather or a scatter: one transfer for each other host, and one for each
 * other rank of its own. Transfers with a leader are of packed blocks. */
static void serve_hosts(struct sl_schedule *schedule, const struct sl_levels *levels,
                        const struct sl_rank_blocks *blocks, bool is_sending)
{
    const struct sl_host_map *map = levels->map;
    size_t mark = schedule->scratch_taken_bytes;
    for (int first = 0; first < map->host_count; first += SL_PEERS_IN_FLIGHT) {
        struct sl_shares packed[SL_PEERS_IN_FLIGHT];
        int end = SL_MIN(first + SL_PEERS_IN_FLIGHT, map->host_count);
        for (int host = first; host < end; host++) {
            if (host == levels->host)
                continue;
            const int *ranks = sl_host_ranks(map, host);
            struct sl_shares *place = &packed[host - first];
            *place = sl_packed_place(schedule, blocks, ranks, sl_host_size(map, host));
            if (is_sending)
                sl_pack_blocks(schedule, blocks, ranks, place);
            (is_sending ? sl_schedule_send : sl_schedule_receive)(schedule, place->whole, *ranks);
        }
        for (int host = first; host < end && !is_sending; host++)
            if (host != levels->host)
                sl_unpack_blocks(schedule, blocks, sl_host_ranks(map, host), &packed[host - first]);
        sl_schedule_recycle_scratch(schedule, mark);
    }
    for (int i = 0; i < levels->local.size; i++) {
        int peer = levels->local_ranks[i];
        if (peer != levels->leader)
            (is_sending ? sl_schedule_send : sl_schedule_receive)(schedule,
                                                                  sl_block_for(blocks, peer), peer);
        sl_pace(schedule, i + 1);
    }
}

void sl_gather_node_aware(struct sl_schedule *schedule, const struct sl_call *call)
{
    struct sl_levels levels = sl_levels_open(call);
    if (call->rank == call->root) {
        sl_schedule_copy(schedule, sl_contribution(call), sl_block_for(&call->receive, call->rank));
        serve_hosts(schedule, &levels, &call->receive, false);
    } else if (levels.leader == call->root) {
        sl_schedule_send(schedule, call->send.base, call->root);
    } else {
        struct sl_shares depot = host_depot(schedule, &levels, call->send.base);
        sl_within_host(schedule, &levels, SL_GATHER, call->send.base, sl_share(&depot, 0));
        if (levels.leads)
            sl_schedule_send(schedule, depot.whole, call->root);
    }
    sl_levels_close(&levels);
}

void sl_scatter_node_aware(struct sl_schedule *schedule, const struct sl_call *call)
{
    struct sl_levels levels = sl_levels_open(call);
    if (call->rank == call->root) {
        serve_hosts(schedule, &levels, &call->send, true);
        if (!sl_is_in_place(&call->receive))
            sl_schedule_copy(schedule, sl_block_for(&call->send, call->rank), call->receive.base);
    } else if (levels.leader == call->root) {
        sl_schedule_receive(schedule, call->receive.base, call->root);
    } else {
        struct sl_shares depot = host_depot(schedule, &levels, call->receive.base);
        if (levels.leads)
            sl_schedule_receive(schedule, depot.whole, call->root);
        sl_schedule_wait(schedule);
        sl_within_host(schedule, &levels, SL_SCATTER, sl_share(&depot, 0), call->receive.base);
    }
    sl_levels_close(&levels);
}

void sl_allgather_node_aware(struct sl_schedule *schedule, const struct sl_call *call)
{
    struct sl_levels levels = sl_levels_open(call);
    const int *order = levels.map->ranks;
    struct sl_shares packed = sl_packed_place(schedule, &call->receive, order, call->size);
    if (levels.leads) {
        int first = levels.map->starts[levels.host];
        sl_schedule_copy(schedule, sl_contribution(call), sl_share(&packed, first));
        for (int i = 1; i < levels.local.size; i++) {
            sl_schedule_receive(schedule, sl_share(&packed, first + i), levels.local_ranks[i]);
            sl_pace(schedule, i);
        }
        sl_schedule_wait(schedule);
        struct sl_call part = sl_recast(levels.across, SL_ALLGATHERV, sl_in_place(), sl_no_data());
        part.receive = sl_host_blocks(&levels, &packed);
        sl_write_part(schedule, &part, levels.leaders);
        free((void *)part.receive.counts);
    } else {
        sl_schedule_send(schedule, sl_contribution(call), levels.leader);
        sl_schedule_wait(schedule);
    }
    sl_within_host(schedule, &levels, SL_BCAST, sl_no_data(), packed.whole);
    sl_unpack_blocks(schedule, &call->receive, order, &packed);
    free(packed.starts);
    sl_levels_close(&levels);
}

/* Copies a matrix of equal cells, which has `row_count` rows, to its transpose. */
static void transpose(struct sl_schedule *schedule, struct sl_data from, struct sl_data to,
                      int row_count, int column_count)
{
    struct sl_shares from_cells = {from, row_count * column_count, NULL};
    struct sl_shares to_cells = {to, row_count * column_count, NULL};
    for (int row = 0; row < row_count; row++)
        for (int column = 0; column < column_count; column++)
            sl_schedule_copy(schedule, sl_share(&from_cells, row * column_count + column),
                             sl_share(&to_cells, column * row_count + row));
}

/* `rows` has a row for each rank of this host, with a block for each rank, host by host. It holds
 * what they send, and afterwards what they receive. */
static void swap_rows(struct sl_schedule *schedule, const struct sl_levels *levels,
                      struct sl_shares rows, int size)
{
    struct sl_shares outgoing = {sl_scratch_like(schedule, rows.whole), size, NULL};
    struct sl_shares incoming = {sl_scratch_like(schedule, rows.whole), size, NULL};
    int local_size = levels->local.size;
    for (int host = 0; host < levels->map->host_count; host++) {
        struct sl_shares parcel = {sl_host_shares(levels, &outgoing, host), local_size, NULL};
        for (int i = 0; i < local_size; i++) {
            struct sl_shares row = {sl_share(&rows, i), size, NULL};
            sl_schedule_copy(schedule, sl_host_shares(levels, &row, host), sl_share(&parcel, i));
        }
    }
    struct sl_call part = sl_recast(levels->across, SL_ALLTOALLV, sl_no_data(), sl_no_data());
    part.send = sl_host_blocks(levels, &outgoing);
    part.receive = part.send;
    part.receive.base = incoming.whole;
    sl_write_part(schedule, &part, levels->leaders);
    free((void *)part.send.counts);
    transpose(schedule, incoming.whole, rows.whole, size, local_size);
}

void sl_alltoall_node_aware(struct sl_schedule *schedule, const struct sl_call *call)
{
    struct sl_levels levels = sl_levels_open(call);
    const int *order = levels.map->ranks;
    const struct sl_rank_blocks *sent = sl_is_in_place(&call->send) ? &call->receive : &call->send;
    struct sl_shares own_row = sl_packed_place(schedule, sent, order, call->size);
    sl_pack_blocks(schedule, sent, order, &own_row);

    struct sl_shares rows = host_depot(schedule, &levels, own_row.whole);
    sl_within_host(schedule, &levels, SL_GATHER, own_row.whole, sl_share(&rows, 0));
    if (levels.leads)
        swap_rows(schedule, &levels, rows, call->size);

    own_row = sl_packed_place(schedule, &call->receive, order, call->size);
    sl_within_host(schedule, &levels, SL_SCATTER, sl_share(&rows, 0), own_row.whole);
    sl_unpack_blocks(schedule, &call->receive, order, &own_row);
    sl_levels_close(&levels);
}
