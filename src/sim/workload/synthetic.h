/* Nodes that offer a steady load in some pattern, whatever the network makes of it. */
#ifndef SL_SIM_WORKLOAD_SYNTHETIC_H
#define SL_SIM_WORKLOAD_SYNTHETIC_H
#include "sim/engine/run.h"

enum sim_arrivals {
    SIM_POISSON,
    SIM_SLOTTED, /* In each packet time, all nodes toss a coin. */
    SIM_PACED    /* Evenly, from a random start. */
};

enum sim_lengths { SIM_FIXED_LENGTHS, SIM_EXPONENTIAL_LENGTHS };

struct sim_synthetic {
    const char *pattern;
    const char
        *later_pattern; /* From change_ps on, and the one that figures are of. May be NULL. */
    int64_t change_ps;
    double load;
    int arrivals, lengths;
};

/* Sets the setup's workload. Its packet_bytes is taken as the mean length, and becomes the limit.
 */
sl_status sim_synthetic_make(const struct sim_synthetic *traffic, struct sim_setup *setup);

#endif
