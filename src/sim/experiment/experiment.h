/* Experiments: each tries a published method, and sets our figures beside what is expected of it.
 */
#ifndef SL_SIM_EXPERIMENT_H
#define SL_SIM_EXPERIMENT_H
#include "sim/scenario/trial.h"

struct sim_lab {
    struct sim_venue venue;
    int seed;
    json_t *findings;
    json_t *table; /* An array of objects with the same keys, for what has too many figures. */
    struct sim_flow_script script; /* For the runs to come. */
    sl_status status;              /* Of the first run that failed. Later ones then do nothing. */
};

struct sim_experiment {
    const char *name;
    const char *summary; /* What is compared, and on what. */
    void (*run)(struct sim_lab *lab);
};

/* Each has a row in experiment.c. */
extern const struct sim_experiment *const sim_experiments[];
extern const size_t sim_experiment_count;

enum sim_verdict { SIM_MISSED, SIM_MET, SIM_FOR_COMPARISON };

/* `expected` says whose the figure is, as "published: up to 28" or "our aim: at most 5". It is NULL
 * for one that is only for comparison. A bool is a verdict. */
void sim_finding(struct sim_lab *lab, double ours, const char *expected, enum sim_verdict verdict,
                 const char *format, ...) SL_PRINTF(5);

/* A run's main figures, or zeros after a failure. */
struct sim_reading {
    struct sim_loads loads;
    double latency_ns, hops, detoured;
};

/* Takes the options of `sluice sim run`, with a blank between words, and adds the lab's seed. */
struct sim_reading sim_measure(struct sim_lab *lab, const char *format, ...) SL_PRINTF(2);

/* The same, for more than the main figures. Destroy the trial whatever this returns. */
bool sim_try(struct sim_lab *lab, struct sim_trial *trial, const char *format, ...) SL_PRINTF(3);

#endif
