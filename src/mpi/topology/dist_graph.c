#include "mpi/topology/dist_graph.h"

#include "base/memory.h"
#include "mpi/coll/coll.h"
#include "mpi/comm/comm.h"
#include "mpi/construct/create.h"
#include "mpi/datatype/datatype.h"
#include "mpi/op/op.h"
#include "mpi/topology/edge_ends.h"

#include <limits.h>
#include <stdlib.h>

/* What the members agree on, each by its maximum. A rank is told as one more than it is. */
enum { CONTEXT, FAILED_RANK, WEIGHTED_RANK, UNWEIGHTED_RANK, TERM_COUNT };

/* `status` says whether this rank's arguments are good. */
static sl_status agree(struct sl_comm *comm, sl_status status, uint64_t terms[TERM_COUNT])
{
    terms[CONTEXT] = comm->rank == 0 ? sl_mint_context() : 0;
    terms[FAILED_RANK] = status == SL_OK ? 0 : (uint64_t)comm->rank + 1;
    sl_status agreed =
        sl_allreduce(SL_IN_PLACE, terms, TERM_COUNT, &sl_predefined_datatypes[SL_TYPE_UINT64_T],
                     &sl_predefined_ops[SL_OP_MAX], comm);
    if (status != SL_OK || agreed != SL_OK)
        return status != SL_OK ? status : agreed;
    if (terms[FAILED_RANK])
        return sl_fail(SL_ERR_ARG, "rank %d gave bad edges", (int)terms[FAILED_RANK] - 1);
    if (terms[WEIGHTED_RANK] && terms[UNWEIGHTED_RANK])
        return sl_fail(SL_ERR_ARG, "rank %d gave edges with weights, and rank %d without",
                       (int)terms[WEIGHTED_RANK] - 1, (int)terms[UNWEIGHTED_RANK] - 1);
    return SL_OK;
}

static sl_status check_weights(const char *name, const int *weights, int count)
{
    if (weights == SL_UNWEIGHTED)
        return SL_OK;
    if (!weights && count > 0)
        return sl_fail(SL_ERR_ARG, "%s is NULL or MPI_WEIGHTS_EMPTY, but there are %d edges", name,
                       count);
    for (int i = 0; i < count; i++)
        if (weights[i] < 0)
            return sl_fail(SL_ERR_ARG, "%s[%d] is %d, which is negative", name, i, weights[i]);
    return SL_OK;
}

/* A communicator whose topology has room for these edges. */
static struct sl_comm *new_comm(const struct sl_comm *parent, uint64_t context, int source_count,
                                int dest_count, bool is_weighted)
{
    size_t edge_count = (size_t)source_count + (size_t)dest_count;
    struct sl_topology *topology = sl_topology_new(SL_DIST_GRAPH, edge_count << is_weighted);
    topology->source_count = source_count;
    topology->dest_count = dest_count;
    topology->sources = sl_topology_take(topology, source_count, NULL);
    topology->dests = sl_topology_take(topology, dest_count, NULL);
    if (is_weighted) {
        topology->weights.sources = sl_topology_take(topology, source_count, NULL);
        topology->weights.dests = sl_topology_take(topology, dest_count, NULL);
    }
    struct sl_comm *comm = sl_comm_congruent(parent, context);
    comm->topology = topology;
    return comm;
}

/* The edges that one rank gives to MPI_Dist_graph_create. */
struct edge_list {
    int source_count, edge_count;
    const int *sources, *degrees, *dests, *weights;
};

/* Also counts the edges. */
static sl_status check_list(struct edge_list *list, int size)
{
    for (int i = 0; i < list->source_count; i++) {
        if (list->degrees[i] < 0)
            return sl_fail(SL_ERR_ARG, "degrees[%d] is %d, which is negative", i, list->degrees[i]);
        if (list->degrees[i] > INT_MAX - list->edge_count)
            return sl_fail(SL_ERR_ARG, "degrees add up to more than an int holds");
        list->edge_count += list->degrees[i];
    }
    sl_status status = sl_require_nodes("sources", list->sources, list->source_count, size);
    if (status == SL_OK)
        status = sl_require_nodes("destinations", list->dests, list->edge_count, size);
    return status == SL_OK ? check_weights("weights", list->weights, list->edge_count) : status;
}

static struct sl_edge_ends ends_of(const struct edge_list *list, int giver)
{
    struct sl_edge_end *ends = sl_resize(NULL, 2 * (size_t)list->edge_count, sizeof *ends);
    size_t count = 0;
    for (int i = 0, edge = 0; i < list->source_count; i++) {
        for (int last = edge + list->degrees[i]; edge < last; edge++) {
            int source = list->sources[i], dest = list->dests[edge];
            int weight = list->weights == SL_UNWEIGHTED ? 0 : list->weights[edge];
            ends[count++] = (struct sl_edge_end){source, dest, weight, false, giver, edge};
            ends[count++] = (struct sl_edge_end){dest, source, weight, true, giver, edge};
        }
    }
    return (struct sl_edge_ends){ends, count};
}

static sl_status adopt_ends(const struct sl_comm *parent, uint64_t context,
                            const struct sl_info *info, struct sl_edge_ends own, bool is_weighted,
                            struct sl_comm **result)
{
    if (own.count > INT_MAX)
        return sl_fail(SL_ERR_ARG, "this rank has more edges than an int can count");
    int source_count = 0;
    for (size_t i = 0; i < own.count; i++)
        source_count += own.ends[i].is_incoming;
    struct sl_comm *made =
        new_comm(parent, context, source_count, (int)own.count - source_count, is_weighted);

