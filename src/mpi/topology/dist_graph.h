/* Distributed graph topologies, of which a rank holds its own edges. Ranks are never reordered. */
#ifndef SL_MPI_TOPOLOGY_DIST_GRAPH_H
#define SL_MPI_TOPOLOGY_DIST_GRAPH_H
#include "mpi/comm/topology.h"
#include "mpi/info/info.h"

/* In place of weights. MPI_WEIGHTS_EMPTY is NULL. */
#define SL_UNWEIGHTED ((int *)-1)

/* If the edges of any rank are bad, both of these fail on every rank. */

/* A rank gets its edges in the order of the ranks that gave them, and then in the order given.
 * Whether the graph is weighted is decided by the ranks that give edges, if any does. */
sl_status sl_dist_graph_create(struct sl_comm *comm, int source_count, const int *sources,
                               const int *degrees, const int *dests, const int *weights,
                               const struct sl_info *info, struct sl_comm **result);

/* A neighbour may be SL_PROC_NULL. */
sl_status sl_dist_graph_create_adjacent(struct sl_comm *comm, int source_count, const int *sources,
                                        const int *source_weights, int dest_count, const int *dests,
                                        const int *dest_weights, const struct sl_info *info,
                                        struct sl_comm **result);

/* These take a communicator that has such a graph. The second writes as much as there is room for,
 * and no weights into NULL or SL_UNWEIGHTED. */
sl_status sl_dist_graph_neighbors_count(struct sl_comm *comm, int *source_count, int *dest_count,
                                        int *is_weighted);
sl_status sl_dist_graph_neighbors(struct sl_comm *comm, int source_room, int *sources,
                                  int *source_weights, int dest_room, int *dests,
                                  int *dest_weights);

#endif
