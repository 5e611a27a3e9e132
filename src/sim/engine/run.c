#include "sim/engine/run.h"

#include "sim/engine/post.h"

#include <inttypes.h>

/* Looking for deadlock at doubling intervals finds it within twice the work that led to it. */
enum { FIRST_INQUIRY_WINDOWS = 1024 };

static void start_nodes(struct sim_network *network)
{
    for (int node = 0; node < network->node_count && network->setup.workload->start; node++)
        if (sim_is_mine(network, node))
            sim_calendar_add(&sim_district_of(network, node)->calendar, 0,
                             sim_event_for(network, 0, SIM_START, node, 0, 0, 0));
}

static void show_progress(const struct sim_network *network)
{
    const struct sim_setup *setup = &network->setup;
    int64_t now_ps = network->result.end_ps;
    if (setup->end_ps != SIM_NEVER)
        setup->show_progress((double)now_ps / (double)setup->end_ps, now_ps);
    else
        setup->show_progress(
            setup->workload->progress ? setup->workload->progress(setup->workload) : -1, now_ps);
}

static sl_status run_rounds(struct sim_network *network)
{
    int64_t end_ps = network->setup.end_ps;
    int64_t last_round = SL_MIN(end_ps - 1, SIM_NEVER / 2) >> network->round_bits;
    for (int64_t count = 1, inquiry_count = FIRST_INQUIRY_WINDOWS;;
         count += 1 << network->split_bits) {
        network->round = sim_synchronise(network);
        network->result.end_ps = sim_time_reached(network);
        if (network->round > last_round)
            break;
        if (network->setup.show_progress)
            show_progress(network);
        if (count >= inquiry_count) {
            inquiry_count = 2 * count;
            sl_status status = sim_check_for_deadlock(network);
            if (status != SL_OK)
                return status;
        }
        sim_run_round(network);
    }
    sl_status status = sim_check_for_deadlock(network);
    if (end_ps != SIM_NEVER)
        network->result.end_ps = end_ps;
    sim_close_last_round(network);
    return status;
}

static int64_t length_of(const struct sim_network *network, struct sim_list list)
{
    int64_t length = 0;
    for (uint32_t number = list.first; number; number = sim_packet_at(network, number)->next)
        length++;
    return length;
}

/* Finds the packets where they are, and trusts no counter. */
static int64_t count_in_flight(const struct sim_network *network)
{
    int ports = network->setup.topology->port_count;
    int64_t count = 0;
    for (int i = 0; i < network->district_count; i++)
        count += sim_calendar_count(&network->districts[i].calendar,
                                    (uint64_t)SIM_KEY_KIND_MASK << SIM_KEY_KIND_SHIFT,
                                    (uint64_t)SIM_ARRIVAL << SIM_KEY_KIND_SHIFT);
    for (int port = 0; port < ports; port++)
        for (int queue = 0; queue < network->queue_count; queue++)
            count += length_of(network, sim_queue(network, port, queue)->packets);
    for (int i = 0; network->inputs && i < ports * network->lane_count; i++)
        count += length_of(network, network->inputs[i].packets);
    return count;
}

/* Of structs that hold nothing but int64_t. */
static void sum_structs(struct sim_network *network, void *structs, int count, size_t struct_bytes)
{
    sim_sum(network, structs, (size_t)count * struct_bytes / sizeof(int64_t));
}

void sim_end_figures(struct sim_network *network, int64_t at_ps)
{
    network->result.measured_ps = SL_MAX(0, at_ps - network->setup.warm_ps);
}

static void mark_silent_nodes(struct sim_network *network)
{
    const struct sim_workload *workload = network->setup.workload;
    int64_t *bytes = network->result.source_bytes;
    for (int node = 0; node < network->node_count; node++)
        if (workload->is_sender ? !workload->is_sender(workload, node) : bytes[node] == 0)
            bytes[node] = -1;
}

static sl_status take_stock(struct sim_network *network)
{
    struct sim_result *result = &network->result;
    struct sim_counts *counts = &result->counts;
    counts->in_flight += count_in_flight(network);
    sim_end_figures(network, network->setup.drain_ps == SIM_NEVER ? result->end_ps
                                                                  : network->setup.drain_ps);
    for (int port = 0; port < result->topology->port_count; port++)
        result->links[port] = (struct sim_link_counts){sim_port(network, port)->measured_bytes,
                                                       sim_port(network, port)->peak_queue_bytes};
    sum_structs(network, counts, 1, sizeof *counts);
    sum_structs(network, result->links, result->topology->port_count, sizeof *result->links);
    sum_structs(network, result->source_bytes, network->node_count, sizeof *result->source_bytes);
    sum_structs(network, result->timeline, network->setup.interval_count, sizeof *result->timeline);
    mark_silent_nodes(network);
    if (counts->injected == counts->delivered + counts->dropped + counts->in_flight)
        return SL_OK;
    return sl_fail(SL_ERR_INTERN,
                   "a fault of the simulator: of %" PRId64 " packets, %" PRId64
                   " were delivered, %" PRId64 " dropped and %" PRId64 " are in flight",
                   counts->injected, counts->delivered, counts->dropped, counts->in_flight);
}

sl_status sim_run(const struct sim_setup *setup, struct sim_result *result)
{
    struct sim_network *network = NULL;
    sl_status status = sim_network_create(setup, &network);
    if (status != SL_OK)
        return status;
    start_nodes(network);
    status = run_rounds(network);
    if (status == SL_OK)
        status = take_stock(network);
    if (status == SL_OK && setup->workload->finish)
        status = setup->workload->finish(setup->workload, network);
    if (status == SL_OK) {
        *result = network->result;
        network->result = (struct sim_result){0};
    }
    sim_network_free(network);
    return status;
}
