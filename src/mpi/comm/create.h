/* MPI's calls that make a communicator. All are collective. A process that is not a member of the
 * result gets NULL, which is MPI_COMM_NULL. */
#ifndef SL_MPI_COMM_CREATE_H
#define SL_MPI_COMM_CREATE_H
#include "mpi/types.h"

sl_status sl_comm_dup(struct sl_comm *comm, struct sl_comm **result);

/* The color may be SL_UNDEFINED. Any other negative one is refused, but only after this rank has
 * taken part, so the others do not hang. */
sl_status sl_comm_split(struct sl_comm *comm, int color, int key, struct sl_comm **result);

/* If both groups give the same `is_high`, they keep the order that they have in `whole`. */
sl_status sl_intercomm_merge(struct sl_comm *comm, int is_high, struct sl_comm **result);

/* Both refuse a group that has a process from outside the communicator. */
sl_status sl_comm_create(struct sl_comm *comm, struct sl_group *group, struct sl_comm **result);
sl_status sl_comm_create_group(struct sl_comm *comm, struct sl_group *group, int tag,
                               struct sl_comm **result);

#endif
