#include "sim/flow_model/model.h"

#include "sim/base/array.h"
#include "sim/flow_model/choices.h"

#include <math.h>

static void walk_paths(struct sim_routing *routing, const struct sim_demand *demand,
                       const int *nodes, sim_progress_shower *show_progress,
                       struct sim_flow_loads *loads)
{
    int room = sim_path_room(routing->topology), *ports = SIM_ZEROED(int, room);
    for (int i = 0; i < demand->transfer_count; i++) {
        sim_count_progress(show_progress, (size_t)i, (size_t)demand->transfer_count);
        struct sim_transfer transfer = demand->transfers[i];
        if (nodes[transfer.from] == nodes[transfer.to])
            continue;
        int length = sim_routing_walk(routing, nodes[transfer.from], nodes[transfer.to],
                                      (uint32_t)transfer.from, &(uint64_t){0}, ports, room);
        for (int step = 0; step < length; step++)
            loads->link_bytes[ports[step]] += transfer.bytes;
        loads->most_hops = SL_MAX(loads->most_hops, length - 2);
    }
    free(ports);
}

/* A node uses all its cables alike. Returns the most that one of its links has by then. */
static double load_cables(const struct sim_topology *topology, int node, bool is_sender,
                          double bytes, double *link_bytes)
{
    double sum = 0, share = bytes / sim_slot_count(topology, node);
    for (int port = topology->first_port[node]; port < topology->first_port[node + 1]; port++)
        sum = link_bytes[is_sender ? port : topology->links[port].to_port] += share;
    return sum;
}

static void choose_paths(const struct sim_routing *routing, const struct sim_demand *demand,
                         const int *nodes, sim_progress_shower *show_progress,
                         struct sim_flow_loads *loads)
{
    const struct sim_topology *topology = routing->topology;
    struct sim_flow_task task = {routing, sim_demand_between_switches(demand, nodes, topology), 0,
                                 show_progress};
    for (int i = 0; i < demand->transfer_count; i++) {
        struct sim_transfer transfer = demand->transfers[i];
        int from = nodes[transfer.from], to = nodes[transfer.to];
        if (from == to)
            continue;
        double sent = load_cables(topology, from, true, transfer.bytes, loads->link_bytes);
        double received = load_cables(topology, to, false, transfer.bytes, loads->link_bytes);
        task.node_bytes = SL_MAX(task.node_bytes, SL_MAX(sent, received));
    }
    if (task.pairs.transfer_count > 0)
        (topology->family == SIM_DRAGONFLY ? sim_detour_over_dragonfly
                                           : sim_spread_over_tree)(&task, loads);
    sim_demand_destroy(&task.pairs);
}

struct sim_flow_loads sim_flow_model(struct sim_routing *routing, const struct sim_demand *demand,
                                     const int *nodes, sim_progress_shower *show_progress)
{
    const struct sim_topology *topology = routing->topology;
    struct sim_flow_loads loads = {.link_bytes = SIM_ZEROED(double, topology->port_count)};
    if (routing->keeps_order)
        walk_paths(routing, demand, nodes, show_progress, &loads);
    else
        choose_paths(routing, demand, nodes, show_progress, &loads);
    for (int port = 0; port < topology->port_count; port++) {
        loads.time_ps = fmax(loads.time_ps, sim_busy_ps(topology, loads.link_bytes, port));
        if (port < topology->first_port[topology->node_count])
            loads.bytes += loads.link_bytes[port];
        else if (sim_joins_switches(topology, port))
            loads.hop_bytes += loads.link_bytes[port];
    }
    return loads;
}
