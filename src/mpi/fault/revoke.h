/* Revocation: the news that a communicator is to be used no more, and its spreading.
 *
 * Whoever revokes tells every member. One that has been told tells them all again only if its
 * informant fails, so all survivors hear of it if any does. */
#ifndef SL_MPI_FAULT_REVOKE_H
#define SL_MPI_FAULT_REVOKE_H
#include "mpi/types.h"

void sl_revocations_start(void);

/* MPIX_Comm_revoke. */
sl_status sl_comm_revoke(struct sl_comm *comm);

/* Tells one peer, before anything that is sent to it later. */
void sl_tell_revoked(int peer, uint64_t context);

/* Spreads the news that failed ranks may have left half told. */
void sl_revocations_relay(void);

#endif
