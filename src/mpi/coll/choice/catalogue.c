#include "mpi/coll/choice/catalogue.h"

#include "base/memory.h"
#include "base/text.h"
#include "mpi/coll/algorithms/algorithms.h"
#include "mpi/op/op.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *const sl_collective_names[SL_COLLECTIVE_COUNT + 1] = {
    [SL_BARRIER] = "barrier",
    [SL_BCAST] = "bcast",
    [SL_GATHER] = "gather",
    [SL_GATHERV] = "gatherv",
    [SL_SCATTER] = "scatter",
    [SL_SCATTERV] = "scatterv",
    [SL_ALLGATHER] = "allgather",
    [SL_ALLGATHERV] = "allgatherv",
    [SL_ALLTOALL] = "alltoall",
    [SL_ALLTOALLV] = "alltoallv",
    [SL_REDUCE] = "reduce",
    [SL_ALLREDUCE] = "allreduce",
    [SL_REDUCE_SCATTER] = "reduce_scatter",
    [SL_SCAN] = "scan",
    [SL_EXSCAN] = "exscan",
    [SL_NEIGHBOR_ALLGATHER] = "neighbor_allgather",
    [SL_NEIGHBOR_ALLTOALL] = "neighbor_alltoall",
};

const char *const sl_method_names[SL_METHOD_COUNT + 1] = {
    [SL_NO_METHOD] = "auto",
    [SL_DIRECT] = "direct",
    [SL_FLAT] = "flat",
    [SL_BINOMIAL] = "binomial",
    [SL_KNOMIAL] = "knomial",
    [SL_PIPELINE] = "pipeline",
    [SL_RING] = "ring",
    [SL_DOUBLING] = "doubling",
    [SL_HALVING] = "halving",
    [SL_SCATTER_ALLGATHER] = "scatter_allgather",
    [SL_BRUCK] = "bruck",
    [SL_PAIRWISE] = "pairwise",
    [SL_DISSEMINATION] = "dissemination",
    [SL_NODE_AWARE] = "node_aware",
    [SL_MULTICAST] = "multicast",
};

#define ALLGATHERS                                                                 \
    {                                                                              \
        [SL_FLAT] = sl_allgather_flat, [SL_BINOMIAL] = sl_allgather_binomial,      \
        [SL_RING] = sl_allgather_ring, [SL_DOUBLING] = sl_allgather_doubling,      \
        [SL_BRUCK] = sl_allgather_bruck, [SL_NODE_AWARE] = sl_allgather_node_aware \
    }

sl_algorithm *const sl_algorithms[SL_COLLECTIVE_COUNT][SL_METHOD_COUNT] = {
    [SL_BARRIER] = {[SL_FLAT] = sl_barrier_flat,
                    [SL_KNOMIAL] = sl_barrier_knomial,
                    [SL_DOUBLING] = sl_barrier_doubling,
                    [SL_DISSEMINATION] = sl_barrier_dissemination,
                    [SL_NODE_AWARE] = sl_barrier_node_aware},
    [SL_BCAST] = {[SL_FLAT] = sl_bcast_flat,
                  [SL_BINOMIAL] = sl_bcast_binomial,
                  [SL_KNOMIAL] = sl_bcast_knomial,
                  [SL_PIPELINE] = sl_bcast_pipeline,
                  [SL_SCATTER_ALLGATHER] = sl_bcast_scatter_allgather,
                  [SL_NODE_AWARE] = sl_bcast_node_aware,
                  [SL_MULTICAST] = sl_bcast_multicast},
    [SL_GATHER] = {[SL_FLAT] = sl_gather_flat,
                   [SL_BINOMIAL] = sl_gather_binomial,
                   [SL_KNOMIAL] = sl_gather_knomial,
                   [SL_NODE_AWARE] = sl_gather_node_aware},
    [SL_GATHERV] = {[SL_FLAT] = sl_gather_flat},
    [SL_SCATTER] = {[SL_FLAT] = sl_scatter_flat,
                    [SL_BINOMIAL] = sl_scatter_binomial,
                    [SL_KNOMIAL] = sl_scatter_knomial,
                    [SL_NODE_AWARE] = sl_scatter_node_aware},
    [SL_SCATTERV] = {[SL_FLAT] = sl_scatter_flat},
    [SL_ALLGATHER] = ALLGATHERS,
    [SL_ALLGATHERV] = ALLGATHERS,
    [SL_ALLTOALL] = {[SL_FLAT] = sl_alltoall_flat,
                     [SL_PAIRWISE] = sl_alltoall_pairwise,
                     [SL_BRUCK] = sl_alltoall_bruck,
                     [SL_NODE_AWARE] = sl_alltoall_node_aware},
    [SL_ALLTOALLV] = {[SL_FLAT] = sl_alltoall_flat, [SL_PAIRWISE] = sl_alltoall_pairwise},
    [SL_REDUCE] = {[SL_FLAT] = sl_reduce_flat,
                   [SL_BINOMIAL] = sl_reduce_binomial,
                   [SL_KNOMIAL] = sl_reduce_knomial,
                   [SL_PIPELINE] = sl_reduce_pipeline,
                   [SL_HALVING] = sl_reduce_halving,
                   [SL_NODE_AWARE] = sl_reduce_node_aware},
    [SL_ALLREDUCE] = {[SL_FLAT] = sl_allreduce_flat,
                      [SL_BINOMIAL] = sl_allreduce_binomial,
                      [SL_RING] = sl_allreduce_ring,
                      [SL_DOUBLING] = sl_allreduce_doubling,
                      [SL_HALVING] = sl_allreduce_halving,
                      [SL_NODE_AWARE] = sl_allreduce_node_aware},
    [SL_REDUCE_SCATTER] = {[SL_BINOMIAL] = sl_reduce_scatter_binomial,
                           [SL_RING] = sl_reduce_scatter_ring,
                           [SL_HALVING] = sl_reduce_scatter_halving,
                           [SL_PAIRWISE] = sl_reduce_scatter_pairwise,
                           [SL_NODE_AWARE] = sl_reduce_scatter_node_aware},
    [SL_SCAN] = {[SL_PIPELINE] = sl_scan_pipeline,
                 [SL_DOUBLING] = sl_scan_doubling,
                 [SL_NODE_AWARE] = sl_scan_node_aware},
    [SL_EXSCAN] = {[SL_PIPELINE] = sl_exscan_pipeline,
                   [SL_DOUBLING] = sl_exscan_doubling,
                   [SL_NODE_AWARE] = sl_exscan_node_aware},
    [SL_NEIGHBOR_ALLGATHER] = {[SL_FLAT] = sl_neighbor_flat},
    [SL_NEIGHBOR_ALLTOALL] = {[SL_FLAT] = sl_neighbor_flat},
};

