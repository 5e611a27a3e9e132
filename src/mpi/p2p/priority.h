/* The priorities of communicators, which a network that has them asks for by a message's head. So
 * nothing is added to a send until a program gives one. */
#ifndef SL_MPI_P2P_PRIORITY_H
#define SL_MPI_P2P_PRIORITY_H
#include "mpi/types.h"
#include "transport/transport.h"

#define SL_PRIORITY_KEY "sluice_priority"

/* Leaves `priority` alone unless `info` has that key. Fails with SL_ERR_INFO_VALUE. */
sl_status sl_priority_by_info(const struct sl_info *info, enum sl_priority *priority);

void sl_priority_set(struct sl_comm *comm, enum sl_priority priority);

#endif
