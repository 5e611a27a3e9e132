/* Fitting the trees of policy/trees.h by gradient boosting on the squared error. */
#ifndef SL_SIM_RLCC_BOOST_H
#define SL_SIM_RLCC_BOOST_H
#include "policy/congestion.h"
#include "policy/trees.h"

/* Features must fit in 16 bits. */
struct sim_decision {
    int32_t features[SL_RLCC_FEATURES];
    int32_t label;
};

/* Returns the root of the mean squared error that is left. */
double sim_boost(const struct sim_decision *examples, int count, struct sl_tree trees[SL_TREES]);

#endif
