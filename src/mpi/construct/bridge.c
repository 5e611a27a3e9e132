#include "mpi/construct/bridge.h"

#include "mpi/coll/agreement.h"
#include "mpi/comm/comm.h"
#include "mpi/construct/meeting.h"
#include "mpi/datatype/datatype.h"
#include "mpi/p2p/p2p.h"

struct crossing {
    struct sl_channel channel;
    struct sl_comm *comm;
    int other, tag;
};

static sl_status swap(struct sl_channel *channel, const void *ours, size_t our_bytes, void *theirs,
                      size_t their_bytes)
{
    const struct crossing *crossing = SL_CONTAINER_OF(channel, struct crossing, channel);
    return sl_sendrecv(ours, (sl_count)our_bytes, SL_BYTE, crossing->other, crossing->tag, theirs,
                       (sl_count)their_bytes, SL_BYTE, crossing->other, crossing->tag,
                       crossing->comm, NULL);
}

/* Merged with equal `high`, the group whose leader is earlier in the bridge comes first. */
static bool goes_first(const struct sl_comm *bridge, int other)
{
    return sl_comm_is_inter(bridge) ? sl_comm_is_local_first(bridge) : bridge->rank < other;
}

sl_status sl_intercomm_create(struct sl_comm *local, int leader, struct sl_comm *bridge,
                              int remote_leader, int tag, struct sl_comm **result)
{
    if (leader < 0 || leader >= local->size)
        return sl_fail(SL_ERR_RANK, "local_leader is %d, but must be from 0 to %d", leader,
                       local->size - 1);
    struct sl_agreed_terms terms = {.each = {{"local_leader", .number = leader}}};
    sl_status checked = sl_check_terms(local, SL_FORM_INTERCOMM_CREATE, &terms);
    if (checked != SL_OK)
        return checked;
    sl_declare(local, SL_FORM_INTERCOMM_CREATE);
    if (local->rank != leader)
        return sl_meet(local, leader, SL_OK, NULL, result);
    if (remote_leader < 0 || remote_leader >= bridge->remote_size) {
        sl_status status = sl_fail(SL_ERR_RANK, "remote_leader is %d, but must be from 0 to %d",
                                   remote_leader, bridge->remote_size - 1);
        return sl_meet(local, leader, status, NULL, result);
    }
    struct crossing crossing = {
        {swap, goes_first(bridge, remote_leader)}, sl_comm_twin(bridge), remote_leader, tag};
    sl_status status = sl_meet(local, leader, SL_OK, &crossing.channel, result);
    sl_comm_release(crossing.comm);
    return status;
}
