/* The bytes that a demand puts on each link, from routes alone (after Damselfly, by Jain et al.).
 *
 * It is exact for a routing that keeps a flow on one path. Otherwise each transfer goes in
 * instalments, each by a path that the routing draws. An adaptive routing has a direct and an
 * indirect one drawn, and the instalment takes that with more room left of the capacity which has
 * been released so far. */
#ifndef SL_SIM_FLOW_MODEL_MODEL_H
#define SL_SIM_FLOW_MODEL_MODEL_H
#include "sim/flow_model/demand.h"
#include "sim/routing/routing.h"

struct sim_flow_loads {
    double *link_bytes; /* By port. The caller frees it. */
    double bytes;       /* Of the demand. */
    double hop_bytes;   /* Summed over the links between switches. */
    int most_hops;
    int busiest_port;
    double time_ps; /* That the busiest link needs. No run with these loads can be faster. */
};

/* The demand is between nodes. */
struct sim_flow_loads sim_flow_model(struct sim_routing *routing, const struct sim_demand *demand);

static inline double sim_busy_ps(const struct sim_topology *topology, const double *link_bytes,
                                 int port)
{
    return link_bytes[port] > 0 ? link_bytes[port] * sim_ps_per_byte(topology->links[port].gbps)
                                : 0;
}

static inline bool sim_joins_switches(const struct sim_topology *topology, int port)
{
    return port >= topology->first_port[topology->node_count] &&
           topology->links[port].to_device >= topology->node_count;
}

/* Enough for the ports of any path. */
static inline int sim_path_room(const struct sim_topology *topology)
{
    return 2 * (topology->device_count - topology->node_count) + 1;
}

#endif
