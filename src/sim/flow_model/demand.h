/* Who sends how much to whom, with no order in time. */
#ifndef SL_SIM_FLOW_MODEL_DEMAND_H
#define SL_SIM_FLOW_MODEL_DEMAND_H
#include "sim/topology/topology.h"

enum { SIM_MOST_TRANSFERS = 1 << 25, SIM_MOST_AXES = 6 };

struct sim_transfer {
    int from, to;
    double bytes;
};

/* Zeroed, it is empty. */
struct sim_demand {
    int end_count;
    struct sim_transfer *transfers;
    int transfer_count;
    /* If the ranks form a grid, in which the last axis changes fastest as in MPI_Cart_create. */
    int axis_count, sizes[SIM_MOST_AXES];
};

/* A pattern of ranks, or one of workload/pattern.h with a rank for each node. Each pair in it sends
 * `bytes`. Destroy the demand even after a failure. */
sl_status sim_demand_make(const char *text, const struct sim_topology *topology, uint64_t seed,
                          double bytes, struct sim_demand *demand);

/* The sums between any two switches, in the order of their destinations. A switch's first node
 * stands for it. `nodes` is by rank. */
struct sim_demand sim_demand_between_switches(const struct sim_demand *ranks, const int *nodes,
                                              const struct sim_topology *topology);

void sim_demand_destroy(struct sim_demand *demand);

#endif
