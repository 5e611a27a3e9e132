#include "mpi/coll/algorithms/levels.h"

#include "base/memory.h"

#include <stdlib.h>

static int position_in(const int *ranks, int rank)
{
    int position = 0;
    while (ranks[position] != rank)
        position++;
    return position;
}

struct sl_levels sl_levels_open(const struct sl_call *call)
{
    const struct sl_host_map *map = call->map;
    int host = map->host_of[call->rank], root_host = map->host_of[call->root];
    int *leaders = sl_alloc((size_t)map->host_count * sizeof *leaders);
    for (int other = 0; other < map->host_count; other++)
        leaders[other] = other == root_host ? call->root : *sl_host_ranks(map, other);

    const int *local_ranks = sl_host_ranks(map, host);
    int local_size = sl_host_size(map, host);
    return (struct sl_levels){
        .map = map,
        .host = host,
        .leader = leaders[host],
        .leads = leaders[host] == call->rank,
        .local = {.rank = position_in(local_ranks, call->rank),
                  .size = local_size,
                  .root = position_in(local_ranks, leaders[host]),
                  .spread = {1, local_size, map->is_own_host_crowded, call->spread.spans_jobs}},
        .across = {.rank = host,
                   .size = map->host_count,
                   .root = root_host,
                   .spread = {map->host_count, 1, false, call->spread.spans_jobs}},
        .local_ranks = local_ranks,
        .leaders = leaders};
}

void sl_levels_close(struct sl_levels *levels)
{
    free(levels->leaders);
}

void sl_within_host(struct sl_schedule *schedule, const struct sl_levels *levels,
                    enum sl_collective collective, struct sl_data send, struct sl_data receive)
{
    struct sl_call part = sl_recast(levels->local, collective, send, receive);
    sl_write_part(schedule, &part, levels->local_ranks);
}

void sl_across_hosts(struct sl_schedule *schedule, const struct sl_levels *levels,
                     enum sl_collective collective, struct sl_data send, struct sl_data receive)
{
    struct sl_call part = sl_recast(levels->across, collective, send, receive);
    sl_write_part(schedule, &part, levels->leaders);
}

struct sl_rank_blocks sl_host_blocks(const struct sl_levels *levels, const struct sl_shares *shares)
{
    int host_count = levels->map->host_count;
    sl_count *counts = sl_alloc(2 * (size_t)host_count * sizeof *counts);
    sl_count *displacements = counts + host_count;
    for (int host = 0; host < host_count; host++) {
        counts[host] = sl_host_shares(levels, shares, host).count;
        displacements[host] = sl_share_start(shares, levels->map->starts[host]);
    }
    return (struct sl_rank_blocks){shares->whole, counts, displacements, NULL};
}
