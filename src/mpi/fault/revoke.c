#include "mpi/fault/revoke.h"

#include "base/events.h"
#include "base/memory.h"
#include "mpi/fault/health.h"
#include "mpi/fault/watch.h"
#include "mpi/p2p/protocol.h"

#include <search.h>
#include <stdlib.h>

struct revocation {
    uint64_t first_context; /* First, so that a revocation compares as that. */
    int informant;
    /* While the informant's failure would call for a relay: */
    struct sl_link link;
    int *peers, peer_count;
};

static void *by_context;
static struct sl_list relayable;

static int compare_contexts(const void *first, const void *second)
{
    uint64_t a = *(const uint64_t *)first, b = *(const uint64_t *)second;
    return (a > b) - (a < b);
}

static uint64_t first_of(uint64_t context)
{
    return context - context % SL_CONTEXTS_PER_COMM;
}

static struct revocation *find(uint64_t context)
{
    struct revocation *const *found =
        tfind(&(uint64_t){first_of(context)}, &by_context, compare_contexts);
    return found ? *found : NULL;
}

/* Returns false if it is no news. */
static bool remember(uint64_t context, int informant)
{
    if (find(context))
        return false;
    struct revocation *revocation = sl_alloc(sizeof *revocation);
    *revocation = (struct revocation){.first_context = first_of(context), .informant = informant};
    if (!tsearch(revocation, &by_context, compare_contexts))
        sl_die_for_memory(0);
    sl_event_raise((struct sl_event){SL_EVENT_REVOKED, {informant}});
    sl_note_fault();
    sl_sweep_soon();
    return true;
}

bool sl_context_is_revoked(uint64_t context)
{
    return find(context);
}

bool sl_learn_if_revoked(struct sl_comm *comm)
{
    struct revocation *revocation = find(comm->context);
    if (!revocation || !sl_roll || revocation->informant == sl_job.rank || revocation->peers)
        return revocation;
    const struct sl_group *all = sl_comm_all(comm)->group;
    revocation->peers = sl_resize(NULL, (size_t)all->size, sizeof *revocation->peers);
    for (int rank = 0; rank < all->size; rank++)
        if (sl_group_peer(all, rank) < sl_job.size)
            revocation->peers[revocation->peer_count++] = sl_group_peer(all, rank);
    sl_list_append(&relayable, &revocation->link);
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
    for (struct sl_link *link = relayable.first; link;) {
        struct revocation *revocation = SL_CONTAINER_OF(link, struct revocation, link);
        link = link->next;
        if (!sl_has_failed(revocation->informant))
            continue;
        revocation->informant = sl_job.rank;
        sl_list_remove(&relayable, &revocation->link);
        for (int i = 0; i < revocation->peer_count; i++)
            sl_tell_revoked(revocation->peers[i], revocation->first_context);
    }
}

void sl_revocations_start(void)
{
    sl_handlers[SL_HANDLER_REVOKE] = on_revoke;
}

static void forget(void *revocation)
{
    free(((struct revocation *)revocation)->peers);
    free(revocation);
}

void sl_revocations_stop(void)
{
    tdestroy(by_context, forget);
    by_context = NULL;
    relayable = (struct sl_list){0};
}
