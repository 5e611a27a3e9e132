#include "mpi/topology/graph.h"

#include "mpi/coll/agreement.h"
#include "mpi/comm/comm.h"
#include "mpi/construct/create.h"

/* The edges of the nodes below this one. */
static int edges_before(const int *index, int node)
{
    return node > 0 ? index[node - 1] : 0;
}

static int degree_of(const int *index, int node)
{
    return index[node] - edges_before(index, node);
}

static sl_status check_graph(const struct sl_comm *comm, int node_count, const int *index,
                             const int *edges)
{
    if (node_count > comm->size)
        return sl_fail(SL_ERR_ARG, "the graph has %d nodes, but the communicator has %d ranks",
                       node_count, comm->size);
    for (int node = 0; node < node_count; node++)
        if (index[node] < edges_before(index, node))
            return sl_fail(SL_ERR_ARG, "indx[%d] is %d, but a running total cannot fall from %d",
                           node, index[node], edges_before(index, node));
    return sl_require_nodes("edges", edges, edges_before(index, node_count), node_count);
}

sl_status sl_graph_create(struct sl_comm *comm, int node_count, const int *index, const int *edges,
                          struct sl_comm **result)
{
    sl_status status = check_graph(comm, node_count, index, edges);
    if (status != SL_OK)
        return status;
    int edge_count = edges_before(index, node_count);
    struct sl_agreed_terms terms = {
        .each = {{"nnodes", .number = node_count},
                 {"index", .numbers = index, .count = node_count},
                 {"array of edges", .numbers = edges, .count = edge_count}}};
    status = sl_check_terms(comm, SL_FORM_GRAPH_CREATE, &terms);
    if (status != SL_OK)
        return status;
    sl_declare(comm, SL_FORM_GRAPH_CREATE);
    status = sl_comm_of_first(comm, node_count, result);
    if (status != SL_OK || !*result)
        return status;

    struct sl_topology *topology =
        sl_topology_new(SL_GRAPH, (size_t)node_count + (size_t)edge_count);
    topology->graph.index = sl_topology_take(topology, node_count, index);
    topology->graph.edges = sl_topology_take(topology, edge_count, edges);
    topology->sources = topology->dests = topology->graph.edges + edges_before(index, comm->rank);
    topology->source_count = topology->dest_count = degree_of(index, comm->rank);
    (*result)->topology = topology;
    return SL_OK;
}

sl_status sl_graph_map(struct sl_comm *comm, int node_count, const int *index, const int *edges,
                       int *rank)
{
    sl_status status = check_graph(comm, node_count, index, edges);
    if (status == SL_OK)
        *rank = comm->rank < node_count ? comm->rank : SL_UNDEFINED;
    return status;
}

sl_status sl_graphdims_get(struct sl_comm *comm, int *node_count, int *edge_count)
{
    *node_count = comm->size;
    *edge_count = edges_before(comm->topology->graph.index, comm->size);
    return SL_OK;
}

sl_status sl_graph_get(struct sl_comm *comm, int index_room, int edge_room, int *index, int *edges)
{
    const struct sl_graph *graph = &comm->topology->graph;
    sl_copy_ints(index, graph->index, SL_MIN(index_room, comm->size));
    sl_copy_ints(edges, graph->edges, SL_MIN(edge_room, edges_before(graph->index, comm->size)));
    return SL_OK;
}

sl_status sl_graph_neighbors_count(struct sl_comm *comm, int rank, int *count)
{
    *count = degree_of(comm->topology->graph.index, rank);
    return SL_OK;
}

sl_status sl_graph_neighbors(struct sl_comm *comm, int rank, int room, int *neighbors)
{
    const struct sl_graph *graph = &comm->topology->graph;
    sl_copy_ints(neighbors, graph->edges + edges_before(graph->index, rank),
                 SL_MIN(room, degree_of(graph->index, rank)));
    return SL_OK;
}
