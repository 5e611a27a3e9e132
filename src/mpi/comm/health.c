#include "mpi/comm/health.h"

#include "base/memory.h"
#include "mpi/comm/revocations.h"

#include <stdlib.h>

uint32_t sl_fault_count;

/* Replicas of one rank stand a whole copy of the group apart. */
static bool is_last_replica(const struct sl_comm *comm, int rank)
{
    int spacing = comm->size / comm->replica_count;
    for (int replica = rank % spacing; replica < comm->size; replica += spacing)
        if (!sl_has_failed(sl_group_peer(comm->group, replica)))
            return false;
    return true;
}

static bool breaks_collectives(const struct sl_comm *comm, int rank, int peer)
{
    if (comm->replica_count > 1)
        return is_last_replica(comm, rank);
    return !comm->takers || sl_group_find(comm->takers, peer) != SL_UNDEFINED;
}

void sl_assess_health(struct sl_comm *comm)
{
    struct sl_health health = {.as_of = sl_fault_count, .is_revoked = sl_learn_if_revoked(comm)};
    for (int i = 0; i < sl_failure_count; i++) {
        int peer = sl_roll->dead[i], rank = sl_group_find(sl_comm_all(comm)->group, peer);
        if (rank == SL_UNDEFINED)
            continue;
        health.failed_count++;
        if (sl_group_find(comm->remote, peer) != SL_UNDEFINED)
            health.last_failed_source = health.failed_count;
        if (!health.is_broken)
            health.culprit = peer;
        health.is_broken |= breaks_collectives(comm, rank, peer);
    }
    comm->health = health;
    comm->caution = health.is_revoked || health.failed_count > 0 ? SL_CAUTION : 0;
}

const struct sl_health *sl_health_of(struct sl_comm *comm)
{
    if (comm->health.as_of != sl_fault_count)
        sl_assess_health(comm);
    return &comm->health;
}

int *sl_failed_members(struct sl_comm *comm, int count)
{
    int *ranks = sl_resize(NULL, (size_t)count, sizeof *ranks);
    for (int i = 0, found = 0; found < count; i++) {
        ranks[found] = sl_group_find(sl_comm_all(comm)->group, sl_roll->dead[i]);
        found += ranks[found] != SL_UNDEFINED;
    }
    return ranks;
}

sl_status sl_look_up_fault(struct sl_comm *comm, uint64_t context, int peer)
{
    const struct sl_health *health = sl_health_of(comm);
    if (health->is_revoked)
        return SL_ERR_REVOKED;
    bool is_collective = context != comm->context;
    return sl_has_failed(peer) || (is_collective && health->is_broken) ? SL_ERR_PROC_FAILED : SL_OK;
}

sl_status sl_fail_for_fault(sl_status fault, struct sl_comm *comm, int peer)
{
    if (fault == SL_ERR_REVOKED)
        return sl_fail(fault, "a member has called MPIX_Comm_revoke");
    if (!sl_has_failed(peer))
        peer = sl_health_of(comm)->culprit;
    if (comm->replica_count > 1)
        return sl_fail(fault, "all %d replicas of rank %d have failed", comm->replica_count,
                       sl_group_find(comm->group, peer) % (comm->size / comm->replica_count));
    return sl_fail(fault, "rank %d of MPI_COMM_WORLD has failed", peer);
}
