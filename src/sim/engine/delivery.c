/* Packets that reach their nodes. */
#include "sim/engine/device.h"

SL_INLINE void count_delivery(struct sim_deliveries *deliveries, const struct sim_packet *packet,
                              int64_t latency_ps)
{
    deliveries->packets++;
    deliveries->bytes += packet->bytes;
    deliveries->hops += packet->hops;
    deliveries->detours += packet->is_detoured;
    deliveries->latency_ns += latency_ps / SIM_NS;
    deliveries->latency_rest_ps += latency_ps % SIM_NS;
}

SL_INLINE void measure_delivery(struct sim_network *network, const struct sim_packet *packet)
{
    struct sim_result *result = &network->result;
    int64_t latency_ps = network->now_ps - packet->born_ps;
    if (network->now_ps < network->setup.interval_count * network->setup.interval_ps)
        count_delivery(&result->timeline[network->now_ps / network->setup.interval_ps], packet,
                       latency_ps);
    if (!sim_is_measuring(network))
        return;
    count_delivery(&result->counts.measured, packet, latency_ps);
    result->counts.latency_bins[sim_latency_bin(latency_ps)]++;
    if (packet->source < network->node_count)
        result->source_bytes[packet->source] += packet->bytes;
}

SL_HOT void sim_deliver(struct sim_network *network, uint32_t number)
{
    const struct sim_packet *packet = sim_packet_at(network, number);
    struct sim_workload *workload = network->setup.workload;
    /* One that has gone astray stays uncounted, which fails the run. */
    network->result.counts.delivered += packet->destination == network->place.device;
    if (!packet->is_overhead)
        measure_delivery(network, packet);
    if (workload->on_delivery)
        workload->on_delivery(workload, network, network->place.device, packet);
    sim_packet_remove(network, number);
}

/* The pile is used only if the workload does not hear of deliveries, and then they are only
 * counted. */
void sim_take_deliveries(struct sim_network *network)
{
    const struct sim_event *deliveries = network->open_piles[SIM_DELIVERIES].events;
    size_t count = sim_pile_count(&network->open_piles[SIM_DELIVERIES]);
    for (size_t i = 0; i < count; i++) {
        if (i + SIM_AGENDA_MARGIN < count)
            sim_prefetch_packet(network, deliveries[i + SIM_AGENDA_MARGIN].value);
        network->now_ps = sim_time_of(network, deliveries[i]);
        network->place.device = deliveries[i].device;
        if (network->now_ps < network->setup.end_ps)
            sim_deliver(network, deliveries[i].value);
        else
            network->result.counts.in_flight++;
    }
}
