/* Virtual topologies. One never changes once made, so duplicates of a communicator share it. */
#ifndef SL_MPI_COMM_TOPOLOGY_H
#define SL_MPI_COMM_TOPOLOGY_H
#include "mpi/types.h"

#include <stddef.h>

enum sl_topology_kind { SL_CART, SL_GRAPH, SL_DIST_GRAPH, SL_NO_TOPOLOGY };

struct sl_topology {
    enum sl_topology_kind kind;
    /* This rank's neighbours, in the order of a neighbourhood collective's blocks. A rank may come
     * more than once. A grid lists, for each dimension, the neighbour below and then the one
     * above, with SL_PROC_NULL where it ends. */
    int source_count, dest_count;
    int *sources, *dests;
    union {
        struct {
            int dimension_count;
            int *extents, *periods;
        } cart;
        struct {
            int *index, *edges; /* Of the whole graph, as MPI_Graph_create takes them. */
        } graph;
        struct {
            int *source_weights, *dest_weights; /* NULL if it is unweighted. */
        } dist_graph;
    };
    uint32_t references;
    int numbers[]; /* All the arrays lie here. */
};

/* A topology with one reference, no neighbours yet, and room for so many `numbers`. */
struct sl_topology *sl_topology_new(enum sl_topology_kind kind, size_t number_count);

/* Both take NULL. The first returns the topology, with one more reference. */
struct sl_topology *sl_topology_share(struct sl_topology *topology);
void sl_topology_release(struct sl_topology *topology);

/* Fails with SL_ERR_TOPOLOGY unless the communicator has a topology of this kind. */
sl_status sl_require_topology(const struct sl_comm *comm, enum sl_topology_kind kind);

sl_status sl_topo_test(struct sl_comm *comm, enum sl_topology_kind *kind);

#endif
