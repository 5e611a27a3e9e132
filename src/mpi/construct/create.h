/* Making a communicator from another. All these are collective. A process that is not a member of
 * the result gets NULL, which is MPI_COMM_NULL. */
#ifndef SL_MPI_CONSTRUCT_CREATE_H
#define SL_MPI_CONSTRUCT_CREATE_H
#include "mpi/info/info.h"

/* For the library's own use: the same group or groups and error handler, and nothing else. */
sl_status sl_comm_clone(struct sl_comm *comm, struct sl_comm **result);

/* The first `size` ranks of an intracommunicator. */
sl_status sl_comm_of_first(struct sl_comm *comm, int size, struct sl_comm **result);

/* The color may be SL_UNDEFINED. Any other negative one is refused, but only after this rank has
 * taken part, so the others do not hang. */
sl_status sl_comm_split(struct sl_comm *comm, int color, int key, struct sl_comm **result);

/* If both groups give the same `is_high`, they keep the order that they have in `whole`. */
sl_status sl_intercomm_merge(struct sl_comm *comm, int is_high, struct sl_comm **result);

/* Both refuse a group that has a process from outside the communicator. */
sl_status sl_comm_create(struct sl_comm *comm, struct sl_group *group, struct sl_comm **result);
sl_status sl_comm_create_group(struct sl_comm *comm, struct sl_group *group, int tag,
                               struct sl_comm **result);

/* Ends a constructor: gives `made`, which may be NULL, the hints of `info` and stores it. If a hint
 * is wrong, it is released instead. This alone is local. */
sl_status sl_comm_hand_out(struct sl_comm *made, const struct sl_info *info,
                           struct sl_comm **result);

#endif
