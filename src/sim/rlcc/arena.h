/* The network on which controllers are trained and compared: one lossy switch of 100 Gb/s, with
 * 4 MiB a queue, packets of 4 KiB and a base round trip of 8.5 us. */
#ifndef SL_SIM_RLCC_ARENA_H
#define SL_SIM_RLCC_ARENA_H
#include "sim/scenario/trial.h"

enum sim_bout_kind {
    SIM_INCAST,      /* From up to 16 nodes to one. */
    SIM_ALL_TO_ALL,  /* Among four nodes. The flows are a multiple of 12. */
    SIM_INTERRUPTED, /* Flow 0 is endless, and the rest are short ones that come in fours. */
};

struct sim_bout {
    enum sim_bout_kind kind;
    int flow_count;
    int64_t warm_ps, duration_ps;
};

enum { SIM_ARENA_GBPS = 100 };

/* With times that let every flow settle. */
struct sim_bout sim_settled_bout(enum sim_bout_kind kind, int flow_count);

/* What the links that the flows compete for can carry. */
double sim_bout_capacity_gbps(struct sim_bout bout);

/* Destroy the trial whatever this returns. */
sl_status sim_bout_run(struct sim_trial *trial, struct sim_venue venue, int seed,
                       struct sim_bout bout, const struct sim_controller *controller);

/* RL-CC with a policy other than the library's trees. */
struct sim_agent {
    struct sim_controller controller;
    int32_t (*decide)(void *model, struct sim_control *control);
    void *model;
};
struct sim_agent sim_agent_make(const char *name, int32_t (*decide)(void *, struct sim_control *),
                                void *model);

/* Policies, whose models are a sim_perceptron and an array of trees. */
int32_t sim_decide_by_perceptron(void *perceptron, struct sim_control *control);
int32_t sim_decide_by_trees(void *trees, struct sim_control *control);

#endif
