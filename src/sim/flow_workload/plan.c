/* All flows are drawn before the run from the seed alone, so that two runs with different networks
 * or controllers get the same work. */
#include "sim/base/array.h"
#include "sim/base/random.h"
#include "sim/ethernet/marking.h"
#include "sim/flow_workload/state.h"
#include "sim/routing/routing.h"
#include "sim/workload/pattern.h"

#include <limits.h>

enum { MOST_PATH_LINKS = 4096, DEFAULT_BYTES = 100 * 1024, PARETO_RANGE = 1000 };

struct order {
    struct sim_flows *flows;
    struct sim_setup *setup;
    struct sim_spec *spec;
    struct sim_pattern pattern;
    double load;
    uint64_t random;
};

static double source_ps_per_byte(const struct sim_topology *topology, int node)
{
    return sim_ps_per_byte(topology->links[topology->first_port[node]].gbps);
}

/* What a flow's way takes in an idle network. */
struct path {
    double latency_ps;
    double crossing_ps_per_byte; /* For one packet, which a switch may store. */
    double slowest_ps_per_byte;
};

static struct path path_of(const struct sim_setup *setup, const struct sim_flow *flow, int number)
{
    int ports[MOST_PATH_LINKS];
    uint64_t random = sim_hash(setup->seed, (uint64_t)number);
    int count = sim_routing_walk(setup->routing, flow->source, flow->destination, (uint32_t)number,
                                 &random, ports, MOST_PATH_LINKS);
    struct path path = {0};
    for (int i = 0; i < (count < 0 ? MOST_PATH_LINKS : count); i++) {
        const struct sim_link *link = &setup->topology->links[ports[i]];
        path.latency_ps += link->latency_ps + (i > 0 ? (double)setup->switches.delay_ps : 0);
        path.crossing_ps_per_byte += sim_ps_per_byte(link->gbps);
        path.slowest_ps_per_byte = fmax(path.slowest_ps_per_byte, sim_ps_per_byte(link->gbps));
    }
    if (!setup->switches.stores_packets)
        path.crossing_ps_per_byte = path.slowest_ps_per_byte;
    return path;
}

/* Of a packet and its acknowledgement, taking the way back to be like the way there. */
static int64_t round_trip_ps(const struct sim_setup *setup, struct path path, int64_t bytes)
{
    int answer_bytes = SL_MIN(SIM_CONTROL_BYTES, setup->switches.packet_bytes);
    return (int64_t)(2 * path.latency_ps +
                     path.crossing_ps_per_byte * (double)(bytes + answer_bytes));
}

void sim_flows_add(struct sim_flows *flows, struct sim_flow flow)
{
    flows->connections = sim_make_room(flows->connections, (size_t)flows->count, &flows->room,
                                       sizeof *flows->connections);
    if (!flow.packet_bytes)
        flow.packet_bytes = flows->setup->switches.packet_bytes;
    if (!flow.stop_ps)
        flow.stop_ps = SIM_NEVER;
    struct path path = path_of(flows->setup, &flow, flows->count);
    int64_t first_bytes = SL_MIN(flow.bytes, flow.packet_bytes);
    int64_t rest_ps = (int64_t)((double)(flow.bytes - first_bytes) * path.slowest_ps_per_byte);
    flows->connections[flows->count] = (struct sim_connection){
        .flow = flow,
        .base_rtt_ps = round_trip_ps(flows->setup, path, flow.packet_bytes),
        .alone_ps = round_trip_ps(flows->setup, path, first_bytes) + rest_ps,
        .next_of_source = flows->first_of_source[flow.source]};
    flows->first_of_source[flow.source] = flows->count++;
}

static void add_from(struct order *order, int node, int64_t bytes, int64_t start_ps)
{
    int destination = sim_pattern_destination(&order->pattern, node, &order->random);
    sim_flows_add(order->flows,
                  (struct sim_flow){node, destination, .bytes = bytes, .start_ps = start_ps});
}

static bool sends(const struct order *order, int node)
{
    return sim_pattern_sends(&order->pattern, node);
}

