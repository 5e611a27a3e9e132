/* How a group is stored, searched and compared.
 *
 * A group whose peers are evenly spaced has no array, however it was made, and its stride is never
 * zero. The only group with no members is SL_GROUP_EMPTY. */
#include "mpi/comm/group.h"

#include "base/memory.h"
#include "transport/outsider.h"

#include <stdlib.h>

struct sl_group sl_predefined_groups[SL_PREDEFINED_GROUPS] = {
    {.object = SL_PREDEFINED_OBJECT(SL_GROUP_EMPTY_INDEX), .rank = SL_UNDEFINED, .stride = 1}};

struct sl_table sl_groups =
    SL_TABLE("groups", struct sl_group, sl_predefined_groups, SL_PREDEFINED_GROUPS);

struct sl_group *sl_group_of_span(int first_peer, int size, int rank)
{
    struct sl_group *group = sl_table_new(&sl_groups);
    *group = (struct sl_group){
        .object = group->object, .size = size, .rank = rank, .first_peer = first_peer, .stride = 1};
    return group;
}

static bool evenly_spaced(const int *peers, int size)
{
    for (int i = 2; i < size; i++)
        if (peers[i] - peers[i - 1] != peers[1] - peers[0])
            return false;
    return true;
}

struct sl_group *sl_group_of_peers(int *peers, int size, int rank)
{
    if (size == 0) {
        free(peers);
        return SL_GROUP_EMPTY;
    }
    struct sl_group *group = sl_group_of_span(peers[0], size, rank);
    if (evenly_spaced(peers, size)) {
        group->stride = size > 1 ? peers[1] - peers[0] : 1;
        free(peers);
    } else {
        group->peers = sl_resize(peers, (size_t)size, sizeof *peers);
    }
    return group;
}

void sl_group_release(struct sl_group *group)
{
    if (!sl_object_release(&group->object))
        return;
    free(group->peers);
    free(group->ranks_by_peer);
    sl_table_delete(&sl_groups, group);
}

/* The hash table is half full. */
static size_t slot_count(const struct sl_group *group)
{
    return 2 * (size_t)group->size;
}

/* The slot that holds this peer's rank, or the free one where it belongs. */
static int *slot_of(const struct sl_group *group, int peer)
{
    uint32_t hash = (uint32_t)peer * UINT32_C(0x9e3779b9);
    size_t slot = (uint64_t)hash * slot_count(group) >> 32;
    int *ranks = group->ranks_by_peer;
    while (ranks[slot] != SL_UNDEFINED && group->peers[ranks[slot]] != peer)
        slot = slot + 1 < slot_count(group) ? slot + 1 : 0;
    return &ranks[slot];
}

static void index_peers(struct sl_group *group)
{
    group->ranks_by_peer = sl_alloc(slot_count(group) * sizeof(int));
    for (size_t slot = 0; slot < slot_count(group); slot++)
        group->ranks_by_peer[slot] = SL_UNDEFINED;
    for (int rank = 0; rank < group->size; rank++)
        *slot_of(group, group->peers[rank]) = rank;
}

int sl_group_find(struct sl_group *group, int peer)
{
    if (!group->peers) {
        int distance = peer - group->first_peer;
        int rank = distance / group->stride;
        bool member = distance % group->stride == 0 && rank >= 0 && rank < group->size;
        return member ? rank : SL_UNDEFINED;
    }
    if (!group->ranks_by_peer)
        index_peers(group);
    return *slot_of(group, peer);
}

bool sl_group_has_outsiders(const struct sl_group *group)
{
    for (int rank = 0; sl_transport_is_open() && rank < group->size; rank++)
        if (sl_is_outsider(sl_group_peer(group, rank)))
            return true;
    return false;
}

sl_status sl_group_size(struct sl_group *group, int *size)
{
    *size = group->size;
    return SL_OK;
}

sl_status sl_group_rank(struct sl_group *group, int *rank)
{
    *rank = group->rank;
    return SL_OK;
}

static enum sl_comparison compare(struct sl_group *first, struct sl_group *second)
{
    if (first == second)
        return SL_IDENT;
    if (first->size != second->size)
        return SL_UNEQUAL;
    enum sl_comparison result = SL_IDENT;
    for (int rank = 0; rank < first->size; rank++) {
        int peer = sl_group_peer(first, rank);
        if (peer == sl_group_peer(second, rank))
            continue;
        if (sl_group_find(second, peer) == SL_UNDEFINED)
            return SL_UNEQUAL;
        result = SL_SIMILAR;
    }
    return result;
}

sl_status sl_group_compare(struct sl_group *first, struct sl_group *second,
                           enum sl_comparison *result)
{
    *result = compare(first, second);
    return SL_OK;
}

sl_status sl_group_free(struct sl_group **group)
{
    sl_group_release(*group);
    *group = NULL;
    return SL_OK;
}
