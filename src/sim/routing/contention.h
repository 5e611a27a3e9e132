/* How a set of flows shares the links, from their routes alone. */
#ifndef SL_SIM_ROUTING_CONTENTION_H
#define SL_SIM_ROUTING_CONTENTION_H
#include "sim/base/progress.h"
#include "sim/routing/routing.h"

struct sim_pair {
    int source, destination;
    uint32_t flow;
};

/* Of the flows that leave by one port. */
struct sim_contention {
    int flows, sources, destinations;
};

/* The risk of congestion, after Gliksberg, Quintin and García: 1 means that the flows could only
 * get in each other's way as they would at their own source or destination anyway. */
static inline int sim_risk(struct sim_contention contention)
{
    return SL_MIN(contention.sources, contention.destinations);
}

/* Returns an array by port, to be freed. Reorders the pairs. `show_progress` may be NULL. */
struct sim_contention *sim_contention_count(struct sim_routing *routing, struct sim_pair *pairs,
                                            size_t pair_count, sim_progress_shower *show_progress);

#endif
