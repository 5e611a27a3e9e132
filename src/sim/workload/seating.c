#include "sim/workload/seating.h"

#include "sim/base/random.h"
#include "sim/topology/site/hostlist.h"
#include "sim/topology/site/hosts.h"

#include <string.h>
#include <strings.h>

#define AT(member) offsetof(struct sim_seating, member)
#define RANDOM "random:"

const struct sim_option sim_seating_options[] = {
    {"nodes", "LIST", SIM_TEXT, AT(node_list),
     .help = "of the job, as n[01-16,20] or random:64 [the first ones]"},
    {"ppn", "N", SIM_WHOLE, AT(ranks_per_node), 1, SIM_MOST_RANKS,
     .help = "ranks on each node [1]"},
    {"hostfile", "FILE", SIM_TEXT, AT(hostfile), .help = "or the node of each rank, as node7:2"},
    {"names", "LIST", SIM_TEXT, AT(names), .help = "of all the network's nodes, as n[001-512]"},
    {0}};

struct allocation {
    const struct sim_seating *seating;
    const struct sim_topology *topology;
    struct sim_hosts hosts; /* Empty unless a name matters. */
    int *nodes, count;      /* That the jobs have, in the order in which a launcher fills them. */
    bool *is_taken;         /* By node. */
};

static bool is_usable(const struct allocation *allocation, int node)
{
    return !allocation->seating->needs_names || allocation->hosts.names[node];
}

static sl_status check_usable(const struct allocation *allocation, int node)
{
    return is_usable(allocation, node)
               ? SL_OK
               : sl_fail(SL_ERR_ARG, "node %d has no host's name of its own", node);
}

static sl_status allot(const char *name, void *context)
{
    struct allocation *allocation = context;
    int node = 0;
    if (sim_hosts_find(&allocation->hosts, name, &node) != SL_OK)
        return SL_ERR_ARG;
    if (allocation->is_taken[node])
        return sl_fail(SL_ERR_ARG, "--nodes has %.60s twice; --ppn gives a node more ranks", name);
    allocation->is_taken[allocation->nodes[allocation->count++] = node] = true;
    return check_usable(allocation, node);
}

/* Keeps a random few, in their order, as a busy machine's scheduler would give them. */
static sl_status thin_out(struct allocation *allocation, const char *count_text, uint64_t seed)
{
    int wanted = 0, kept = 0;
    if (sim_quantity_read(SIM_WHOLE, "--nodes random", count_text, 1, allocation->count, &wanted) !=
        SL_OK)
        return SL_ERR_ARG;
    uint64_t random = sim_hash(seed, 3);
    for (int i = 0; i < allocation->count; i++)
        if (sim_random_below(&random, allocation->count - i) < wanted - kept)
            allocation->nodes[kept++] = allocation->nodes[i];
    allocation->count = kept;
    return SL_OK;
}

static sl_status allocate(struct allocation *allocation, uint64_t seed)
{
    const struct sim_seating *seating = allocation->seating;
    const struct sim_topology *topology = allocation->topology;
    const char *list = seating->node_list;
    if (list && strncasecmp(list, RANDOM, strlen(RANDOM)) != 0)
        return sim_hostlist_visit(list, topology->node_count, allot, allocation);
    if (seating->needs_names && json_object_size(allocation->hosts.nodes) == 0)
        return sl_fail(SL_ERR_ARG, "no adapter's description begins with the name of its host; "
                                   "give ibnetdiscover a --node-name-map, or use --names");
    for (int node = 0; node < topology->node_count; node++)
        if (is_usable(allocation, node) &&
            (seating->takes_all_types || !topology->node_types[node]))
            allocation->nodes[allocation->count++] = node;
    return list ? thin_out(allocation, list + strlen(RANDOM), seed) : SL_OK;
}

static sl_status fill_in_order(const struct allocation *allocation, const struct sim_job *jobs,
                               size_t job_count, int *nodes)
{
    int per_node = SL_MAX(allocation->seating->ranks_per_node, 1), needed = 0, ranks = 0;
    for (const struct sim_job *job = jobs; job < jobs + job_count; job++) {
        for (int rank = 0; rank < job->rank_count; rank++, ranks++) {
            needed += rank % per_node == 0;
            if (needed <= allocation->count)
                nodes[ranks] = allocation->nodes[needed - 1];
        }
    }
    if (needed <= allocation->count)
        return SL_OK;
    return sl_fail(SL_ERR_ARG,
                   "too few nodes for %d ranks: with --ppn %d they need %d, and there are %d",
                   ranks, per_node, needed, allocation->count);
}

static sl_status seat_by_file(const struct allocation *allocation, int rank_count, int *nodes)
{
    const struct sim_seating *seating = allocation->seating;
    if (seating->node_list || seating->ranks_per_node)
        return sl_fail(SL_ERR_ARG, "--hostfile takes the place of --nodes and --ppn");
    sl_status status = sim_hosts_read(&allocation->hosts, seating->hostfile, rank_count, nodes);
    for (int rank = 0; rank < rank_count && status == SL_OK; rank++)
        status = check_usable(allocation, nodes[rank]);
    return status;
}

sl_status sim_seat_ranks(const struct sim_seating *seating, const struct sim_topology *topology,
                         uint64_t seed, const struct sim_job *jobs, size_t job_count, int *nodes)
{
    struct allocation allocation = {seating, topology,
                                    .nodes = SIM_ZEROED(int, topology->node_count),
                                    .is_taken = SIM_ZEROED(bool, topology->node_count)};
    const struct sim_job *last = &jobs[job_count - 1];
    sl_status status = SL_OK;
    if (seating->needs_names || seating->node_list || seating->names || seating->hostfile)
        status = sim_hosts_make(&allocation.hosts, topology, seating->names);
    if (status == SL_OK && seating->hostfile)
        status = seat_by_file(&allocation, last->first_rank + last->rank_count, nodes);
    else if (status == SL_OK && (status = allocate(&allocation, seed)) == SL_OK)
        status = fill_in_order(&allocation, jobs, job_count, nodes);
    sim_hosts_destroy(&allocation.hosts);
    free(allocation.nodes);
    free(allocation.is_taken);
    return status;
}
