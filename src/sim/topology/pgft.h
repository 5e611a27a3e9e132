/* Parallel generalised fat-trees. A switch of level l has m[l] children, and a device of the level
 * below has w[l] parents, with p[l] cables to each. */
#ifndef SL_SIM_TOPOLOGY_PGFT_H
#define SL_SIM_TOPOLOGY_PGFT_H
#include "sim/topology/topology.h"

sl_status sim_pgft_make(struct sim_spec *spec, const struct sim_cabling *cabling,
                        struct sim_topology **out);

/* The tree of one level. */
sl_status sim_switch_make(struct sim_spec *spec, const struct sim_cabling *cabling,
                          struct sim_topology **out);

#endif
