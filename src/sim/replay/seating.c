/* Which node each rank runs on. */
#include "launch/hostfile.h"
#include "sim/replay/player.h"

#include <fcntl.h>
#include <strings.h>
#include <unistd.h>

struct named_node {
    char name[SIM_NAME_BYTES];
    int node;
};

static int compare_names(const void *first, const void *second)
{
    return strcasecmp(first, second);
}

/* In order of their names, which a hostfile has without blanks. */
static struct named_node *name_nodes(const struct sim_topology *topology)
{
    struct named_node *named = sl_alloc_zeroed((size_t)topology->node_count, sizeof *named);
    for (int node = 0; node < topology->node_count; node++) {
        char name[SIM_NAME_BYTES], *end = named[node].name;
        for (const char *letter = sim_device_name(topology, node, name); *letter; letter++)
            if (*letter != ' ')
                *end++ = *letter;
        named[node].node = node;
    }
    qsort(named, (size_t)topology->node_count, sizeof *named, compare_names);
    return named;
}

static sl_status seat_by_list(const struct sl_host_list *hosts, const char *path,
                              const struct sim_topology *topology, int rank_count, int *nodes)
{
    struct named_node *named = name_nodes(topology);
    sl_status status = SL_OK;
    int rank = 0;
    for (size_t i = 0; i < hosts->count && status == SL_OK; i++) {
        const struct sl_host_entry *host = &hosts->entries[i];
        const struct named_node *found =
            bsearch(host->name, named, (size_t)topology->node_count, sizeof *named, compare_names);
        if (!found)
            status =
                sl_fail(SL_ERR_ARG, "%.80s names %.40s, but the network's nodes have names like %s",
                        path, host->name, named->name);
        for (int slot = 0; found && slot < host->slots && rank < rank_count; slot++)
            nodes[rank++] = found->node;
    }
    free(named);
    if (status == SL_OK && rank < rank_count)
        return sl_fail(SL_ERR_ARG, "%.100s has slots for %d of the %d ranks", path, rank,
                       rank_count);
    return status;
}

static sl_status seat_by_file(const char *path, const struct sim_topology *topology, int rank_count,
                              int *nodes)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return sl_fail_errno("cannot read %.100s", path);
    struct sl_host_list hosts = {0};
    sl_status status = sl_hosts_read(fd, path, &hosts);
    close(fd);
    if (status == SL_OK)
        status = seat_by_list(&hosts, path, topology, rank_count, nodes);
    sl_hosts_release(&hosts);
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
