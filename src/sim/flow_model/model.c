#include "sim/flow_model/model.h"

#include "sim/base/array.h"
#include "sim/base/random.h"
#include "sim/routing/dragonfly.h"

#include <stdlib.h>

/* A link's bytes are a sum over draws, and err by about the root of their number. A small network
 * can afford more of them. */
enum { LEAST_DRAWS_OF_A_NODE = 128, MOST_DRAWS_OF_A_NODE = 768, AMPLE_DRAWS = 1 << 18 };

struct path {
    int *ports, length;
};

struct model {
    const struct sim_topology *topology;
    struct sim_routing *direct, *indirect; /* The second is NULL unless the routing is adaptive. */
    struct sim_fly_routing halves[2];
    struct path paths[2];
    uint64_t random;
    double released_ps; /* Of each link's time. */
    struct sim_flow_loads loads;
};

/* Parts an adaptive routing into one that never detours and one that always does. */
static void split_routing(struct model *model)
{
    if (model->topology->family != SIM_DRAGONFLY ||
        !((const struct sim_fly_routing *)model->direct)->prefers)
        return;
    for (int i = 0; i < 2; i++) {
        model->halves[i] = (struct sim_fly_routing){.routing = *model->direct};
        model->halves[i].routing.step = sim_fly_step;
    }
    model->halves[1].guide = ((const struct sim_fly_routing *)model->direct)->guide;
    model->direct = &model->halves[0].routing;
    model->indirect = &model->halves[1].routing;
}

static void draw(struct model *model, struct sim_routing *routing,
                 const struct sim_transfer *transfer, struct path *path)
{
    path->length = sim_routing_walk(routing, transfer->from, transfer->to, 0, &model->random,
                                    path->ports, sim_path_room(model->topology));
}

/* As UGAL weighs a path: its longest wait, times its hops. */
static double cost_of(const struct model *model, const struct path *path)
{
    double busy_ps = 0;
    for (int i = 1; i < path->length - 1; i++)
        busy_ps =
            fmax(busy_ps, sim_busy_ps(model->topology, model->loads.link_bytes, path->ports[i]));
    return fmax(0, busy_ps - model->released_ps) * (path->length - 2);
}

static void route(struct model *model, const struct sim_transfer *transfer, double bytes)
{
    struct path *path = &model->paths[0];
    draw(model, model->direct, transfer, path);
    double cost = model->indirect ? cost_of(model, path) : 0;
    if (cost > 0) {
        draw(model, model->indirect, transfer, path + 1);
        path += cost_of(model, path + 1) < cost;
    }
    for (int i = 0; i < path->length; i++)
        model->loads.link_bytes[path->ports[i]] += bytes;
    model->loads.hop_bytes += bytes * (path->length - 2);
    model->loads.most_hops = SL_MAX(model->loads.most_hops, path->length - 2);
}

/* The time that the nodes' own links need, and how many nodes send. */
static double time_of_nodes(const struct sim_topology *topology, const struct sim_demand *demand,
                            int *sender_count)
{
    double *sent = SIM_ZEROED(double, 2 * demand->end_count), *received = sent + demand->end_count;
    for (int i = 0; i < demand->transfer_count; i++) {
        sent[demand->transfers[i].from] += demand->transfers[i].bytes;
        received[demand->transfers[i].to] += demand->transfers[i].bytes;
    }
    double time_ps = 0;
    for (int node = 0; node < demand->end_count; node++) {
        double gbps = topology->links[topology->first_port[node]].gbps;
        time_ps = fmax(time_ps, fmax(sent[node], received[node]) * sim_ps_per_byte(gbps));
        *sender_count += sent[node] > 0;
    }
    free(sent);
    return time_ps;
}

static void route_in_instalments(struct model *model, const struct sim_demand *demand)
{
    int count = demand->transfer_count, senders = 0;
    double whole_ps = time_of_nodes(model->topology, demand, &senders), routed_bytes = 0;
    double draws = fmin(fmax(AMPLE_DRAWS, (double)LEAST_DRAWS_OF_A_NODE * senders),
                        (double)MOST_DRAWS_OF_A_NODE * senders);
    int instalments = (int)ceil(draws / count);
    int *order = SIM_ZEROED(int, count);
    for (int i = 0; i < count; i++)
        order[i] = i;
    /* So that all parts of the network fill at the same pace. */
    if (model->indirect)
        sim_shuffle(&model->random, order, count);
    for (int round = 0; round < instalments; round++) {
        for (int i = 0; i < count; i++) {
            const struct sim_transfer *transfer = &demand->transfers[order[i]];
            routed_bytes += transfer->bytes / instalments;
            model->released_ps = whole_ps * routed_bytes / model->loads.bytes;
            route(model, transfer, transfer->bytes / instalments);
        }
    }
    free(order);
}

struct sim_flow_loads sim_flow_model(struct sim_routing *routing, const struct sim_demand *demand)
{
    const struct sim_topology *topology = routing->topology;
    int room = sim_path_room(topology), *ports = SIM_ZEROED(int, 2 * room);
    struct model model = {.topology = topology,
                          .direct = routing,
                          .paths = {{.ports = ports}, {.ports = ports + room}},
                          .random = sim_hash(routing->seed, 2),
                          .loads.link_bytes = SIM_ZEROED(double, topology->port_count)};
    struct sim_flow_loads *loads = &model.loads;
    split_routing(&model);
    for (int i = 0; i < demand->transfer_count; i++) {
        loads->bytes += demand->transfers[i].bytes;
        if (routing->keeps_order)
            route(&model, &demand->transfers[i], demand->transfers[i].bytes);
    }
    if (!routing->keeps_order && demand->transfer_count > 0)
        route_in_instalments(&model, demand);
    for (int port = 0; port < topology->port_count; port++) {
        if (sim_busy_ps(topology, loads->link_bytes, port) > loads->time_ps) {
            loads->time_ps = sim_busy_ps(topology, loads->link_bytes, port);
            loads->busiest_port = port;
        }
    }
    free(ports);
    return *loads;
}