bool sl_collective_has(enum sl_collective collective, enum sl_method method)
{
    static const bool goes_direct[SL_COLLECTIVE_COUNT] = {
        [SL_BARRIER] = true,   [SL_BCAST] = true,    [SL_GATHER] = true, [SL_SCATTER] = true,
        [SL_ALLGATHER] = true, [SL_ALLTOALL] = true, [SL_REDUCE] = true, [SL_ALLREDUCE] = true};
    return method == SL_DIRECT ? goes_direct[collective]
                               : sl_algorithms[collective][method] != NULL;
}

bool sl_method_suits(enum sl_method method, const struct sl_call *call, const struct sl_op *op)
{
    bool may_reorder = !op || op->commutative;
    if (method == SL_NODE_AWARE)
        return call->map &&
               (call->map->is_in_runs || (may_reorder && !sl_is_scan(call->collective)));
    return sl_algorithms[call->collective][method] && (method != SL_RING || may_reorder);
}

bool sl_method_is_reproducible(enum sl_collective collective, enum sl_method method)
{
    return !sl_is_reduction(collective) || method == SL_DIRECT || method == SL_BINOMIAL ||
           method == SL_DOUBLING || method == SL_HALVING;
}

static void add_to_list(char list[SL_FAILURE_TEXT_BYTES], const char *name)
{
    size_t used = strlen(list);
    snprintf(list + used, SL_FAILURE_TEXT_BYTES - used, "%s%s", used ? ", " : "", name);
}

sl_status sl_find_collective(const char *name, enum sl_collective *collective)
{
    int position = sl_find_word(name, sl_collective_names);
    if (position >= 0) {
        *collective = (enum sl_collective)position;
        return SL_OK;
    }
    const char *nearest = *sl_collective_names;
    for (const char *const *known = sl_collective_names; *known; known++)
        if (sl_edit_distance(*known, name) < sl_edit_distance(nearest, name))
            nearest = *known;
    return sl_fail(SL_ERR_ARG, "there is no collective '%.32s'; the nearest is %s", name, nearest);
}

sl_status sl_find_method(enum sl_collective collective, const char *name, enum sl_method *method)
{
    int position = sl_find_word(name, sl_method_names);
    if (position >= 0 && sl_collective_has(collective, (enum sl_method)position)) {
        *method = (enum sl_method)position;
        return SL_OK;
    }
    char list[SL_FAILURE_TEXT_BYTES] = "";
    for (enum sl_method known = SL_DIRECT; known < SL_METHOD_COUNT; known++)
        if (sl_collective_has(collective, known))
            add_to_list(list, sl_method_names[known]);
    return sl_fail(SL_ERR_ARG, "%s has no algorithm '%.32s'; it has %s",
                   sl_collective_names[collective], name, list);
}

static sl_status force_on_all(struct sl_forced *forced, const char *name)
{
    int method = sl_find_word(name, sl_method_names);
    if (method < 0)
        return sl_fail(SL_ERR_ARG, "'%.32s' is neither an algorithm nor a pair such as bcast=flat",
                       name);
    for (enum sl_collective collective = 0; collective < SL_COLLECTIVE_COUNT; collective++)
        if (method == SL_NO_METHOD || sl_collective_has(collective, (enum sl_method)method))
            forced->method[collective] = (uint8_t)method;
    return SL_OK;
}

static sl_status force_one(struct sl_forced *forced, char *item)
{
    const char *collective_name = strsep(&item, "=:");
    if (!item)
        return force_on_all(forced, collective_name);
    enum sl_collective collective = SL_BARRIER;
    enum sl_method method = SL_NO_METHOD;
    sl_status status = sl_find_collective(collective_name, &collective);
    if (status == SL_OK && sl_find_word(item, sl_method_names) != SL_NO_METHOD)
        status = sl_find_method(collective, item, &method);
    forced->method[collective] = (uint8_t)method;
    return status;
}

sl_status sl_force(struct sl_forced *forced, const char *list)
{
    struct sl_forced changed = *forced;
    sl_status status = SL_OK;
    char *copy = sl_copy_text(list);
    for (char *rest = copy; rest && status == SL_OK;) {
        char *item = strsep(&rest, ",;");
        if (item[strspn(item, " \t\r\n")] != '\0')
            status = force_one(&changed, item);
    }
    free(copy);
    if (status == SL_OK)
        *forced = changed;
    return status;
}
