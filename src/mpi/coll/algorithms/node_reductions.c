/* The node-aware reductions. Operands keep their order only where each host has a run of ranks. */
#include "mpi/coll/algorithms/levels.h"

#include <stdlib.h>

static void reduce_segment(struct sl_schedule *schedule, const struct sl_call *call)
{
    struct sl_levels levels = sl_levels_open(call);
    struct sl_data partial = call->receive.base;
    if (levels.leads && call->rank != call->root)
        partial = sl_scratch_like(schedule, partial);
    sl_within_host(schedule, &levels, SL_REDUCE, sl_operand(call), partial);
    if (levels.leads)
        sl_across_hosts(schedule, &levels, SL_REDUCE, partial, partial);
    sl_levels_close(&levels);
}

void sl_reduce_node_aware(struct sl_schedule *schedule, const struct sl_call *call)
{
    sl_in_segments(schedule, call, reduce_segment);
}

static void allreduce_segment(struct sl_schedule *schedule, const struct sl_call *call)
{
    struct sl_levels levels = sl_levels_open(call);
    struct sl_data result = call->receive.base;
    sl_within_host(schedule, &levels, SL_REDUCE, sl_operand(call), result);
    if (levels.leads)
        sl_across_hosts(schedule, &levels, SL_ALLREDUCE, result, result);
    sl_within_host(schedule, &levels, SL_BCAST, sl_no_data(), result);
    sl_levels_close(&levels);
}

void sl_allreduce_node_aware(struct sl_schedule *schedule, const struct sl_call *call)
{
    sl_in_segments(schedule, call, allreduce_segment);
}

/* A copy of the ranks' shares, host by host. */
static struct sl_shares in_host_order(struct sl_schedule *schedule, const struct sl_levels *levels,
                                      const struct sl_shares *shares)
{
    const int *order = levels->map->ranks;
    struct sl_shares sorted = {sl_scratch_like(schedule, shares->whole), shares->count,
                               sl_new_starts(shares->count)};
    for (int i = 0; i < shares->count; i++) {
        struct sl_data share = sl_share(shares, order[i]);
        sorted.starts[i + 1] = sorted.starts[i] + share.count;
        sl_schedule_copy(schedule, share, sl_share(&sorted, i));
    }
    return sorted;
}

/* A leader's part, once `sums` holds what its host has reduced. */
static void deal_across_hosts(struct sl_schedule *schedule, const struct sl_call *call,
                              const struct sl_levels *levels, const struct sl_shares *sums)
{
    struct sl_shares sorted = in_host_order(schedule, levels, sums);
    struct sl_call part = sl_recast(levels->across, SL_REDUCE_SCATTER, sorted.whole, sl_no_data());
    part.receive = sl_host_blocks(levels, &sorted);
    part.receive.base = sums->whole;
    sl_write_part(schedule, &part, levels->leaders);
    free((void *)part.receive.counts);
    free(sorted.starts);

    struct sl_data block = sl_slice(sums->whole, 0, sl_own_result(call).count);
    sl_schedule_copy(schedule, block, sl_own_result(call));
    for (int i = 1; i < levels->local.size; i++) {
        int peer = levels->local_ranks[i];
        block = sl_slice(block, block.count, sl_share(sums, peer).count);
        sl_schedule_send(schedule, block, peer);
        sl_pace(schedule, i);
    }
}

void sl_reduce_scatter_node_aware(struct sl_schedule *schedule, const struct sl_call *call)
{
    struct sl_levels levels = sl_levels_open(call);
    struct sl_shares sums = sl_operand_shares(call);
    struct sl_data operand = sums.whole;
    if (levels.leads)
        sums.whole = sl_scratch_like(schedule, operand);
    sl_within_host(schedule, &levels, SL_REDUCE, operand, sums.whole);
    if (levels.leads)
        deal_across_hosts(schedule, call, &levels, &sums);
    else
        sl_schedule_receive(schedule, sl_own_result(call), levels.leader);
    free(sums.starts);
    sl_levels_close(&levels);
}

/* Gives every rank what the hosts before its own reduce to, in `before`, unless there are none.
 * `own_prefix` covers this host's ranks up to this one. */
static void scan_hosts(struct sl_schedule *schedule, const struct sl_levels *levels,
                       struct sl_data own_prefix, struct sl_data before)
{
    int last = levels->local_ranks[levels->local.size - 1];
    if (levels->leads) {
        struct sl_data total = own_prefix;
        if (last != levels->leader) {
            total = sl_scratch_like(schedule, own_prefix);
            sl_schedule_receive(schedule, total, last);
            sl_schedule_wait(schedule);
        }
        sl_across_hosts(schedule, levels, SL_EXSCAN, total, before);
    } else if (levels->local.rank == levels->local.size - 1) {
        sl_schedule_send(schedule, own_prefix, levels->leader);
        sl_schedule_wait(schedule);
    }
    if (levels->host > 0)
        sl_within_host(schedule, levels, SL_BCAST, sl_no_data(), before);
}

static void scan_segment(struct sl_schedule *schedule, const struct sl_call *call)
{
    struct sl_levels levels = sl_levels_open(call);
    struct sl_data result = call->receive.base, before = sl_scratch_like(schedule, result);
    sl_within_host(schedule, &levels, SL_SCAN, sl_operand(call), result);
    scan_hosts(schedule, &levels, result, before);
    if (levels.host > 0)
        sl_schedule_reduce(schedule, before, result, result);
    sl_levels_close(&levels);
}

static void exscan_segment(struct sl_schedule *schedule, const struct sl_call *call)
{
    struct sl_levels levels = sl_levels_open(call);
    struct sl_data result = call->receive.base, before = sl_scratch_like(schedule, result);
    struct sl_data own_prefix = sl_scratch_like(schedule, result);
    sl_within_host(schedule, &levels, SL_SCAN, sl_operand(call), own_prefix);
    if (!levels.leads)
        sl_schedule_receive(schedule, result, call->rank - 1);
    if (levels.local.rank + 1 < levels.local.size)
        sl_schedule_send(schedule, own_prefix, call->rank + 1);
    sl_schedule_wait(schedule);
    scan_hosts(schedule, &levels, own_prefix, before);
    if (levels.host > 0 && levels.leads)
        sl_schedule_copy(schedule, before, result);
    else if (levels.host > 0)
        sl_schedule_reduce(schedule, before, result, result);
    sl_levels_close(&levels);
}

void sl_scan_node_aware(struct sl_schedule *schedule, const struct sl_call *call)
{
    sl_in_segments(schedule, call, scan_segment);
}

void sl_exscan_node_aware(struct sl_schedule *schedule, const struct sl_call *call)
{
    sl_in_segments(schedule, call, exscan_segment);
}
