/* Virtual topologies. One never changes once made, so duplicates of a communicator share it. */
#ifndef SL_MPI_COMM_TOPOLOGY_H
#define SL_MPI_COMM_TOPOLOGY_H
#include "mpi/types.h"

#include <stddef.h>

enum sl_topology_kind { SL_CART, SL_GRAPH, SL_DIST_GRAPH, SL_NO_TOPOLOGY };

struct sl_grid {
    int dimension_count;
    int *extents, *periods;
    int *strides; /* What a step in each dimension adds to a rank. */
};

/* The whole graph, as MPI_Graph_create takes it. */
struct sl_graph {
    int *index, *edges;
};

/* Those of a distributed graph's edges. Both are NULL if it is unweighted. */
struct sl_weights {
    int *sources, *dests;
};

struct sl_topology {
    enum sl_topology_kind kind;
    /* This rank's neighbours, in the order of a neighbourhood collective's blocks. A rank may come
     * more than once. A grid lists, for each dimension, the neighbour below and then the one
     * above, with SL_PROC_NULL where it ends. */
    int source_count, dest_count;
    int *sources, *dests;
    union {
        struct sl_grid grid;
        struct sl_graph graph;
        struct sl_weights weights;
    };
    uint32_t references;
    size_t taken_count;
    int numbers[]; /* All the arrays lie here. */
};

/* A topology with one reference, no neighbours yet, and room for so many `numbers`. */
struct sl_topology *sl_topology_new(enum sl_topology_kind kind, size_t number_count);

/* Takes an array out of that room, and fills it with `values` unless they are NULL. */
int *sl_topology_take(struct sl_topology *topology, int count, const int *values);

/* Both take NULL. The first returns the topology, with one more reference. */
struct sl_topology *sl_topology_share(struct sl_topology *topology);
void sl_topology_release(struct sl_topology *topology);

/* Fails with SL_ERR_TOPOLOGY unless the communicator has a topology of this kind. */
sl_status sl_require_topology(const struct sl_comm *comm, enum sl_topology_kind kind);

/* Fails likewise unless it has one of any kind. `name` is the parameter's. */
sl_status sl_require_neighbors(const char *name, const struct sl_comm *comm);

/* Each fails with SL_ERR_RANK for a rank in the array `name` that is not from 0 to size - 1. */
sl_status sl_require_nodes(const char *name, const int *ranks, int count, int size);
sl_status sl_refuse_node(const char *name, int index, int rank, int size);

/* Unlike memcpy, it takes NULL for an empty array. */
void sl_copy_ints(int *to, const int *from, int count);

sl_status sl_topo_test(struct sl_comm *comm, enum sl_topology_kind *kind);

#endif
