/* What several algorithms share: the tree, the ring, pacing and segments. */
#ifndef SL_MPI_COLL_ALGORITHMS_PATTERNS_H
#define SL_MPI_COLL_ALGORITHMS_PATTERNS_H
#include "mpi/coll/algorithms/algorithms.h"

/* The rank `distance` places on, or back if that is negative. At most one lap. */
static inline int sl_rank_at(const struct sl_call *call, int distance)
{
    int rank = call->rank + distance;
    return rank < 0 ? rank + call->size : rank >= call->size ? rank - call->size : rank;
}

/* The ranks from `first` on that `leader` stands for. */
struct sl_subtree {
    int leader, first, size;
};

/* One rank's place in the tree that halves the ranks again and again. Each subtree is a run of
 * ranks whatever the root, so blocks need no rotation and reductions keep their order. */
struct sl_tree {
    int parent; /* SL_PROC_NULL at the root. */
    struct sl_subtree own;
    int child_count;
    struct sl_subtree children[32]; /* Largest first. */
};

void sl_find_place_in_tree(const struct sl_call *call, struct sl_tree *tree);

/* Call after the transfers with the peer at each distance: it waits often enough to keep within
 * SL_PEERS_IN_FLIGHT. */
static inline void sl_pace(struct sl_schedule *schedule, int distance)
{
    if (distance % SL_PEERS_IN_FLIGHT == 0)
        sl_schedule_wait(schedule);
}

/* This rank's operand in a reduction. */
static inline struct sl_data sl_operand(const struct sl_call *call)
{
    return sl_is_in_place(&call->send) ? call->receive.base : call->send.base;
}

/* Writes a reduction as a series of shorter ones, which bounds its scratch memory and lets ranks
 * work on different segments at once. */
void sl_in_segments(struct sl_schedule *schedule, const struct sl_call *call,
                    sl_algorithm *algorithm);

/* Reduces the ranks' operands up the tree, unsegmented. Only the root uses `result`. */
void sl_reduce_up_tree(struct sl_schedule *schedule, const struct sl_call *call,
                       struct sl_data operand, struct sl_data result);

/* out = `own` op `theirs`, or the reverse if `peer` comes before this rank. It may overwrite
 * `theirs`. */
static inline void sl_reduce_in_order(struct sl_schedule *schedule, const struct sl_call *call,
                                      struct sl_data own, int peer, struct sl_data theirs,
                                      struct sl_data out)
{
    if (peer < call->rank)
        sl_schedule_reduce(schedule, theirs, own, out);
    else
        sl_schedule_reduce(schedule, own, theirs, out);
}

#endif
