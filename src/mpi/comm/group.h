/* Groups: ordered sets of processes, whose members never change. One that has no session takes that
 * of a communicator which is made over it. */
#ifndef SL_MPI_GROUP_H
#define SL_MPI_GROUP_H
#include "base/table.h"
#include "mpi/types.h"

/* A process is known by its peer number, which the stream layer addresses. */
struct sl_group {
    struct sl_object object;
    int size;
    int rank; /* Of this process, or SL_UNDEFINED. */
    /* Member i is peers[i] or, where peers is NULL, first_peer + i * stride. */
    int first_peer, stride;
    int *peers;
    int *ranks_by_peer; /* A hash table over `peers`, made by the first search. */
    uint64_t session;   /* The number of the session that it derives from. */
};

enum { SL_WORLD_MODEL = 0 }; /* In place of a session's number. */

enum { SL_GROUP_EMPTY_INDEX, SL_PREDEFINED_GROUPS };
extern struct sl_group sl_predefined_groups[SL_PREDEFINED_GROUPS];
#define SL_GROUP_EMPTY (&sl_predefined_groups[SL_GROUP_EMPTY_INDEX])

extern struct sl_table sl_groups;

static inline int sl_group_peer(const struct sl_group *group, int rank)
{
    return group->peers ? group->peers[rank] : group->first_peer + rank * group->stride;
}

/* The rank that a peer has in the group, or SL_UNDEFINED, in constant time. */
int sl_group_find(struct sl_group *group, int peer);

/* Whether any member is of another job. */
bool sl_group_has_outsiders(const struct sl_group *group);

/* The group of `size` peers from `first_peer` on, in which this process has `rank`. */
struct sl_group *sl_group_of_span(int first_peer, int size, int rank);

/* The group of these distinct peers. It takes the array, which came from sl_alloc. */
struct sl_group *sl_group_of_peers(int *peers, int size, int rank);

/* Returns the group, with one more reference. */
static inline struct sl_group *sl_group_share(struct sl_group *group)
{
    sl_object_retain(&group->object);
    return group;
}

void sl_group_release(struct sl_group *group);

/* MPI's calls. Each takes time linear in its input and output, and checks the ranks and ranges in
 * its arrays. A result with no members is SL_GROUP_EMPTY. */
sl_status sl_group_size(struct sl_group *group, int *size);
sl_status sl_group_rank(struct sl_group *group, int *rank);
sl_status sl_group_compare(struct sl_group *first, struct sl_group *second,
                           enum sl_comparison *result);

/* SL_PROC_NULL translates to itself, and a process that `to` lacks to SL_UNDEFINED. The two
 * arrays may be the same. */
sl_status sl_group_translate_ranks(struct sl_group *from, int count, const int *ranks,
                                   struct sl_group *to, int *translated);

sl_status sl_group_union(struct sl_group *first, struct sl_group *second, struct sl_group **result);
sl_status sl_group_intersection(struct sl_group *first, struct sl_group *second,
                                struct sl_group **result);
sl_status sl_group_difference(struct sl_group *first, struct sl_group *second,
                              struct sl_group **result);

sl_status sl_group_incl(struct sl_group *group, int count, const int *ranks,
                        struct sl_group **result);
sl_status sl_group_excl(struct sl_group *group, int count, const int *ranks,
                        struct sl_group **result);
sl_status sl_group_range_incl(struct sl_group *group, int count, int ranges[][3],
                              struct sl_group **result);
sl_status sl_group_range_excl(struct sl_group *group, int count, int ranges[][3],
                              struct sl_group **result);

/* Stores NULL. Programs free the empty results of the calls above, so SL_GROUP_EMPTY is taken. */
sl_status sl_group_free(struct sl_group **group);

#endif
