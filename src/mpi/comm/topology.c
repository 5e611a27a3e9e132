#include "mpi/comm/topology.h"

#include "base/memory.h"
#include "mpi/comm/comm.h"

#include <stdlib.h>

struct sl_topology *sl_topology_new(enum sl_topology_kind kind, size_t number_count)
{
    struct sl_topology *topology =
        sl_alloc_zeroed(1, sizeof *topology + number_count * sizeof *topology->numbers);
    topology->kind = kind;
    topology->references = 1;
    return topology;
}

void sl_copy_ints(int *to, const int *from, int count)
{
    for (int i = 0; i < count; i++)
        to[i] = from[i];
}

int *sl_topology_take(struct sl_topology *topology, int count, const int *values)
{
    int *array = topology->numbers + topology->taken_count;
    topology->taken_count += (size_t)count;
    if (values)
        sl_copy_ints(array, values, count);
    return array;
}

struct sl_topology *sl_topology_share(struct sl_topology *topology)
{
    if (topology)
        topology->references++;
    return topology;
}

void sl_topology_release(struct sl_topology *topology)
{
    if (topology && --topology->references == 0)
        free(topology);
}

static enum sl_topology_kind kind_of(const struct sl_comm *comm)
{
    return comm->topology ? comm->topology->kind : SL_NO_TOPOLOGY;
}

sl_status sl_require_topology(const struct sl_comm *comm, enum sl_topology_kind kind)
{
    static const char *const names[] = {[SL_CART] = "a Cartesian",
                                        [SL_GRAPH] = "a graph",
                                        [SL_DIST_GRAPH] = "a distributed graph",
                                        [SL_NO_TOPOLOGY] = "no"};
    if (kind_of(comm) == kind)
        return SL_OK;
    return sl_fail(SL_ERR_TOPOLOGY, "the communicator has %s topology, and this needs %s one",
                   names[kind_of(comm)], names[kind]);
}

sl_status sl_refuse_node(const char *name, int index, int rank, int size)
{
    return sl_fail(SL_ERR_RANK, "%s[%d] is %d, but the graph's nodes are 0 to %d", name, index,
                   rank, size - 1);
}

sl_status sl_require_nodes(const char *name, const int *ranks, int count, int size)
{
    if (!ranks && count > 0)
        return sl_fail(SL_ERR_ARG, "%s is NULL", name);
    for (int i = 0; i < count; i++)
        if (ranks[i] < 0 || ranks[i] >= size)
            return sl_refuse_node(name, i, ranks[i], size);
    return SL_OK;
}

sl_status sl_topo_test(struct sl_comm *comm, enum sl_topology_kind *kind)
{
    *kind = kind_of(comm);
    return SL_OK;
}

sl_status sl_require_neighbors(const char *name, const struct sl_comm *comm)
{
    return comm->topology
               ? SL_OK
               : sl_fail(SL_ERR_TOPOLOGY, "%s has no topology, and so no neighbours", name);
}
