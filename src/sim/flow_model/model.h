/* The bytes that a demand puts on each link, from routes alone (after Damselfly, by Jain et al.).
 * It is exact for a routing that keeps a flow on one path; choices.h has the others. */
#ifndef SL_SIM_FLOW_MODEL_MODEL_H
#define SL_SIM_FLOW_MODEL_MODEL_H
#include "sim/base/progress.h"
#include "sim/flow_model/demand.h"
#include "sim/routing/routing.h"

struct sim_flow_loads {
    double *link_bytes; /* By port. The caller frees it. */
    double bytes;       /* Of the demand, without what stays within a node. */
    double hop_bytes;   /* Summed over the links between switches. */
    int most_hops;
    double time_ps; /* That the busiest link needs. No run with these loads can be faster. */
};

/* `nodes` is by rank. `show_progress` may be NULL. */
struct sim_flow_loads sim_flow_model(struct sim_routing *routing, const struct sim_demand *demand,
                                     const int *nodes, sim_progress_shower *show_progress);

static inline double sim_busy_ps(const struct sim_topology *topology, const double *link_bytes,
                                 int port)
{
    return link_bytes[port] > 0 ? link_bytes[port] * sim_ps_per_byte(topology->links[port].gbps)
                                : 0;
}

/* A link's time over that of the busiest. */
static inline double sim_flow_share(const struct sim_topology *topology,
                                    const struct sim_flow_loads *loads, int port)
{
    return loads->time_ps > 0 ? sim_busy_ps(topology, loads->link_bytes, port) / loads->time_ps : 0;
}

static inline bool sim_joins_switches(const struct sim_topology *topology, int port)
{
    return port >= topology->first_port[topology->node_count] &&
           topology->links[port].to_device >= topology->node_count;
}

#endif
