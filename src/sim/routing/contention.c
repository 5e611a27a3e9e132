#include "sim/routing/contention.h"

#include "base/memory.h"
#include "sim/base/random.h"

#include <stdlib.h>

static int by_source(const void *a, const void *b)
{
    return ((const struct sim_pair *)a)->source - ((const struct sim_pair *)b)->source;
}

static int by_destination(const void *a, const void *b)
{
    return ((const struct sim_pair *)a)->destination - ((const struct sim_pair *)b)->destination;
}

/* With the pairs sorted by one end, a port need only remember the latest such end that it saw. */
static void count_ends(struct sim_routing *routing, struct sim_pair *pairs, size_t pair_count,
                       bool counts_sources, sim_progress_shower *show_progress,
                       struct sim_contention *ports)
{
    const struct sim_topology *topology = routing->topology;
    int room = sim_path_room(topology);
    int *path = sl_alloc_zeroed((size_t)room, sizeof *path);
    int *latest = sl_alloc_zeroed((size_t)topology->port_count, sizeof *latest);
    qsort(pairs, pair_count, sizeof *pairs, counts_sources ? by_source : by_destination);
    for (const struct sim_pair *pair = pairs; pair < pairs + pair_count; pair++) {
        sim_count_progress(show_progress, (size_t)(pair - pairs) + !counts_sources * pair_count,
                           2 * pair_count);
        uint64_t random =
            sim_hash(routing->seed, (uint64_t)pair->source << 32 | (uint64_t)pair->destination);
        int length = sim_routing_walk(routing, pair->source, pair->destination, pair->flow, &random,
                                      path, room);
        int end = 1 + (counts_sources ? pair->source : pair->destination);
        for (int i = 0; i < length; i++) {
            struct sim_contention *port = &ports[path[i]];
            port->flows += counts_sources;
            *(counts_sources ? &port->sources : &port->destinations) += latest[path[i]] != end;
            latest[path[i]] = end;
        }
    }
    free(latest);
    free(path);
}

struct sim_contention *sim_contention_count(struct sim_routing *routing, struct sim_pair *pairs,
                                            size_t pair_count, sim_progress_shower *show_progress)
{
    struct sim_contention *ports =
        sl_alloc_zeroed((size_t)routing->topology->port_count, sizeof *ports);
    count_ends(routing, pairs, pair_count, true, show_progress, ports);
    count_ends(routing, pairs, pair_count, false, show_progress, ports);
    return ports;
}
