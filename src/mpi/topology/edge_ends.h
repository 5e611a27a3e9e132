/* Bringing the edges of a distributed graph from the ranks that name them to those they join. */
#ifndef SL_MPI_TOPOLOGY_EDGE_ENDS_H
#define SL_MPI_TOPOLOGY_EDGE_ENDS_H
#include "mpi/types.h"

/* An edge, as one of its two ranks needs to know it. */
struct sl_edge_end {
    int owner, neighbor, weight;
    int is_incoming;
    int giver, place; /* The rank that named the edge, and where in its list. */
};

struct sl_edge_ends {
    struct sl_edge_end *ends; /* From sl_alloc. */
    size_t count;
};

/* Collective. Replaces a rank's ends with all that it owns, sorted by giver and then by place. */
sl_status sl_deliver_edge_ends(struct sl_edge_ends *held, struct sl_comm *comm);

#endif
