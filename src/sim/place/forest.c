#include "sim/place/forest.h"

#include "sim/base/random.h"

static double draw_threshold(const struct sim_example *examples, int count, int feature,
                             uint64_t *random)
{
    double least = INFINITY, most = -INFINITY;
    for (int i = 0; i < count; i++) {
        least = fmin(least, examples[i].features[feature]);
        most = fmax(most, examples[i].features[feature]);
    }
    return most - (most - least) * sim_random_fraction(random);
}

/* By how much the split lessens the sum of squared errors. */
static double worth_of(const struct sim_example *examples, int count, struct sim_fork fork)
{
    double surplus = 0;
    int above = 0;
    for (int i = 0; i < count; i++) {
        if (examples[i].features[fork.feature] > fork.threshold) {
            surplus += examples[i].value - fork.mean;
            above++;
        }
    }
    return above > 0 && above < count ? surplus * surplus * count / above / (count - above) : 0;
}

static struct sim_fork choose_fork(const struct sim_example *examples, int count, int feature_count,
                                   uint64_t *random)
{
    struct sim_fork best = {.feature = -1};
    for (int i = 0; i < count; i++)
        best.mean += examples[i].value / count;
    double most_worth = 0;
    for (int feature = 0; feature < feature_count; feature++) {
        struct sim_fork fork = {feature, 0, draw_threshold(examples, count, feature, random),
                                best.mean};
        double worth = worth_of(examples, count, fork);
        if (worth > most_worth) {
            most_worth = worth;
            best = fork;
        }
    }
    return best;
}

/* Returns the position of its root. */
static int grow(struct sim_forest *forest, struct sim_example *examples, int count,
                int feature_count, uint64_t *random)
{
    int root = (int)forest->forks.count, below = 0;
    struct sim_fork fork = choose_fork(examples, count, feature_count, random);
    SIM_APPEND(forest->forks) = fork;
    if (fork.feature < 0)
        return root;
    for (int i = 0; i < count; i++) {
        struct sim_example example = examples[i];
        if (example.features[fork.feature] <= fork.threshold) {
            examples[i] = examples[below];
            examples[below++] = example;
        }
    }
    grow(forest, examples, below, feature_count, random);
    int above = grow(forest, examples + below, count - below, feature_count, random);
    forest->forks.items[root].above = above;
    return root;
}

struct sim_forest sim_forest_grow(struct sim_example *examples, int count, int feature_count,
                                  uint64_t seed)
{
    struct sim_forest forest = {0};
    for (int tree = 0; tree < SIM_TREE_COUNT; tree++)
        forest.roots[tree] = grow(&forest, examples, count, feature_count, &seed);
    return forest;
}

double sim_forest_predict(const struct sim_forest *forest, const double *features)
{
    double sum = 0;
    for (int tree = 0; tree < SIM_TREE_COUNT; tree++) {
        const struct sim_fork *fork = &forest->forks.items[forest->roots[tree]];
        while (fork->feature >= 0)
            fork = features[fork->feature] > fork->threshold ? &forest->forks.items[fork->above]
                                                             : fork + 1;
        sum += fork->mean;
    }
    return sum / SIM_TREE_COUNT;
}

void sim_forest_destroy(struct sim_forest *forest)
{
    free(forest->forks.items);
}
