/* Sums of small regression trees, in integers. A decision takes no branch that depends on data. */
#ifndef SL_POLICY_TREES_H
#define SL_POLICY_TREES_H
#include <stdint.h>

enum { SL_TREES = 12, SL_TREE_DEPTH = 4, SL_TREE_LEAVES = 1 << SL_TREE_DEPTH };

/* Fork 1 is the root, and fork n leads to 2n, or to 2n + 1 if its feature is above its threshold.
 * The leaves are numbered on from the last fork. Entry 0 of the forks is unused. */
struct sl_tree {
    uint8_t features[SL_TREE_LEAVES];
    int16_t thresholds[SL_TREE_LEAVES];
    int16_t leaves[SL_TREE_LEAVES];
};

/* RL-CC's policy. */
extern const struct sl_tree sl_rlcc_trees[SL_TREES];

static inline unsigned sl_tree_step(const struct sl_tree *tree, unsigned fork,
                                    const int32_t *features)
{
    return 2 * fork + (features[tree->features[fork]] > tree->thresholds[fork]);
}

static inline int32_t sl_trees_decide(const struct sl_tree trees[SL_TREES], const int32_t *features)
{
    /* Level by level, so that the processor can work on all trees at once. */
    unsigned places[SL_TREES];
    for (int i = 0; i < SL_TREES; i++)
        places[i] = sl_tree_step(&trees[i], 1, features);
    for (int depth = 1; depth < SL_TREE_DEPTH; depth++)
        for (int i = 0; i < SL_TREES; i++)
            places[i] = sl_tree_step(&trees[i], places[i], features);
    int32_t sum = 0;
    for (int i = 0; i < SL_TREES; i++)
        sum += trees[i].leaves[places[i] - SL_TREE_LEAVES];
    return sum;
}

#endif
