/* Making an intercommunicator of two groups whose leaders can reach each other. */
#ifndef SL_MPI_CONSTRUCT_BRIDGE_H
#define SL_MPI_CONSTRUCT_BRIDGE_H
#include "mpi/types.h"

/* `bridge` and `remote_leader` count only at the leader. If its remote leader is out of range, or
 * the groups overlap, every member is told. The result has the error handler of `local`. */
sl_status sl_intercomm_create(struct sl_comm *local, int leader, struct sl_comm *bridge,
                              int remote_leader, int tag, struct sl_comm **result);

#endif
