/* Making communicators. The new rank 0 mints the context and tells the other members, so there is
 * nothing to search for or retry, whatever other threads are doing. */
#include "mpi/comm/create.h"

#include "base/memory.h"
#include "mpi/coll/blocking.h"
#include "mpi/coll/coll.h"
#include "mpi/comm/comm.h"

#include <stdlib.h>

sl_status sl_comm_dup(struct sl_comm *comm, struct sl_comm **result)
{
    uint64_t context = comm->rank == 0 ? sl_mint_context() : 0;
    sl_status status = sl_bcast(&context, sizeof context, SL_BYTE, 0, comm);
    if (status == SL_OK)
        *result = sl_comm_new(comm, sl_group_share(comm->group), context);
    return status;
}

/* What each rank brings to a split. Nobody knows yet who will lead, so all bring a context. */
struct ballot {
    uint64_t context;
    int color, key;
};

struct member {
    int key, old_rank;
};

static int by_key_then_rank(const void *left_member, const void *right_member)
{
    const struct member *left = left_member, *right = right_member;
    if (left->key != right->key)
        return left->key < right->key ? -1 : 1;
    return left->old_rank - right->old_rank;
}

/* The communicator of those whose ballot has this rank's color. */
static struct sl_comm *join_own_color(const struct sl_comm *parent, const struct ballot *ballots)
{
    struct member *members = sl_alloc_zeroed((size_t)parent->size, sizeof *members);
    int size = 0;
    for (int rank = 0; rank < parent->size; rank++)
        if (ballots[rank].color == ballots[parent->rank].color)
            members[size++] = (struct member){ballots[rank].key, rank};
    qsort(members, (size_t)size, sizeof *members, by_key_then_rank);

    int *peers = sl_alloc((size_t)size * sizeof *peers);
    int own_rank = 0;
    for (int rank = 0; rank < size; rank++) {
        peers[rank] = sl_group_peer(parent->group, members[rank].old_rank);
        if (members[rank].old_rank == parent->rank)
            own_rank = rank;
    }
    uint64_t context = ballots[members[0].old_rank].context;
    free(members);
    return sl_comm_new(parent, sl_group_of_peers(peers, size, own_rank), context);
}

sl_status sl_comm_split(struct sl_comm *comm, int color, int key, struct sl_comm **result)
{
    struct ballot own = {sl_mint_context(), color, key};
    struct ballot *ballots = sl_alloc((size_t)comm->size * sizeof own);
    sl_status status = sl_allgather(&own, sizeof own, SL_BYTE, ballots, sizeof own, SL_BYTE, comm);
    if (status == SL_OK && color < 0 && color != SL_UNDEFINED)
        status = sl_fail(SL_ERR_ARG, "color is %d, but must be MPI_UNDEFINED or at least 0", color);
    if (status == SL_OK)
        *result = color == SL_UNDEFINED ? NULL : join_own_color(comm, ballots);
    free(ballots);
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

sl_status sl_comm_create(struct sl_comm *comm, struct sl_group *group, struct sl_comm **result)
{
    return create_with_tag(comm, group, sl_begin_collective(comm), result);
}

sl_status sl_comm_create_group(struct sl_comm *comm, struct sl_group *group, int tag,
                               struct sl_comm **result)
{
    /* The user's tags could meet those of the collectives, so they get contexts of their own. */
    struct sl_comm *twin =
        sl_comm_new(comm, sl_group_share(comm->group), comm->context + SL_CONTEXTS_PER_COMM / 2);
    sl_status status = create_with_tag(twin, group, tag, result);
    sl_comm_release(twin);
    return status;
}
