/* A tree grows a level at a time. One pass over the examples, in the order of a feature, tries
 * every threshold of that feature for all forks of the level. */
#include "sim/rlcc/boost.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>

#define SHRINKAGE 0.7

struct ranked {
    int32_t value;
    int example;
};

struct fit {
    const struct sim_decision *examples;
    int count;
    struct ranked *ranks[SL_RLCC_FEATURES];
    int32_t *errors; /* By example, as is the fork or leaf that it has reached. */
    uint8_t *places;
};

struct pile {
    double error, count;
};

static int compare_ranked(const void *a, const void *b)
{
    return ((const struct ranked *)a)->value - ((const struct ranked *)b)->value;
}

/* By how much the squared error falls if the pile's mean is taken from all its examples. */
static double gain_of(struct pile pile)
{
    return pile.error * pile.error / pile.count;
}

static void pile_up(const struct fit *fit, struct pile piles[2 * SL_TREE_LEAVES])
{
    for (int i = 0; i < fit->count; i++) {
        piles[fit->places[i]].error += fit->errors[i];
        piles[fit->places[i]].count++;
    }
}

static void try_feature(const struct fit *fit, int feature, const struct pile *wholes,
                        double *best_gains, struct sl_tree *tree)
{
    struct pile below[SL_TREE_LEAVES] = {0};
    int32_t last_values[SL_TREE_LEAVES] = {0};
    for (int i = 0; i < fit->count; i++) {
        struct ranked next = fit->ranks[feature][i];
        int fork = fit->places[next.example];
        struct pile above = {wholes[fork].error - below[fork].error,
                             wholes[fork].count - below[fork].count};
        if (below[fork].count > 0 && next.value > last_values[fork] &&
            gain_of(below[fork]) + gain_of(above) > best_gains[fork]) {
            best_gains[fork] = gain_of(below[fork]) + gain_of(above);
            tree->features[fork] = (uint8_t)feature;
            tree->thresholds[fork] =
                (int16_t)(last_values[fork] + (next.value - last_values[fork]) / 2);
        }
        below[fork].error += fit->errors[next.example];
        below[fork].count++;
        last_values[fork] = next.value;
    }
}

static void grow_level(struct fit *fit, struct sl_tree *tree)
{
    struct pile wholes[2 * SL_TREE_LEAVES] = {0};
    double best_gains[SL_TREE_LEAVES] = {0};
    pile_up(fit, wholes);
    for (int feature = 0; feature < SL_RLCC_FEATURES; feature++)
        try_feature(fit, feature, wholes, best_gains, tree);
    for (int i = 0; i < fit->count; i++)
        fit->places[i] = (uint8_t)sl_tree_step(tree, fit->places[i], fit->examples[i].features);
}

static void grow_tree(struct fit *fit, struct sl_tree *tree)
{
    *tree = (struct sl_tree){0};
    /* A fork that finds nothing to split sends everything one way. */
    for (int fork = 1; fork < SL_TREE_LEAVES; fork++)
        tree->thresholds[fork] = INT16_MAX;
    for (int i = 0; i < fit->count; i++)
        fit->places[i] = 1;
    for (int depth = 0; depth < SL_TREE_DEPTH; depth++)
        grow_level(fit, tree);

    struct pile piles[2 * SL_TREE_LEAVES] = {0};
    pile_up(fit, piles);
    for (int leaf = 0; leaf < SL_TREE_LEAVES; leaf++) {
        struct pile pile = piles[SL_TREE_LEAVES + leaf];
        tree->leaves[leaf] = (int16_t)lround(SHRINKAGE * pile.error / fmax(pile.count, 1));
    }
    for (int i = 0; i < fit->count; i++)
        fit->errors[i] -= tree->leaves[fit->places[i] - SL_TREE_LEAVES];
}

double sim_boost(const struct sim_decision *examples, int count, struct sl_tree trees[SL_TREES])
{
    struct fit fit = {examples, count, .errors = sl_alloc_zeroed((size_t)count, sizeof(int32_t)),
                      .places = sl_alloc_zeroed((size_t)count, 1)};
    for (int feature = 0; feature < SL_RLCC_FEATURES; feature++) {
        fit.ranks[feature] = sl_alloc_zeroed((size_t)count, sizeof(struct ranked));
        for (int i = 0; i < count; i++)
            fit.ranks[feature][i] = (struct ranked){examples[i].features[feature], i};
        qsort(fit.ranks[feature], (size_t)count, sizeof(struct ranked), compare_ranked);
    }
    for (int i = 0; i < count; i++)
        fit.errors[i] = examples[i].label;
    for (int tree = 0; tree < SL_TREES; tree++)
        grow_tree(&fit, &trees[tree]);

    double squares = 0;
    for (int i = 0; i < count; i++)
        squares += pow(fit.errors[i], 2);
    for (int feature = 0; feature < SL_RLCC_FEATURES; feature++)
        free(fit.ranks[feature]);
    free(fit.errors);
    free(fit.places);
    return sqrt(squares / count);
}
