/* Duplicating a communicator. A duplicate has the groups, topology and error handler of the
 * original, and the attributes that their callbacks copy. Its only hints are those of `info`.
 *
 * A rank whose callback fails still takes part, so the others do not hang. */
#ifndef SL_MPI_CONSTRUCT_DUP_H
#define SL_MPI_CONSTRUCT_DUP_H
#include "mpi/info/info.h"

sl_status sl_comm_dup(struct sl_comm *comm, struct sl_comm **result);
sl_status sl_comm_dup_with_info(struct sl_comm *comm, const struct sl_info *info,
                                struct sl_comm **result);

/* These copy everything before they return, and wait for nobody. The result can communicate once
 * the request is done. */
sl_status sl_comm_idup(struct sl_comm *comm, struct sl_comm **result, struct sl_request **request);
sl_status sl_comm_idup_with_info(struct sl_comm *comm, const struct sl_info *info,
                                 struct sl_comm **result, struct sl_request **request);

#endif
