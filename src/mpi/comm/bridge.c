/* The leaders swap their groups and a context each, and then tell their members. */
#include "mpi/comm/bridge.h"

#include "base/memory.h"
#include "mpi/coll/coll.h"
#include "mpi/comm/comm.h"
#include "mpi/comm/group_code.h"
#include "mpi/datatype/datatype.h"
#include "mpi/p2p/p2p.h"

#include <stdlib.h>
#include <string.h>

enum { FAILED, NO_REMOTE_GROUP, LOCAL_IS_FIRST, REMOTE_IS_FIRST };

/* What a leader tells the other leader, and then its members. A group's code follows. */
struct terms {
    uint64_t context;
    uint64_t code_bytes;
    uint64_t verdict; /* Only the members hear one. */
};

static sl_status swap(const void *ours, size_t our_bytes, void *theirs, size_t their_bytes,
                      int other, int tag, struct sl_comm *comm)
{
    return sl_sendrecv(ours, (sl_count)our_bytes, SL_BYTE, other, tag, theirs,
                       (sl_count)their_bytes, SL_BYTE, other, tag, comm, NULL);
}

/* The caller frees the remote code, on failure too. */
static sl_status negotiate(const struct sl_group *group, struct sl_comm *bridge, int other, int tag,
                           struct terms *terms, struct sl_group_code *remote)
{
    if (!bridge) {
        terms->verdict = NO_REMOTE_GROUP;
        return SL_OK;
    }
    if (other < 0 || other >= bridge->remote_size)
        return sl_fail(SL_ERR_RANK, "remote_leader is %d, but must be from 0 to %d", other,
                       bridge->remote_size - 1);
    struct sl_comm *twin = sl_comm_twin(bridge);
    struct sl_group_code local = sl_group_encode(group);
    struct terms ours = {sl_mint_context(), local.size_bytes, 0}, theirs;
    sl_status status = swap(&ours, sizeof ours, &theirs, sizeof theirs, other, tag, twin);
    if (status == SL_OK) {
        *remote = (struct sl_group_code){sl_alloc(theirs.code_bytes), theirs.code_bytes};
        status = swap(local.bytes, local.size_bytes, remote->bytes, remote->size_bytes, other, tag,
                      twin);
    }
    if (status == SL_OK) {
        size_t common_bytes = SL_MIN(local.size_bytes, remote->size_bytes);
        bool is_first = memcmp(local.bytes, remote->bytes, common_bytes) < 0;
        *terms = (struct terms){is_first ? ours.context : theirs.context, remote->size_bytes,
                                is_first ? LOCAL_IS_FIRST : REMOTE_IS_FIRST};
    }
    free(local.bytes);
    sl_comm_release(twin);
    return status;
}

static sl_status announce(struct sl_comm *local, int leader, struct terms *terms,
                          struct sl_group_code *remote)
{
    sl_status status = sl_bcast(terms, sizeof *terms, SL_BYTE, leader, local);
    if (status != SL_OK || terms->code_bytes == 0)
        return status;
    if (local->rank != leader)
        *remote = (struct sl_group_code){sl_alloc(terms->code_bytes), terms->code_bytes};
    return sl_bcast(remote->bytes, (sl_count)remote->size_bytes, SL_BYTE, leader, local);
}

static sl_status conclude(struct sl_comm *local, const struct terms *terms,
                          struct sl_group_code remote_code, struct sl_comm **result)
{
    if (terms->verdict == FAILED)
        return sl_fail(SL_ERR_OTHER, "the local leader could not reach the remote leader");
    if (terms->verdict == NO_REMOTE_GROUP) {
        *result = NULL;
        return SL_OK;
    }
    struct sl_group *remote = sl_group_decode(remote_code);
    for (int rank = 0; rank < local->size; rank++) {
        if (sl_group_find(remote, sl_group_peer(local->group, rank)) != SL_UNDEFINED) {
            sl_group_release(remote);
            return sl_fail(SL_ERR_COMM, "rank %d of the local group is in the remote one too",
                           rank);
        }
    }
    *result = sl_intercomm_new(local, sl_group_share(local->group), remote,
                               terms->verdict == LOCAL_IS_FIRST, terms->context);
    return SL_OK;
}

sl_status sl_intercomm_create(struct sl_comm *local, int leader, struct sl_comm *bridge,
                              int remote_leader, int tag, struct sl_comm **result)
{
    if (leader < 0 || leader >= local->size)
        return sl_fail(SL_ERR_RANK, "local_leader is %d, but must be from 0 to %d", leader,
                       local->size - 1);
    struct terms terms = {0};
    struct sl_group_code remote = {0};
    sl_status status = SL_OK;
    if (local->rank == leader)
        status = negotiate(local->group, bridge, remote_leader, tag, &terms, &remote);
    sl_status announced = announce(local, leader, &terms, &remote);
    if (status == SL_OK)
        status = announced == SL_OK ? conclude(local, &terms, remote, result) : announced;
    free(remote.bytes);
    return status;
}
