/* A job on a network, as `routes`, `flow` and `place` look at it. */
#ifndef SL_SIM_FLOW_MODEL_STUDY_H
#define SL_SIM_FLOW_MODEL_STUDY_H
#include "sim/flow_model/model.h"
#include "sim/scenario/trial.h"

struct sim_study {
    /* What a user says. The texts are borrowed. */
    struct sim_scenario scenario; /* Its replay's seating is for a pattern too. */
    const char *traffic;
    int bytes;
    struct sim_venue venue;

    struct sim_topology *topology;
    struct sim_routing *routing; /* It never sees a run. */
    struct sim_trace *trace;     /* NULL for a pattern. */
    struct sim_demand demand;    /* Between ranks. */
    int *nodes;                  /* By rank. */
};

/* Their offsets are in the study. Those of the network and of the seating go with its scenario. */
extern const struct sim_option sim_study_options[];

struct sim_study sim_study_default(struct sim_venue venue);

/* Destroy the study even after a failure. */
sl_status sim_study_open(struct sim_study *study);
void sim_study_destroy(struct sim_study *study);

/* These take the node of each rank. */
struct sim_flow_loads sim_study_model(const struct sim_study *study, const int *nodes);
/* Runs the job packet by packet. `result` may be NULL. */
sl_status sim_study_simulate(const struct sim_study *study, const int *nodes, double *time_ps,
                             struct sim_result *result);

/* An object that says what is studied, for a command to add its figures to. */
json_t *sim_study_figures(const struct sim_study *study);

#endif
