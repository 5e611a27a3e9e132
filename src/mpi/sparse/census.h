/* The first step of a sparse allreduce: in one reduction, the ranks learn whether all their
 * arguments are good and agree, and how dense their indices are. Each calls one of these. */
#ifndef SL_MPI_SPARSE_CENSUS_H
#define SL_MPI_SPARSE_CENSUS_H
#include "mpi/sparse/index_set.h"
#include "mpi/sparse/shape.h"
#include "mpi/sparse/team.h"
#include "mpi/types.h"

/* `shape` is what the program asked for, if it has layers. It becomes the one to use. */
sl_status sl_census_take(const struct sl_index_set *given, const struct sl_index_set *wanted,
                         const struct sl_datatype *type, const struct sl_op *op,
                         struct sl_sparse_team *team, struct sl_shape *shape);

/* Makes the others fail with this thread's latest failure, and returns it. */
sl_status sl_census_refuse_in(sl_status failure, struct sl_sparse_team *team);

/* The same for a binding, which knows of replicas only from the communicator's hints. */
sl_status sl_census_refuse(sl_status failure, struct sl_comm *comm);

#endif
