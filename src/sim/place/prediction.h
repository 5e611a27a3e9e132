/* A placement's time, learned from those that have been simulated (after Jain, Bhatele et al.). */
#ifndef SL_SIM_PLACE_PREDICTION_H
#define SL_SIM_PLACE_PREDICTION_H
#include "sim/flow_model/study.h"

/* All come from the flow model. The shares are of the busiest link's time, and all but the last are
 * means over the links between switches. */
enum sim_feature {
    SIM_LOG_BUSIEST,
    SIM_HOP_BYTES,
    SIM_MOST_HOPS,
    SIM_MEAN_SHARE,
    SIM_SQUARED_SHARE,
    SIM_SHARE_ABOVE_MEAN,
    SIM_SHARE_OF_TOP_TWENTIETH,
    SIM_SHARE_OF_TOP_HUNDREDTH,
    SIM_SHARE_OF_BUSIEST_NODE,
    SIM_FEATURE_COUNT
};

struct sim_candidate {
    int *nodes; /* By rank. */
    int family;
    double features[SIM_FEATURE_COUNT];
    bool is_simulated;
    double time_ps, predicted_ps;
};

void sim_find_features(const struct sim_study *study, struct sim_candidate *candidate);

/* Learns from the candidates that are simulated, of which there must be one, and predicts all. */
void sim_predict(struct sim_candidate *candidates, int count, uint64_t seed);

#endif
