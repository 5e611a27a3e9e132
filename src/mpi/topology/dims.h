/* Choosing the shape of a grid. */
#ifndef SL_MPI_TOPOLOGY_DIMS_H
#define SL_MPI_TOPOLOGY_DIMS_H
#include "mpi/types.h"

/* Fills the extents that are 0, in falling order, so that all multiply to `size`. The largest of
 * those filled is as close to the smallest as can be. A tie goes to the larger smallest extent,
 * then to the larger second smallest, and so on. */
sl_status sl_dims_create(int size, int dimension_count, int *extents);

#endif
