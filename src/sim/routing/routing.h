/* A routing takes a packet one step. It needs no table by pair of nodes, and no engine: without
 * one, an adaptive routing sees an idle network. One that has been through a run remembers it, so
 * each run gets its own. */
#ifndef SL_SIM_ROUTING_H
#define SL_SIM_ROUTING_H
#include "sim/engine/parts.h"

/* The name of the plainest routing for a topology. */
const char *sim_routing_default(const struct sim_topology *topology);

sl_status sim_routing_make(const char *text, const struct sim_topology *topology, uint64_t seed,
                           struct sim_routing **out);
void sim_routing_free(struct sim_routing *routing);

/* Enough for the ports of any path. */
static inline int sim_path_room(const struct sim_topology *topology)
{
    return 2 * (topology->device_count - topology->node_count) + 1;
}

/* Lists the ports by which one packet would leave, from the source's own to the last switch's.
 * Returns how many there are, or -1 if there is no room for them. */
int sim_routing_walk(struct sim_routing *routing, int source, int destination, uint32_t flow,
                     uint64_t *random, int *ports, int room);

/* A maker has a row in routing.c. It reads its parameters, and returns a copy of `base` with more
 * filled in, at the start of sim_routing_allocate's zeroed struct. Its caller checks the spec. */
typedef struct sim_routing *sim_routing_maker(struct sim_spec *spec, struct sim_routing base);
void *sim_routing_allocate(size_t struct_bytes, struct sim_routing base);

#endif
