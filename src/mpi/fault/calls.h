/* The calls by which a program learns of failures and recovers: see docs/fault-tolerance.md.
 *
 * A communicator's failed members, of both its groups, have one order on all ranks. Those that the
 * program has acknowledged are always the first. */
#ifndef SL_MPI_FAULT_CALLS_H
#define SL_MPI_FAULT_CALLS_H
#include "mpi/types.h"

/* These are local. */
sl_status sl_comm_get_failed(struct sl_comm *comm, struct sl_group **failed);
sl_status sl_comm_ack_failed(struct sl_comm *comm, int count, int *acknowledged_count);
sl_status sl_comm_failure_ack(struct sl_comm *comm);
sl_status sl_comm_failure_get_acked(struct sl_comm *comm, struct sl_group **failed);

/* These are collective over the survivors, work on a revoked communicator, and end alike on all.
 * The flag is written on failure too. */
sl_status sl_comm_agree(struct sl_comm *comm, int *flag);
sl_status sl_comm_shrink(struct sl_comm *comm, struct sl_comm **result);

#endif
