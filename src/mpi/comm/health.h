/* What failures and revocations mean for a communicator, as far as this process knows of them.
 *
 * A transfer fails only for a cause that is known here, and from then on all others like it fail
 * too, before they begin. So no rank passes on data that it never got. */
#ifndef SL_MPI_COMM_HEALTH_H
#define SL_MPI_COMM_HEALTH_H
#include "mpi/comm/comm.h"
#include "transport/loss.h"

/* Counts the failures and revocations that have become known: see sl_note_fault. */
extern uint32_t sl_fault_count;

/* For a communicator that is new, or has only now got its context. */
static inline void sl_forget_health(struct sl_comm *comm)
{
    comm->health.as_of = 0;
    comm->caution = sl_fault_count > 0 ? SL_CAUTION : 0;
}

/* Brings its health and its caution up to date. */
void sl_assess_health(struct sl_comm *comm);

const struct sl_health *sl_health_of(struct sl_comm *comm);

/* The ranks in sl_comm_all of its first `count` members to fail, in that order. Release with free.
 */
int *sl_failed_members(struct sl_comm *comm, int count);

SL_COLD sl_status sl_look_up_fault(struct sl_comm *comm, uint64_t context, int peer);

/* Why nothing can go to or come from a peer on one of the communicator's contexts, or SL_OK. The
 * peer may be SL_ANY_SOURCE. The result has no failure text. */
SL_INLINE sl_status sl_fault_of(struct sl_comm *comm, uint64_t context, int peer)
{
    return SL_UNLIKELY(comm->caution) ? sl_look_up_fault(comm, context, peer) : SL_OK;
}

SL_INLINE sl_status sl_collective_fault(struct sl_comm *comm)
{
    return sl_fault_of(comm, comm->context + 1, SL_ANY_SOURCE);
}

/* True while a receive from any source may be waiting for a failed rank, and the program has not
 * acknowledged that. */
SL_INLINE bool sl_wildcards_are_held_up(struct sl_comm *comm)
{
    return SL_UNLIKELY(comm->caution) &&
           sl_health_of(comm)->last_failed_source > comm->acknowledged_count;
}

static inline bool sl_is_fault(sl_status status)
{
    return status == SL_ERR_PROC_FAILED || status == SL_ERR_PROC_FAILED_PENDING ||
           status == SL_ERR_REVOKED;
}

/* Describes such a status, as sl_fail does. It names the peer if that has failed, and otherwise the
 * communicator's culprit. */
SL_COLD sl_status sl_fail_for_fault(sl_status fault, struct sl_comm *comm, int peer);

#endif
