/* RL-CC's neural network, 4 -> 12 -> 12 -> 1, and its optimiser. The hidden layers are rectified
 * and the output is a tanh. It has no biases, so a flow that sees nothing amiss keeps its rate. */
#ifndef SL_SIM_RLCC_PERCEPTRON_H
#define SL_SIM_RLCC_PERCEPTRON_H
#include "policy/congestion.h"

enum {
    SIM_HIDDEN_UNITS = 12,
    SIM_WEIGHTS = (SL_RLCC_FEATURES + SIM_HIDDEN_UNITS + 1) * SIM_HIDDEN_UNITS,
};

struct sim_perceptron {
    double weights[SIM_WEIGHTS];
};

/* Adam. Zeroed, it is ready. */
struct sim_optimiser {
    double means[SIM_WEIGHTS], squares[SIM_WEIGHTS];
    int step_count;
};

void sim_perceptron_init(struct sim_perceptron *perceptron, uint64_t *random);

/* From -1 to 1. */
double sim_perceptron_output(const struct sim_perceptron *perceptron, const int32_t *features);

/* Adds the output's derivative by each weight, times `scale`. */
void sim_perceptron_add_gradient(const struct sim_perceptron *perceptron, const int32_t *features,
                                 double scale, double gradient[SIM_WEIGHTS]);

void sim_perceptron_descend(struct sim_perceptron *perceptron, struct sim_optimiser *optimiser,
                            const double gradient[SIM_WEIGHTS], double rate);

#endif
