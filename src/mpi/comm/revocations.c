#include "mpi/comm/revocations.h"

#include "base/memory.h"
#include "boot/boot.h"
#include "boot/roll.h"
#include "mpi/comm/comm.h"

#include <search.h>
#include <stdlib.h>

static void *by_context;
struct sl_list sl_relayable_revocations;

static int compare_contexts(const void *first, const void *second)
{
    uint64_t a = *(const uint64_t *)first, b = *(const uint64_t *)second;
    return (a > b) - (a < b);
}

static uint64_t first_of(uint64_t context)
{
    return context - context % SL_CONTEXTS_PER_COMM;
}

static struct sl_revocation *find(uint64_t context)
{
    struct sl_revocation *const *found =
        tfind(&(uint64_t){first_of(context)}, &by_context, compare_contexts);
    return found ? *found : NULL;
}

bool sl_revocation_add(uint64_t context, int informant)
{
    if (find(context))
        return false;
    struct sl_revocation *revocation = sl_alloc(sizeof *revocation);
    *revocation =
        (struct sl_revocation){.first_context = first_of(context), .informant = informant};
    if (!tsearch(revocation, &by_context, compare_contexts))
        sl_die_for_memory(0);
    return true;
}

bool sl_context_is_revoked(uint64_t context)
{
    return find(context);
}

bool sl_learn_if_revoked(struct sl_comm *comm)
{
    struct sl_revocation *revocation = find(comm->context);
    if (!revocation || !sl_roll || revocation->informant == sl_job.rank || revocation->peers)
        return revocation;
    const struct sl_group *all = sl_comm_all(comm)->group;
    revocation->peers = sl_resize(NULL, (size_t)all->size, sizeof *revocation->peers);
    for (int rank = 0; rank < all->size; rank++)
        if (sl_group_peer(all, rank) < sl_job.size)
            revocation->peers[revocation->peer_count++] = sl_group_peer(all, rank);
    sl_list_append(&sl_relayable_revocations, &revocation->link);
    return true;
}

static void forget(void *revocation)
{
    free(((struct sl_revocation *)revocation)->peers);
    free(revocation);
}

void sl_revocations_forget(void)
{
    tdestroy(by_context, forget);
    by_context = NULL;
    sl_relayable_revocations = (struct sl_list){0};
}
