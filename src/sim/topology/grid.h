/* Meshes and tori. Node i hangs on switch i, and the first coordinate varies fastest. */
#ifndef SL_SIM_TOPOLOGY_GRID_H
#define SL_SIM_TOPOLOGY_GRID_H
#include "sim/topology/topology.h"

enum { SIM_MOST_DIMENSIONS = 8, SIM_GRID_NODE_SLOT = 0 };

struct sim_grid {
    struct sim_topology topology;
    int dimension_count, sizes[SIM_MOST_DIMENSIONS];
    bool wraps;
};

sl_status sim_mesh_make(struct sim_spec *spec, const struct sim_cabling *cabling,
                        struct sim_topology **out);
sl_status sim_torus_make(struct sim_spec *spec, const struct sim_cabling *cabling,
                         struct sim_topology **out);

static inline int sim_grid_slot(int dimension, bool is_backward)
{
    return 1 + 2 * dimension + is_backward;
}

#endif
