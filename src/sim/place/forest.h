/* Regression by extremely randomised trees (after Geurts, Ernst and Wehenkel). Each split draws one
 * threshold for each feature, and keeps that which leaves the least variance. */
#ifndef SL_SIM_PLACE_FOREST_H
#define SL_SIM_PLACE_FOREST_H
#include "sim/base/array.h"

#include <stdint.h>

enum { SIM_TREE_COUNT = 100 };

struct sim_example {
    const double *features;
    double value;
};

struct sim_fork {
    int feature; /* -1 in a leaf. */
    int above;   /* The fork for what is above the threshold; that for the rest comes next. */
    double threshold, mean;
};

struct sim_forest {
    SIM_ARRAY(struct sim_fork) forks;
    int roots[SIM_TREE_COUNT];
};

/* There must be an example. Reorders them. */
struct sim_forest sim_forest_grow(struct sim_example *examples, int count, int feature_count,
                                  uint64_t seed);
double sim_forest_predict(const struct sim_forest *forest, const double *features);
void sim_forest_destroy(struct sim_forest *forest);

#endif