/* The senders take turns at getting one. They start within a packet time of each other. */
static void deal_flows(struct order *order, int bytes)
{
    const struct sim_topology *topology = order->setup->topology;
    int senders = 0;
    for (int node = 0; node < topology->node_count; node++)
        senders += sends(order, node);
    int count = senders;
    sim_spec_read(order->spec, "count", SIM_WHOLE, 1, SIM_MOST_FLOWS, &count);
    if (sim_spec_check(order->spec) != SL_OK || senders == 0)
        return;
    for (int node = 0; order->flows->count < count; node = (node + 1) % topology->node_count) {
        double packet_ps = source_ps_per_byte(topology, node) * order->setup->switches.packet_bytes;
        if (sends(order, node))
            add_from(order, node, bytes,
                     (int64_t)(packet_ps * sim_random_fraction(&order->random)));
    }
}

static void plan_endless(struct order *order)
{
    deal_flows(order, 0);
}

static int read_size(struct order *order, const char *key)
{
    int bytes = DEFAULT_BYTES;
    sim_spec_read(order->spec, key, SIM_BYTES, 1, INT_MAX, &bytes);
    sim_spec_read(order->spec, "deadline", SIM_NUMBER, 1, 1e4, &order->flows->patience);
    return bytes;
}

static void plan_burst(struct order *order)
{
    order->setup->warm_ps = 0;
    order->flows->until_ps = SIM_NEVER;
    deal_flows(order, read_size(order, "size"));
}

static double mean_gap_ps(const struct order *order, int node, int mean_bytes)
{
    return mean_bytes * source_ps_per_byte(order->setup->topology, node) / order->load;
}

static void check_count(struct order *order, int mean_bytes)
{
    double count = 0;
    for (int node = 0; node < order->setup->topology->node_count; node++)
        count += sends(order, node) * (double)order->setup->end_ps /
                 mean_gap_ps(order, node, mean_bytes);
    if (sim_spec_check(order->spec) == SL_OK && count > SIM_MOST_FLOWS)
        order->spec->status = sl_fail(SL_ERR_ARG,
                                      "that is about %.0f flows, and the limit is %d: try longer "
                                      "flows, or a shorter --duration",
                                      count, SIM_MOST_FLOWS);
}

/* Poisson arrivals. Sizes follow Pareto's law, cut off at PARETO_RANGE times the least. */
static void plan_pareto(struct order *order)
{
    int mean_bytes = read_size(order, "mean");
    double shape = 1.1;
    order->flows->offered_load = order->load;
    sim_spec_read(order->spec, "shape", SIM_NUMBER, 1.01, 1000, &shape);
    check_count(order, mean_bytes);
    double least_bytes = mean_bytes * (shape - 1) / (shape - pow(PARETO_RANGE, 1 - shape));
    for (int node = 0; node < order->setup->topology->node_count; node++) {
        order->flows->offers_load[node] = sends(order, node);
        for (double at_ps = 0; order->spec->status == SL_OK && sends(order, node);) {
            at_ps += sim_random_exponential(&order->random, mean_gap_ps(order, node, mean_bytes));
            if (at_ps >= (double)order->setup->end_ps)
                break;
            double scale = fmin(pow(sim_random_fraction(&order->random), -1 / shape), PARETO_RANGE);
            add_from(order, node, (int64_t)ceil(least_bytes * scale), (int64_t)at_ps);
        }
    }
}

static const struct planner {
    const char *name;
    void (*plan)(struct order *order);
} PLANNERS[] = {{"endless", plan_endless}, {"burst", plan_burst}, {"pareto", plan_pareto}};

sl_status sim_flows_plan(struct sim_flows *flows, const char *pattern, double load,
                         struct sim_setup *setup)
{
    struct sim_spec spec;
    sim_spec_open(&spec, flows->options.flows);
    struct order order = {flows, setup, &spec, .load = load, .random = sim_hash(setup->seed, 2)};
    const struct planner *planner = SIM_FIND_ROW("kind of flows", spec.name, PLANNERS);
    flows->pattern = pattern;
    sl_status status = SL_ERR_ARG;
    if (planner &&
        sim_pattern_make(pattern, setup->topology, setup->seed, &order.pattern) == SL_OK) {
        planner->plan(&order);
        status = spec.status;
    }
    sim_pattern_destroy(&order.pattern);
    sim_spec_close(&spec);
    return status;
}
