/* A routing as the forwarding tables that `opensm -R file -U FILE` loads. */
#ifndef SL_SIM_ROUTING_OPENSM_H
#define SL_SIM_ROUTING_OPENSM_H
#include "sim/routing/routing.h"

/* Fails unless tables can hold the routing, and the topology has InfiniBand's addresses. */
sl_status sim_opensm_check(const struct sim_routing *routing);

/* Of a routing that has passed the check. */
sl_status sim_opensm_write(const char *path, struct sim_routing *routing);

#endif
