/* For the experiments whose runs have flows. */
#ifndef SL_SIM_EXPERIMENT_FLOW_RUNS_H
#define SL_SIM_EXPERIMENT_FLOW_RUNS_H
#include "sim/experiment/experiment.h"

/* Of `count` flows from the first, or of all from there if that is 0. Zeros after a failure. */
static inline struct sim_flow_figures
sim_lab_flows(const struct sim_lab *lab, const struct sim_trial *trial, int first, int count)
{
    return lab->status == SL_OK ? sim_flows_sum_up(trial->setup.workload,
                                                   (struct sim_flow_choice){first, count, 0, 0})
                                : (struct sim_flow_figures){0};
}

#endif
