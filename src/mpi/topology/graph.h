/* Graph topologies, of which every rank holds the whole. Ranks are never reordered. */
#ifndef SL_MPI_TOPOLOGY_GRAPH_H
#define SL_MPI_TOPOLOGY_GRAPH_H
#include "mpi/comm/topology.h"

/* Ranks beyond the graph get NULL from the first, and SL_UNDEFINED from the second. */
sl_status sl_graph_create(struct sl_comm *comm, int node_count, const int *index, const int *edges,
                          struct sl_comm **result);
sl_status sl_graph_map(struct sl_comm *comm, int node_count, const int *index, const int *edges,
                       int *rank);

/* The rest take a communicator that has a graph, and write as much as there is room for. */
sl_status sl_graphdims_get(struct sl_comm *comm, int *node_count, int *edge_count);
sl_status sl_graph_get(struct sl_comm *comm, int index_room, int edge_room, int *index, int *edges);
sl_status sl_graph_neighbors_count(struct sl_comm *comm, int rank, int *count);
sl_status sl_graph_neighbors(struct sl_comm *comm, int rank, int room, int *neighbors);

#endif
