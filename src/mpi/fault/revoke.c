#include "mpi/fault/revoke.h"

#include "base/events.h"
#include "mpi/comm/revocations.h"
#include "mpi/fault/sweep.h"
#include "mpi/fault/watch.h"
#include "mpi/p2p/protocol.h"
#include "transport/loss.h"

/* Returns false if it is no news. */
static bool remember(uint64_t context, int informant)
{
    if (!sl_revocation_add(context, informant))
        return false;
    sl_event_raise((struct sl_event){SL_EVENT_REVOKED, {informant}});
    sl_note_fault();
    sl_sweep_soon();
    return true;
}

void sl_tell_revoked(int peer, uint64_t context)
{
    if (peer != sl_job.rank)
        sl_outbox_send_note(peer, SL_HANDLER_REVOKE, &context, sizeof context);
}

static SL_NOTE_HANDLER(on_revoke)
{
    remember(*(const uint64_t *)head, peer);
    return NULL;
}

sl_status sl_comm_revoke(struct sl_comm *comm)
{
    const struct sl_group *all = sl_comm_all(comm)->group;
    /* Others are likely to have met the same failure, and one round of telling is enough. */
    sl_engine_catch_up();
    if (remember(comm->context, sl_job.rank))
        for (int rank = 0; rank < all->size; rank++)
            sl_tell_revoked(sl_group_peer(all, rank), comm->context);
    return SL_OK;
}

void sl_revocations_relay(void)
{
    for (struct sl_link *link = sl_relayable_revocations.first; link;) {
        struct sl_revocation *revocation = SL_CONTAINER_OF(link, struct sl_revocation, link);
        link = link->next;
        if (!sl_has_failed(revocation->informant))
            continue;
        revocation->informant = sl_job.rank;
        sl_list_remove(&sl_relayable_revocations, &revocation->link);
        for (int i = 0; i < revocation->peer_count; i++)
            sl_tell_revoked(revocation->peers[i], revocation->first_context);
    }
}

void sl_revocations_start(void)
{
    sl_handlers[SL_HANDLER_REVOKE] = on_revoke;
}
