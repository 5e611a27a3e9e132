/* Revocation: the news that a communicator is to be used no more, and its spreading.
 *
 * Whoever revokes tells every member. One that has been told tells them all again only if its
 * informant fails, so all survivors hear of it if any does. A rank remembers revoked contexts for
 * good, because the news may come before it has made the communicator, or after it has freed it. */
#ifndef SL_MPI_FAULT_REVOKE_H
#define SL_MPI_FAULT_REVOKE_H
#include "mpi/types.h"

void sl_revocations_start(void);
void sl_revocations_stop(void);

/* MPIX_Comm_revoke. */
sl_status sl_comm_revoke(struct sl_comm *comm);

/* Of any context of a communicator. */
bool sl_context_is_revoked(uint64_t context);

/* The same, and notes who the members are, in case they must be told. */
bool sl_learn_if_revoked(struct sl_comm *comm);

/* Tells one peer, before anything that is sent to it later. */
void sl_tell_revoked(int peer, uint64_t context);

/* Spreads the news that failed ranks may have left half told. */
void sl_revocations_relay(void);

#endif
