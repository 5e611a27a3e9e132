#include "sim/topology/grid.h"

static void join_forward(struct sim_grid *grid, int node, const struct sim_cabling *cabling)
{
    int device = grid->topology.node_count + node;
    sim_topology_join(&grid->topology, device, SIM_GRID_NODE_SLOT, node, 0, cabling->gbps,
                      cabling->latency_ps);
    for (int d = 0, stride = 1; d < grid->dimension_count; stride *= grid->sizes[d++]) {
        int last = grid->sizes[d] - 1;
        bool is_at_edge = node / stride % grid->sizes[d] == last;
        if (!is_at_edge || (grid->wraps && last > 0))
            sim_topology_join(&grid->topology, device, sim_grid_slot(d, false),
                              device + (is_at_edge ? -last : 1) * stride, sim_grid_slot(d, true),
                              cabling->gbps, cabling->latency_ps);
    }
}

static sl_status make(struct sim_spec *spec, const struct sim_cabling *cabling, bool wraps,
                      struct sim_topology **out)
{
    struct sim_grid shape = {.wraps = wraps};
    shape.dimension_count = sim_spec_sizes(spec, "size", shape.sizes, SIM_MOST_DIMENSIONS);
    if (sim_spec_check(spec) != SL_OK)
        return spec->status;
    if (shape.dimension_count == 0)
        return sl_fail(SL_ERR_ARG, "%s takes its size, as in %s:8x8", spec->name, spec->name);
    double product = 1, span = 0;
    for (int d = 0; d < shape.dimension_count; d++) {
        product *= shape.sizes[d];
        span += shape.sizes[d] - 1;
    }
    int slots = 1 + 2 * shape.dimension_count;
    sl_status status = sim_topology_check_size(spec->text, cabling, product * (slots + 1), slots);
    if (status != SL_OK)
        return status;
    if (span > UINT16_MAX)
        return sl_fail(SL_ERR_ARG,
                       "%.80s is too large: it is %.10g links across, and the limit is %d",
                       spec->text, span, UINT16_MAX);

    int nodes = (int)product;
    struct sim_grid *grid =
        sim_topology_allocate(sizeof *grid, SIM_GRID, 2 * nodes, nodes * (slots + 1));
    shape.topology = grid->topology;
    *grid = shape;
    sim_topology_add(&grid->topology, nodes, 0, 1);
    sim_topology_add(&grid->topology, nodes, 1, slots);
    for (int node = 0; node < nodes; node++)
        join_forward(grid, node, cabling);
    *out = &grid->topology;
    return SL_OK;
}

sl_status sim_mesh_make(struct sim_spec *spec, const struct sim_cabling *cabling,
                        struct sim_topology **out)
{
    return make(spec, cabling, false, out);
}

sl_status sim_torus_make(struct sim_spec *spec, const struct sim_cabling *cabling,
                         struct sim_topology **out)
{
    return make(spec, cabling, true, out);
}
