/* Cartesian topologies. Ranks run through a grid in row-major order, and are never reordered. */
#ifndef SL_MPI_TOPOLOGY_CART_H
#define SL_MPI_TOPOLOGY_CART_H
#include "mpi/comm/topology.h"

/* Ranks beyond the grid get NULL from the first, and SL_UNDEFINED from the second. */
sl_status sl_cart_create(struct sl_comm *comm, int dimension_count, const int *extents,
                         const int *periods, struct sl_comm **result);
sl_status sl_cart_map(struct sl_comm *comm, int dimension_count, const int *extents,
                      const int *periods, int *rank);

/* The rest take a communicator that has a grid. With no dimension kept, each rank is alone. */
sl_status sl_cart_sub(struct sl_comm *comm, const int *is_kept, struct sl_comm **result);

sl_status sl_cartdim_get(struct sl_comm *comm, int *dimension_count);

/* Both refuse `room` for fewer dimensions than the grid has. */
sl_status sl_cart_get(struct sl_comm *comm, int room, int *extents, int *periods, int *coordinates);
sl_status sl_cart_coords(struct sl_comm *comm, int rank, int room, int *coordinates);

/* A coordinate in a periodic dimension may be any number. */
sl_status sl_cart_rank(struct sl_comm *comm, const int *coordinates, int *rank);

/* Gives SL_PROC_NULL past the end of the grid. */
sl_status sl_cart_shift(struct sl_comm *comm, int dimension, int distance, int *source, int *dest);

#endif
