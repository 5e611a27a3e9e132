/* Which node each rank runs on. */
#include "sim/replay/player.h"
#include "sim/topology/site/hosts.h"

static sl_status seat_by_file(const char *path, const struct sim_topology *topology, int rank_count,
                              int *nodes)
{
    struct sim_hosts hosts;
    sl_status status = sim_hosts_make(&hosts, topology, NULL);
    if (status == SL_OK)
        status = sim_hosts_read(&hosts, path, rank_count, nodes);
    sim_hosts_destroy(&hosts);
    return status;
}

/* Each job begins on a node of its own, and only nodes for computing are used. */
static sl_status seat_in_order(const struct sim_trace *trace, const struct sim_topology *topology,
                               int ranks_per_node, int *nodes)
{
    int node = -1;
    for (size_t i = 0; i < trace->jobs.count; i++) {
        const struct sim_job *job = &trace->jobs.items[i];
        for (int rank = 0; rank < job->rank_count; rank++) {
            if (rank % ranks_per_node == 0)
                do
                    node++;
                while (node < topology->node_count && topology->node_types[node]);
            if (node >= topology->node_count)
                return sl_fail(SL_ERR_ARG,
                               "the network has too few nodes for %d ranks at %d a node; take a "
                               "larger one, or raise --ppn",
                               trace->rank_count, ranks_per_node);
            nodes[job->first_rank + rank] = node;
        }
    }
    return SL_OK;
}

sl_status sim_seat_ranks(const struct sim_replay_choices *choices,
                         const struct sim_topology *topology, int *nodes)
{
    if (choices->hostfile && choices->ranks_per_node)
        return sl_fail(SL_ERR_ARG, "give --hostfile or --ppn, not both");
    if (choices->hostfile)
        return seat_by_file(choices->hostfile, topology, choices->trace->rank_count, nodes);
    return seat_in_order(choices->trace, topology, SL_MAX(choices->ranks_per_node, 1), nodes);
}
