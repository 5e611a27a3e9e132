/* Splitting a communicator of one group or two, and merging two groups, which is a split too. */
#include "base/memory.h"
#include "mpi/coll/coll.h"
#include "mpi/comm/comm.h"
#include "mpi/construct/create.h"
#include "mpi/datatype/datatype.h"

#include <stdlib.h>

/* What each rank brings to a split. Nobody knows yet who will lead, so all bring a context. */
struct ballot {
    uint64_t context;
    int color, key;
};

struct member {
    int key, old_rank;
};

/* The members of one group that chose one color. */
struct part {
    struct sl_group *group;
    uint64_t context; /* Of its rank 0. */
};

static int by_key_then_rank(const void *left_member, const void *right_member)
{
    const struct member *left = left_member, *right = right_member;
    if (left->key != right->key)
        return left->key < right->key ? -1 : 1;
    return left->old_rank - right->old_rank;
}

static struct part part_of(const struct sl_group *group, const struct ballot *ballots, int color)
{
    struct member *members = sl_alloc_zeroed((size_t)group->size, sizeof *members);
    int size = 0;
    for (int rank = 0; rank < group->size; rank++)
        if (ballots[rank].color == color)
            members[size++] = (struct member){ballots[rank].key, rank};
    qsort(members, (size_t)size, sizeof *members, by_key_then_rank);

    int *peers = sl_alloc((size_t)size * sizeof *peers);
    int own_rank = SL_UNDEFINED;
    for (int rank = 0; rank < size; rank++) {
        peers[rank] = sl_group_peer(group, members[rank].old_rank);
        if (members[rank].old_rank == group->rank)
            own_rank = rank;
    }
    uint64_t context = ballots[members[0].old_rank].context;
    free(members);
    return (struct part){sl_group_of_peers(peers, size, own_rank), context};
}

static struct sl_comm *join_one_group(const struct sl_comm *parent, const struct sl_group *group,
                                      const struct ballot *ballots, int color)
{
    struct part part = part_of(group, ballots, color);
    return sl_comm_new(parent, part.group, part.context);
}

/* NULL if nobody on the other side chose this color. */
static struct sl_comm *join_two_groups(const struct sl_comm *parent, const struct ballot *ballots,
                                       int color)
{
    bool is_first = sl_comm_is_local_first(parent);
    struct part remote = part_of(parent->remote, ballots + (is_first ? parent->size : 0), color);
    if (remote.group->size == 0)
        return NULL;
    struct part local =
        part_of(parent->group, ballots + (is_first ? 0 : parent->remote_size), color);
    return sl_intercomm_new(parent, local.group, remote.group, is_first,
                            is_first ? local.context : remote.context);
}

/* The caller frees the ballots, on failure too. */
static sl_status vote(struct sl_comm *comm, int color, int key, struct ballot **ballots)
{
    struct sl_comm *all = sl_comm_all(comm);
    struct ballot own = {sl_mint_context(), color, key};
    *ballots = sl_alloc((size_t)all->size * sizeof own);
    return sl_allgather(&own, sizeof own, SL_BYTE, *ballots, sizeof own, SL_BYTE, all);
}

sl_status sl_comm_split(struct sl_comm *comm, int color, int key, struct sl_comm **result)
{
    struct ballot *ballots;
    sl_declare(comm, SL_FORM_COMM_SPLIT);
    sl_status status = vote(comm, color, key, &ballots);
    if (status == SL_OK && color < 0 && color != SL_UNDEFINED)
        status = sl_fail(SL_ERR_ARG, "color is %d, but must be MPI_UNDEFINED or at least 0", color);
    if (status == SL_OK)
        *result = color == SL_UNDEFINED    ? NULL
                  : sl_comm_is_inter(comm) ? join_two_groups(comm, ballots, color)
                                           : join_one_group(comm, comm->group, ballots, color);
    free(ballots);
    return status;
}

static sl_status require_one_key_a_group(const struct sl_comm *comm, const struct ballot *ballots)
{
    int second_start = sl_comm_is_local_first(comm) ? comm->size : comm->remote_size;
    for (int rank = 1; rank < comm->whole->size; rank++)
        if (rank != second_start && ballots[rank].key != ballots[rank - 1].key)
            return sl_fail(SL_ERR_ARG, "the members of one group differ in the value of high");
    return SL_OK;
}

sl_status sl_intercomm_merge(struct sl_comm *comm, int is_high, struct sl_comm **result)
{
    struct ballot *ballots;
    sl_declare(comm, SL_FORM_INTERCOMM_MERGE);
    sl_status status = vote(comm, 0, is_high != 0, &ballots);
    if (status == SL_OK)
        status = require_one_key_a_group(comm, ballots);
    if (status == SL_OK)
        *result = join_one_group(comm, comm->whole->group, ballots, 0);
    free(ballots);
    return status;
}
