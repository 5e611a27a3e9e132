/* MPI's calls that derive one group, or a list of ranks, from others. */
#include "base/memory.h"
#include "mpi/comm/group.h"

#include <stdlib.h>

/* The members of a group in the making. */
struct roster {
    int *peers;
    int size;
    int rank;
    uint64_t session;
};

static struct roster new_roster(size_t room)
{
    return (struct roster){.peers = sl_alloc(room * sizeof(int)), .rank = SL_UNDEFINED};
}

static void enrol(struct roster *roster, const struct sl_group *group, int rank)
{
    if (rank == group->rank)
        roster->rank = roster->size;
    roster->session = group->session;
    roster->peers[roster->size++] = sl_group_peer(group, rank);
}

static struct sl_group *close_roster(struct roster *roster)
{
    struct sl_group *group = sl_group_of_peers(roster->peers, roster->size, roster->rank);
    if (group != SL_GROUP_EMPTY)
        group->session = roster->session;
    return group;
}

enum membership { OUTSIDE, INSIDE };

/* Enrols the members of `group` that are inside, or outside, `other`. */
static void enrol_those(struct roster *roster, const struct sl_group *group, enum membership wanted,
                        struct sl_group *other)
{
    for (int rank = 0; rank < group->size; rank++) {
        bool inside = sl_group_find(other, sl_group_peer(group, rank)) != SL_UNDEFINED;
        if (inside == (wanted == INSIDE))
            enrol(roster, group, rank);
    }
}

sl_status sl_group_union(struct sl_group *first, struct sl_group *second, struct sl_group **result)
{
    struct roster roster = new_roster((size_t)first->size + (size_t)second->size);
    enrol_those(&roster, first, OUTSIDE, SL_GROUP_EMPTY);
    enrol_those(&roster, second, OUTSIDE, first);
    *result = close_roster(&roster);
    return SL_OK;
}

sl_status sl_group_intersection(struct sl_group *first, struct sl_group *second,
                                struct sl_group **result)
{
    struct roster roster = new_roster((size_t)first->size);
    enrol_those(&roster, first, INSIDE, second);
    *result = close_roster(&roster);
    return SL_OK;
}

sl_status sl_group_difference(struct sl_group *first, struct sl_group *second,
                              struct sl_group **result)
{
    struct roster roster = new_roster((size_t)first->size);
    enrol_those(&roster, first, OUTSIDE, second);
    *result = close_roster(&roster);
    return SL_OK;
}

/* `array` and `index` say where the caller named this rank. */
static sl_status check_rank(const struct sl_group *group, int rank, const char *array, int index)
{
    if (rank >= 0 && rank < group->size)
        return SL_OK;
    return sl_fail(SL_ERR_RANK, "%s[%d] names rank %d, but the group has %d members", array, index,
                   rank, group->size);
}

sl_status sl_group_translate_ranks(struct sl_group *from, int count, const int *ranks,
                                   struct sl_group *to, int *translated)
{
    for (int i = 0; i < count; i++)
        if (ranks[i] != SL_PROC_NULL && check_rank(from, ranks[i], "ranks1", i) != SL_OK)
            return SL_ERR_RANK;
    for (int i = 0; i < count; i++)
        translated[i] = ranks[i] == SL_PROC_NULL ? SL_PROC_NULL
                                                 : sl_group_find(to, sl_group_peer(from, ranks[i]));
    return SL_OK;
}

/* Distinct ranks of one group, in the order that the caller named them. */
struct choice {
    const struct sl_group *group;
    bool *chosen; /* By rank. */
    struct roster roster;
};

static struct choice new_choice(const struct sl_group *group)
{
    return (struct choice){.group = group,
                           .chosen = sl_alloc_zeroed((size_t)group->size, sizeof(bool)),
                           .roster = new_roster((size_t)group->size)};
}

static sl_status choose(struct choice *choice, int rank, const char *array, int index)
{
    sl_status status = check_rank(choice->group, rank, array, index);
    if (status != SL_OK)
        return status;
    if (choice->chosen[rank])
        return sl_fail(SL_ERR_RANK, "%s[%d] names rank %d a second time", array, index, rank);
    choice->chosen[rank] = true;
    enrol(&choice->roster, choice->group, rank);
    return SL_OK;
}

static sl_status choose_ranks(struct choice *choice, int count, const int *ranks)
{
    sl_status status = SL_OK;
    for (int i = 0; i < count && status == SL_OK; i++)
        status = choose(choice, ranks[i], "ranks", i);
    return status;
}

static sl_status choose_range(struct choice *choice, const int range[3], int index)
{
    int64_t first = range[0], last = range[1], stride = range[2];
    if (stride == 0)
        return sl_fail(SL_ERR_ARG, "ranges[%d] has a stride of 0", index);
    if (stride > 0 ? last < first : last > first)
        return sl_fail(SL_ERR_ARG, "ranges[%d] cannot get from %d to %d in strides of %d", index,
                       range[0], range[1], range[2]);
    sl_status status = SL_OK;
    for (int64_t step = 0; step <= (last - first) / stride && status == SL_OK; step++)
        status = choose(choice, (int)(first + step * stride), "ranges", index);
    return status;
}

static sl_status choose_ranges(struct choice *choice, int count, int ranges[][3])
{
    sl_status status = SL_OK;
    for (int i = 0; i < count && status == SL_OK; i++)
        status = choose_range(choice, ranges[i], i);
    return status;
}

/* Ends a choice that went as `status` says, with the group of the ranks chosen. */
static sl_status include(struct choice *choice, sl_status status, struct sl_group **result)
{
    free(choice->chosen);
    if (status == SL_OK)
        *result = close_roster(&choice->roster);
    else
        free(choice->roster.peers);
    return status;
}

/* As `include`, with the ranks not chosen. */
static sl_status exclude(struct choice *choice, sl_status status, struct sl_group **result)
{
    choice->roster.size = 0;
    choice->roster.rank = SL_UNDEFINED;
    for (int rank = 0; rank < choice->group->size; rank++)
        if (!choice->chosen[rank])
            enrol(&choice->roster, choice->group, rank);
    return include(choice, status, result);
}

sl_status sl_group_incl(struct sl_group *group, int count, const int *ranks,
                        struct sl_group **result)
{
    struct choice choice = new_choice(group);
    return include(&choice, choose_ranks(&choice, count, ranks), result);
}

sl_status sl_group_excl(struct sl_group *group, int count, const int *ranks,
                        struct sl_group **result)
{
    struct choice choice = new_choice(group);
    return exclude(&choice, choose_ranks(&choice, count, ranks), result);
}

sl_status sl_group_range_incl(struct sl_group *group, int count, int ranges[][3],
                              struct sl_group **result)
{
    struct choice choice = new_choice(group);
    return include(&choice, choose_ranges(&choice, count, ranges), result);
}

sl_status sl_group_range_excl(struct sl_group *group, int count, int ranges[][3],
                              struct sl_group **result)
{
    struct choice choice = new_choice(group);
    return exclude(&choice, choose_ranges(&choice, count, ranges), result);
}
