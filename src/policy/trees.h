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

static inline int32_t sl_tree_output(const struct sl_tree *tree, const int32_t *features)
{
    unsigned place = 1;
#pragma GCC unroll 8
    for (int depth = 0; depth < SL_TREE_DEPTH; depth++)
        place = sl_tree_step(tree, place, features);
    return tree->leaves[place - SL_TREE_LEAVES];
}

/* Without loops' branches, the processor works on several trees at once. */
static inline int32_t sl_trees_decide(const struct sl_tree trees[SL_TREES], const int32_t *features)
{
    int32_t sum = 0;
#pragma GCC unroll 16
    for (int i = 0; i < SL_TREES; i++)
        sum += sl_tree_output(&trees[i], features);
    return sum;
}

#endif
