/* Making communicators. The new rank 0 mints the context and tells the other members, so there is
 * nothing to search for or retry, whatever other threads are doing. */
#include "mpi/construct/create.h"

#include "base/memory.h"
#include "boot/roll.h"
#include "mpi/coll/agreement.h"
#include "mpi/coll/coll.h"
#include "mpi/construct/hints.h"

#include <stdlib.h>

static sl_status agree_on_context(struct sl_comm *comm, uint64_t *context)
{
    struct sl_comm *all = sl_comm_all(comm);
    *context = all->rank == 0 ? sl_mint_context() : 0;
    return sl_bcast(context, sizeof *context, SL_BYTE, 0, all);
}

sl_status sl_comm_clone(struct sl_comm *comm, struct sl_comm **result)
{
    uint64_t context;
    sl_status status = agree_on_context(comm, &context);
    if (status == SL_OK)
        *result = sl_comm_congruent(comm, context);
    return status;
}

static struct sl_group *first_members(struct sl_group *group, int size)
{
    if (size == group->size)
        return sl_group_share(group);
    int *peers = sl_resize(NULL, (size_t)size, sizeof *peers);
    for (int rank = 0; rank < size; rank++)
        peers[rank] = sl_group_peer(group, rank);
    return sl_group_of_peers(peers, size, group->rank);
}

sl_status sl_comm_of_first(struct sl_comm *comm, int size, struct sl_comm **result)
{
    uint64_t context;
    sl_status status = agree_on_context(comm, &context);
    if (status == SL_OK)
        *result =
            comm->rank < size ? sl_comm_new(comm, first_members(comm->group, size), context) : NULL;
    return status;
}

/* Writes the rank that each member of `group` has in `comm`. */
static sl_status find_members(struct sl_comm *comm, const struct sl_group *group, int *ranks)
{
    for (int member = 0; member < group->size; member++) {
        ranks[member] = sl_group_find(comm->group, sl_group_peer(group, member));
        if (ranks[member] == SL_UNDEFINED)
            return sl_fail(SL_ERR_GROUP, "rank %d of the group is not in the communicator", member);
    }
    return SL_OK;
}

/* Only the group's members communicate. They keep their ranks in `parent` while they do, or the
 * messages of two groups that overlap could be taken for each other. */
static sl_status create_with_tag(struct sl_comm *parent, struct sl_group *group, int tag,
                                 struct sl_comm **result)
{
    bool is_member = group->rank != SL_UNDEFINED;
    uint64_t context = group->rank == 0 ? sl_mint_context() : 0;
    int *ranks = sl_alloc((size_t)group->size * sizeof *ranks);
    sl_status status = find_members(parent, group, ranks);
    if (status == SL_OK && is_member)
        status = sl_bcast_within(&context, sizeof context, group, ranks, tag, parent);
    if (status == SL_OK)
        *result = is_member ? sl_comm_new(parent, sl_group_share(group), context) : NULL;
    free(ranks);
    return status;
}

/* A rank whose group is bad still takes part, so the other side does not hang. */
static sl_status create_between(struct sl_comm *parent, const struct sl_group *group,
                                struct sl_comm **result)
{
    int *ranks = sl_alloc((size_t)group->size * sizeof *ranks);
    sl_status status = find_members(parent, group, ranks);
    free(ranks);
    bool is_member = status == SL_OK && group->rank != SL_UNDEFINED;
    struct sl_comm *none;
    sl_declare(parent, SL_FORM_COMM_CREATE);
    sl_status split = sl_comm_split(parent, is_member ? 0 : SL_UNDEFINED, group->rank,
                                    status == SL_OK ? result : &none);
    return status == SL_OK ? split : status;
}

static sl_status check_groups(struct sl_comm *comm, const struct sl_group *group)
{
    int *ranks = sl_alloc((size_t)group->size * sizeof *ranks);
    struct sl_agreed_terms terms = {
        .group = find_members(comm, group, ranks) == SL_OK ? group : NULL, .ranks = ranks};
    sl_status status = sl_check_terms(comm, SL_FORM_COMM_CREATE, &terms);
    free(ranks);
    return status;
}

sl_status sl_comm_create(struct sl_comm *comm, struct sl_group *group, struct sl_comm **result)
{
    if (sl_comm_is_inter(comm))
        return create_between(comm, group, result);
    sl_status status = sl_comm_is_checked(comm) ? check_groups(comm, group) : SL_OK;
    return status == SL_OK ? create_with_tag(comm, group, sl_begin_collective(comm), result)
                           : status;
}

/* A failure may leave a message of one call behind, which the next must not take for its own. That
 * has another group, as it lacks the failed rank. */
static int tag_for(const struct sl_group *group, int tag)
{
    uint32_t digest = 0;
    for (int rank = 0; sl_roll && rank < group->size; rank++)
        digest = (digest + (uint32_t)sl_group_peer(group, rank) + 1) * UINT32_C(0x9e3779b1);
    return tag ^ (int)(digest >> 1);
}

sl_status sl_comm_create_group(struct sl_comm *comm, struct sl_group *group, int tag,
                               struct sl_comm **result)
{
    struct sl_comm *twin = sl_comm_twin(comm);
    twin->takers = group;
    sl_status status = create_with_tag(twin, group, tag_for(group, tag), result);
    sl_comm_release(twin);
    return status;
}

sl_status sl_comm_hand_out(struct sl_comm *made, const struct sl_info *info,
                           struct sl_comm **result)
{
    sl_status status = made ? sl_comm_set_info(made, info) : SL_OK;
    if (status == SL_OK)
        *result = made;
    else
        sl_comm_release(made);
    return status;
}
