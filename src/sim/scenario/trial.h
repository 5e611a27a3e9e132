/* A scenario's parts, and what came of running them. */
#ifndef SL_SIM_SCENARIO_TRIAL_H
#define SL_SIM_SCENARIO_TRIAL_H
#include "sim/base/progress.h"
#include "sim/scenario/scenario.h"

/* Where runs take place. Any member may be NULL. */
struct sim_venue {
    const struct sim_peers *peers;
    sim_progress_shower *show_progress;
    /* The progress that is shown from now on fills this part of the whole. */
    void (*begin_part)(double from, double to);
};

/* Begins one of `count` equal steps, which together fill a part of the whole. */
static inline void sim_begin_step(struct sim_venue venue, double from, double to, int step,
                                  int count)
{
    if (venue.begin_part)
        venue.begin_part(from + (to - from) * step / count,
                         from + (to - from) * (step + 1) / count);
}

struct sim_trial {
    struct sim_scenario scenario;
    char *options; /* What the scenario borrows from, if the trial was made of text. */
    struct sim_topology *topology;
    struct sim_flow_control *links;
    struct sim_setup setup;
    struct sim_result result;
};

/* Fails in all processes if it has in one: a file may be missing on one host alone, and the others
 * must not wait for it. */
sl_status sim_agree(const struct sim_peers *peers, sl_status status);

/* Makes the parts. The caller may then change the setup, and runs it with
 * sim_run(&trial->setup, &trial->result). Destroy the trial even after a failure. */
sl_status sim_trial_prepare(struct sim_trial *trial, const struct sim_scenario *scenario,
                            struct sim_venue venue);

/* Prepares and runs. */
sl_status sim_trial_run(struct sim_trial *trial, const struct sim_scenario *scenario,
                        struct sim_venue venue);

/* The same, for the options of `sluice sim run` with a blank between words, and perhaps with flows
 * or a controller of the caller's. The trial takes over the text. */
sl_status sim_trial_run_script(struct sim_trial *trial, struct sim_venue venue,
                               struct sim_flow_script script, char *options);

/* Also destroys the routing and the workload that the setup has by then. */
void sim_trial_destroy(struct sim_trial *trial);

/* An object with the network, the routing and the seed, with which all figures begin. */
json_t *sim_network_figures(const struct sim_scenario *scenario,
                            const struct sim_topology *topology);

/* An object of everything that a user is told of a trial that has run. */
json_t *sim_trial_figures(const struct sim_trial *trial);

#endif