    struct sl_topology *topology = made->topology;
    for (size_t i = 0, sources = 0, dests = 0; i < own.count; i++) {
        const struct sl_edge_end *end = &own.ends[i];
        size_t place = end->is_incoming ? sources++ : dests++;
        (end->is_incoming ? topology->sources : topology->dests)[place] = end->neighbor;
        if (is_weighted)
            (end->is_incoming ? topology->weights.sources : topology->weights.dests)[place] =
                end->weight;
    }
    return sl_comm_hand_out(made, info, result);
}

sl_status sl_dist_graph_create(struct sl_comm *comm, int source_count, const int *sources,
                               const int *degrees, const int *dests, const int *weights,
                               const struct sl_info *info, struct sl_comm **result)
{
    struct edge_list list = {source_count, 0, sources, degrees, dests, weights};
    sl_status status = check_list(&list, comm->size);
    uint64_t terms[TERM_COUNT] = {0};
    if (list.edge_count > 0)
        terms[weights == SL_UNWEIGHTED ? UNWEIGHTED_RANK : WEIGHTED_RANK] =
            (uint64_t)comm->rank + 1;
    sl_declare(comm, SL_FORM_DIST_GRAPH_CREATE);
    status = agree(comm, status, terms);
    if (status != SL_OK)
        return status;

    bool is_weighted =
        terms[WEIGHTED_RANK] || (!terms[UNWEIGHTED_RANK] && weights != SL_UNWEIGHTED);
    struct sl_edge_ends ends = ends_of(&list, comm->rank);
    status = sl_deliver_edge_ends(&ends, comm);
    if (status == SL_OK)
        status = adopt_ends(comm, terms[CONTEXT], info, ends, is_weighted, result);
    free(ends.ends);
    return status;
}

static sl_status check_side(const char *name, const int *ranks, const char *weights_name,
                            const int *weights, int count, int size)
{
    for (int i = 0; i < count; i++)
        if (ranks[i] != SL_PROC_NULL && (ranks[i] < 0 || ranks[i] >= size))
            return sl_refuse_node(name, i, ranks[i], size);
    return check_weights(weights_name, weights, count);
}

sl_status sl_dist_graph_create_adjacent(struct sl_comm *comm, int source_count, const int *sources,
                                        const int *source_weights, int dest_count, const int *dests,
                                        const int *dest_weights, const struct sl_info *info,
                                        struct sl_comm **result)
{
    /* A side with no edges has a say only if the other has none either. */
    bool sources_are_bare = source_weights == SL_UNWEIGHTED && (source_count || !dest_count);
    bool dests_are_bare = dest_weights == SL_UNWEIGHTED && (dest_count || !source_count);
    bool is_weighted = !sources_are_bare && !dests_are_bare;

    sl_status status =
        check_side("sources", sources, "sourceweights", source_weights, source_count, comm->size);
    if (status == SL_OK)
        status =
            check_side("destinations", dests, "destweights", dest_weights, dest_count, comm->size);
    if (status == SL_OK && source_count && dest_count && sources_are_bare != dests_are_bare)
        status = sl_fail(SL_ERR_ARG, "only one of sourceweights and destweights is MPI_UNWEIGHTED");
    uint64_t terms[TERM_COUNT] = {0};
    sl_declare(comm, SL_FORM_DIST_GRAPH_CREATE_ADJACENT);
    status = agree(comm, status, terms);
    if (status != SL_OK)
        return status;

    struct sl_comm *made = new_comm(comm, terms[CONTEXT], source_count, dest_count, is_weighted);
    struct sl_topology *topology = made->topology;
    sl_copy_ints(topology->sources, sources, source_count);
    sl_copy_ints(topology->dests, dests, dest_count);
    if (is_weighted) {
        sl_copy_ints(topology->weights.sources, source_weights, source_count);
        sl_copy_ints(topology->weights.dests, dest_weights, dest_count);
    }
    return sl_comm_hand_out(made, info, result);
}

sl_status sl_dist_graph_neighbors_count(struct sl_comm *comm, int *source_count, int *dest_count,
                                        int *is_weighted)
{
    *source_count = comm->topology->source_count;
    *dest_count = comm->topology->dest_count;
    *is_weighted = comm->topology->weights.sources != NULL;
    return SL_OK;
}

static void give_weights(int *to, const int *weights, int count)
{
    if (weights && to && to != SL_UNWEIGHTED)
        sl_copy_ints(to, weights, count);
}

sl_status sl_dist_graph_neighbors(struct sl_comm *comm, int source_room, int *sources,
                                  int *source_weights, int dest_room, int *dests, int *dest_weights)
{
    const struct sl_topology *topology = comm->topology;
    int source_count = SL_MIN(source_room, topology->source_count);
    int dest_count = SL_MIN(dest_room, topology->dest_count);
    sl_copy_ints(sources, topology->sources, source_count);
    sl_copy_ints(dests, topology->dests, dest_count);
    give_weights(source_weights, topology->weights.sources, source_count);
    give_weights(dest_weights, topology->weights.dests, dest_count);
    return SL_OK;
}
