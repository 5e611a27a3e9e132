#include "mpi/construct/acquaintance.h"

#include "base/memory.h"
#include "mpi/comm/comm.h"
#include "mpi/p2p/protocol.h"
#include "stream/flow.h"

#include <stdlib.h>

enum { LEAST_GROWTH = 8 };

/* An intercommunicator's `whole` is in the table too. */
static bool is_needed(int peer)
{
    for (struct sl_comm *comm = NULL; (comm = sl_table_next(&sl_comms, comm));)
        if (!comm->is_disconnected && sl_group_find(comm->group, peer) != SL_UNDEFINED)
            return true;
    return false;
}

/* The transport comes last, as it raises the limit that the others go by. */
static void make_more_numbers(void)
{
    int limit = sl_peer_limit() + SL_MAX(sl_peer_limit() - sl_job.size, LEAST_GROWTH);
    sl_p2p_grow(limit);
    sl_flow_grow(limit);
    sl_outbox_grow(limit);
    sl_transport_grow(limit);
    sl_outsider_is_needed = is_needed;
}

int sl_peer_for(struct sl_identity identity)
{
    int peer = sl_peer_called(identity);
    while (peer == SL_NO_PEER && (peer = sl_outsider_add(identity)) == SL_NO_PEER)
        make_more_numbers();
    return peer;
}

void sl_take_cards(const struct sl_group *group, const struct sl_card *cards)
{
    for (int rank = 0; rank < group->size; rank++) {
        int peer = sl_group_peer(group, rank);
        if (sl_is_outsider(peer) && !sl_card_of(peer)) {
            sl_outsider_set_card(peer, &cards[rank]);
            sl_flow_meet(peer, cards[rank].job_size);
        }
    }
}

static void try_to_forget(int peer)
{
    if (sl_outsider_exists(peer) && !sl_outboxes[peer].parcels.first && sl_flow_is_settled(peer) &&
        sl_transport_try_forget(peer)) {
        sl_flow_reset(peer);
        sl_p2p_reset(peer);
    }
}

void sl_forget_outsiders(void)
{
    int limit = sl_peer_limit();
    bool *is_member = sl_alloc_zeroed((size_t)limit, sizeof *is_member);
    /* A group from before the layers last started may have higher numbers. */
    for (const struct sl_group *group = NULL; (group = sl_table_next(&sl_groups, group));)
        for (int rank = 0; rank < group->size; rank++)
            if (sl_group_peer(group, rank) < limit)
                is_member[sl_group_peer(group, rank)] = true;
    for (int peer = sl_job.size; peer < limit; peer++)
        if (!is_member[peer])
            try_to_forget(peer);
    free(is_member);
}
