/* A node keeps only the birth time of its next packet, and makes the packet when the one before it
 * leaves. So an overloaded node's endless queue takes no memory, and still counts in the latency.
 */
#include "sim/workload/synthetic.h"

#include "base/memory.h"
#include "sim/base/random.h"
#include "sim/workload/pattern.h"

#include <stdlib.h>

/* One packet in 160,000 would be longer than so many means, and is cut. */
enum { LONGEST_MEANS = 12 };

struct synthetic {
    struct sim_workload workload;
    struct sim_synthetic traffic;
    const struct sim_topology *topology;
    struct sim_pattern patterns[2];
    int mean_bytes;
    int64_t births_ps[]; /* By node. */
};

static double packet_time(const struct synthetic *synthetic, struct sim_network *network, int node)
{
    return (double)sim_port_time(network, synthetic->topology->first_port[node],
                                 synthetic->mean_bytes);
}

static double draw_gap(const struct synthetic *synthetic, struct sim_network *network, int node)
{
    double load = synthetic->traffic.load, packet_ps = packet_time(synthetic, network, node);
    uint64_t *random = sim_device_random(network);
    if (synthetic->traffic.arrivals == SIM_POISSON)
        return sim_random_exponential(random, packet_ps / load);
    if (synthetic->traffic.arrivals == SIM_PACED || load == 1)
        return packet_ps / load;
    return packet_ps * (1 + floor(log(sim_random_fraction(random)) / log1p(-load)));
}

/* Any gap longer than a run can be is as good as another. */
static int64_t whole_ps(double ps)
{
    return (int64_t)(SL_MIN(ps, 4 * SIM_LONGEST_PS) + 0.5);
}

static int draw_length(const struct synthetic *synthetic, struct sim_network *network)
{
    if (synthetic->traffic.lengths == SIM_FIXED_LENGTHS)
        return synthetic->mean_bytes;
    double bytes = sim_random_exponential(sim_device_random(network), synthetic->mean_bytes);
    return (int)fmin(fmax(round(bytes), 1), sim_packet_limit(network));
}

static void begin_at(struct synthetic *synthetic, struct sim_network *network, int node,
                     int64_t from_ps)
{
    double first_ps = draw_gap(synthetic, network, node);
    if (synthetic->traffic.arrivals == SIM_PACED)
        first_ps *= sim_random_fraction(sim_device_random(network));
    sim_set_timer(network, synthetic->births_ps[node] = from_ps + whole_ps(first_ps), 0);
}

static void send_next(struct synthetic *synthetic, struct sim_network *network, int node)
{
    int64_t *birth_ps = &synthetic->births_ps[node];
    bool is_early = *birth_ps < synthetic->traffic.change_ps;
    struct sim_packet packet = {.born_ps = *birth_ps, .source = node, .flow = (uint32_t)node};
    packet.destination =
        sim_pattern_destination(&synthetic->patterns[!is_early], node, sim_device_random(network));
    if (packet.destination >= 0) {
        packet.bytes = draw_length(synthetic, network);
        sim_send(network, &packet);
        *birth_ps += whole_ps(draw_gap(synthetic, network, node));
    } else if (is_early && synthetic->traffic.later_pattern) {
        begin_at(synthetic, network, node, synthetic->traffic.change_ps);
    }
}

static void start(struct sim_workload *workload, struct sim_network *network, int node)
{
    begin_at((struct synthetic *)workload, network, node, 0);
}

static void on_timer(struct sim_workload *workload, struct sim_network *network, int node,
                     SL_UNUSED uint32_t token)
{
    send_next((struct synthetic *)workload, network, node);
}

static void on_sent(struct sim_workload *workload, struct sim_network *network, int node,
                    SL_UNUSED const struct sim_packet *packet)
{
    struct synthetic *synthetic = (struct synthetic *)workload;
    if (synthetic->births_ps[node] <= sim_now(network))
        send_next(synthetic, network, node);
    else
        sim_set_timer(network, synthetic->births_ps[node], 0);
}

static bool is_sender(const struct sim_workload *workload, int node)
{
    const struct synthetic *synthetic = (const struct synthetic *)workload;
    return sim_pattern_sends(&synthetic->patterns[synthetic->traffic.later_pattern != NULL], node);
}

static void report(const struct sim_workload *workload, json_t *figures)
{
    const struct sim_synthetic *traffic = &((const struct synthetic *)workload)->traffic;
    const char *measured = traffic->later_pattern ? traffic->later_pattern : traffic->pattern;
    json_object_set_new(figures, "traffic", json_string(measured));
    json_object_set_new(figures, "offered_load", json_real(traffic->load));
}

static void destroy(struct sim_workload *workload)
{
    struct synthetic *synthetic = (struct synthetic *)workload;
    sim_pattern_destroy(&synthetic->patterns[0]);
    sim_pattern_destroy(&synthetic->patterns[1]);
    free(synthetic);
}

sl_status sim_synthetic_make(const struct sim_synthetic *traffic, struct sim_setup *setup)
{
    const struct sim_topology *topology = setup->topology;
    struct synthetic *synthetic =
        sl_alloc_zeroed(1, sizeof *synthetic + (size_t)topology->node_count * sizeof(int64_t));
    synthetic->workload = (struct sim_workload){.start = start,
                                                .on_timer = on_timer,
                                                .on_sent = on_sent,
                                                .is_sender = is_sender,
                                                .report = report,
                                                .destroy = destroy};
    synthetic->traffic = *traffic;
    synthetic->topology = topology;
    synthetic->mean_bytes = setup->switches.packet_bytes;
    sl_status status =
        sim_pattern_make(traffic->pattern, topology, setup->seed, &synthetic->patterns[0]);
    if (!traffic->later_pattern)
        synthetic->traffic.change_ps = SIM_NEVER;
    else if (status == SL_OK)
        status = sim_pattern_make(traffic->later_pattern, topology, setup->seed,
                                  &synthetic->patterns[1]);
    if (status != SL_OK) {
        destroy(&synthetic->workload);
        return status;
    }
    setup->switches.mean_packet_bytes = synthetic->mean_bytes;
    if (traffic->lengths == SIM_EXPONENTIAL_LENGTHS)
        setup->switches.packet_bytes *= LONGEST_MEANS;
    setup->workload = &synthetic->workload;
    return SL_OK;
}
