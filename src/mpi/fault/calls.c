#include "mpi/fault/calls.h"

#include "base/memory.h"
#include "mpi/comm/health.h"
#include "mpi/fault/agree.h"
#include "mpi/fault/watch.h"

#include <limits.h>
#include <stdlib.h>

enum { FLAG_BITS = 32 };

static int count_failed(struct sl_comm *comm)
{
    sl_faults_catch_up();
    return sl_health_of(comm)->failed_count;
}

static sl_status first_failed(struct sl_comm *comm, int count, struct sl_group **failed)
{
    int *ranks = sl_failed_members(comm, count);
    sl_status status = sl_group_incl(sl_comm_all(comm)->group, count, ranks, failed);
    free(ranks);
    return status;
}

sl_status sl_comm_get_failed(struct sl_comm *comm, struct sl_group **failed)
{
    return first_failed(comm, count_failed(comm), failed);
}

sl_status sl_comm_failure_get_acked(struct sl_comm *comm, struct sl_group **failed)
{
    return first_failed(comm, comm->acknowledged_count, failed);
}

sl_status sl_comm_ack_failed(struct sl_comm *comm, int count, int *acknowledged_count)
{
    if (count < 0)
        return sl_fail(SL_ERR_ARG, "num_to_ack is %d, but cannot be negative", count);
    int failed_count = count_failed(comm);
    comm->acknowledged_count = SL_MAX(comm->acknowledged_count, SL_MIN(count, failed_count));
    *acknowledged_count = comm->acknowledged_count;
    return SL_OK;
}

sl_status sl_comm_failure_ack(struct sl_comm *comm)
{
    return sl_comm_ack_failed(comm, INT_MAX, &(int){0});
}

/* Each group of an intercommunicator votes in its own half of the bits, and gets the other's. */
sl_status sl_comm_agree(struct sl_comm *comm, int *flag)
{
    int own_shift = sl_comm_is_inter(comm) && sl_comm_is_local_first(comm) ? FLAG_BITS : 0;
    int result_shift = sl_comm_is_inter(comm) ? FLAG_BITS - own_shift : 0;
    uint64_t cleared = (uint64_t) ~(uint32_t)*flag << own_shift;
    struct sl_ruling decision = sl_decide(
        comm, (struct sl_ruling){.bits = ~cleared, .acknowledged = comm->acknowledged_count});
    *flag = (int)(uint32_t)(decision.bits >> result_shift);
    if (decision.acknowledged >= decision.failures)
        return SL_OK;
    int *ranks = sl_failed_members(comm, decision.acknowledged + 1);
    int peer = sl_group_peer(sl_comm_all(comm)->group, ranks[decision.acknowledged]);
    free(ranks);
    return sl_fail_for_fault(SL_ERR_PROC_FAILED, comm, peer);
}

sl_status sl_comm_shrink(struct sl_comm *comm, struct sl_comm **result)
{
    struct sl_ruling decision = sl_decide(comm, (struct sl_ruling){.token = sl_mint_context()});
    struct sl_group *failed, *local, *remote;
    first_failed(comm, decision.failures, &failed);
    sl_group_difference(comm->remote, failed, &remote);
    sl_status status = SL_OK;
    if (remote->size == 0) {
        status = sl_fail(SL_ERR_PROC_FAILED, "all ranks of the remote group have failed");
    } else if (sl_comm_is_inter(comm)) {
        sl_group_difference(comm->group, failed, &local);
        *result =
            sl_intercomm_new(comm, local, remote, sl_comm_is_local_first(comm), decision.token);
    } else {
        *result = sl_comm_new(comm, remote, decision.token);
    }
    sl_group_release(failed);
    return status;
}
