/* The flow model for routings that choose a path for each packet. These add the bytes between
 * switches, and set `most_hops`. */
#ifndef SL_SIM_FLOW_MODEL_CHOICES_H
#define SL_SIM_FLOW_MODEL_CHOICES_H
#include "sim/flow_model/model.h"

struct sim_flow_task {
    const struct sim_routing *routing;
    struct sim_demand pairs; /* From sim_demand_between_switches. */
    double node_bytes;       /* The most on any link of a node. */
    sim_progress_shower *show_progress;
};

/* Each switch shares a destination's bytes evenly among its paths there, as spraying does in the
 * long run. */
void sim_spread_over_tree(const struct sim_flow_task *task, struct sim_flow_loads *loads);

/* A pair's bytes go in instalments, which take its detours in turn. Under an adaptive routing, only
 * while the minimal path has drawn more of its links' time than has passed. */
void sim_detour_over_dragonfly(const struct sim_flow_task *task, struct sim_flow_loads *loads);

#endif
