/* Dimension order on a mesh or torus: the first coordinate is put right, then the second, and so
 * on.
 *
 * A ring would deadlock on one virtual channel. A packet that has yet to cross a ring's seam uses
 * channel 0, and any other channel 1, so the waits within each form a line. */
#include "sim/routing/makers.h"
#include "sim/topology/grid.h"

/* Halfway round, either way is as short; sending neighbours opposite ways loads both alike. */
static bool is_shorter_backward(int size, int from, int to)
{
    int forward = to > from ? to - from : to - from + size;
    return 2 * forward == size ? from % 2 : 2 * forward > size;
}

static int step(struct sim_routing *routing, const struct sim_place *place,
                struct sim_packet *packet)
{
    const struct sim_grid *grid = (const struct sim_grid *)routing->topology;
    int here = place->device - grid->topology.node_count, there = packet->destination;
    for (int d = 0; here != there; d++) {
        int size = grid->sizes[d], from = here % size, to = there % size;
        if (from != to) {
            bool is_backward = grid->wraps ? is_shorter_backward(size, from, to) : to < from;
            packet->vc = routing->vc_count > 1 && is_backward == (to < from);
            return sim_grid_slot(d, is_backward);
        }
        here /= size;
        there /= size;
    }
    return SIM_GRID_NODE_SLOT;
}

struct sim_routing *sim_dor_make(struct sim_spec *spec, struct sim_routing base)
{
    base.step = step;
    base.keeps_order = base.is_by_destination = true;
    base.vc_count = ((const struct sim_grid *)base.topology)->wraps ? 2 : 1;
    sim_spec_read(spec, "vcs", SIM_WHOLE, 1, base.vc_count, &base.vc_count);
    return sim_routing_allocate(sizeof base, base);
}
