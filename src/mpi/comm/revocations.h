/* The revocations that this process knows of; mpi/fault/revoke.h spreads them. They are kept for
 * good, because the news may come before a communicator has been made, or after it has been freed.
 */
#ifndef SL_MPI_COMM_REVOCATIONS_H
#define SL_MPI_COMM_REVOCATIONS_H
#include "base/list.h"
#include "mpi/types.h"

struct sl_revocation {
    uint64_t first_context; /* First, so that a revocation compares as that. */
    int informant;
    /* While the informant's failure would call for a relay: */
    struct sl_link link;
    int *peers, peer_count;
};

extern struct sl_list sl_relayable_revocations;

/* Returns false if it is no news. */
bool sl_revocation_add(uint64_t context, int informant);

/* Of any context of a communicator. */
bool sl_context_is_revoked(uint64_t context);

/* The same, and notes who the members are, in case they must be told. */
bool sl_learn_if_revoked(struct sl_comm *comm);

/* When the layers stop. */
void sl_revocations_forget(void);

#endif
