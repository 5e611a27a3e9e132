/* Trees that cut the ranks into equal runs, again and again. Each subtree is a run of ranks
 * whatever the root, so blocks need no rotation and reductions keep their order. */
#ifndef SL_MPI_COLL_ALGORITHMS_TREE_H
#define SL_MPI_COLL_ALGORITHMS_TREE_H
#include "mpi/coll/algorithms/patterns.h"

enum sl_radix { SL_BINOMIAL_RADIX = 2, SL_KNOMIAL_RADIX = 4 };

/* The ranks from `first` on that `leader` stands for. */
struct sl_subtree {
    int leader, first, size;
};

/* One rank's place in a tree. */
struct sl_tree_place {
    int parent; /* SL_PROC_NULL at the root. */
    struct sl_subtree own;
    int child_count;
    /* Largest first. From the last back, each adjoins this rank and the ones already passed. */
    struct sl_subtree children[16 * (SL_KNOMIAL_RADIX - 1)];
};

void sl_find_place_in_tree(const struct sl_call *call, enum sl_radix radix,
                           struct sl_tree_place *tree);

void sl_send_down_tree(struct sl_schedule *schedule, const struct sl_tree_place *tree,
                       struct sl_data data);

/* Reduces the ranks' operands, unsegmented. Only the root uses `result`. */
void sl_reduce_up_tree(struct sl_schedule *schedule, const struct sl_call *call,
                       enum sl_radix radix, struct sl_data operand, struct sl_data result);

#endif
