/* Dividing time into windows and rounds, and the network into districts. None of it depends on the
 * number of processes. */
#include "sim/base/array.h"
#include "sim/engine/state.h"

#include <stdlib.h>

int sim_district_of(const struct sim_network *network, int device)
{
    const struct sim_topology *topology = network->setup.topology;
    return network->district_count > 1 ? topology->district_of(topology, device) : 0;
}

struct sim_calendar *sim_calendar_of(const struct sim_network *network, int device)
{
    return &network->districts[sim_district_of(network, device)].calendar;
}

void sim_plan_districts(struct sim_network *network)
{
    const struct sim_topology *topology = network->setup.topology;
    network->district_count = SL_MAX(topology->district_count, 1);
    int32_t shortest_ps = 1 << SIM_MOST_ROUND_BITS, between_ps = shortest_ps;
    for (int device = 0; device < topology->device_count; device++) {
        int district = sim_district_of(network, device);
        for (int port = topology->first_port[device]; port < topology->first_port[device + 1];
             port++) {
            const struct sim_link *link = &topology->links[port];
            if (link->to_device < 0)
                continue;
            shortest_ps = SL_MIN(shortest_ps, link->latency_ps);
            if (sim_district_of(network, link->to_device) != district)
                between_ps = SL_MIN(between_ps, link->latency_ps);
        }
    }
    network->window_bits = 31 - __builtin_clz((unsigned)shortest_ps);
    network->round_bits = network->window_bits;
    if (network->district_count > 1)
        network->round_bits = SL_MIN(31 - __builtin_clz((unsigned)between_ps),
                                     network->window_bits + SIM_MOST_SPLIT_BITS);
    network->split_bits = network->round_bits - network->window_bits;
    if (network->split_bits == 0)
        network->district_count = 1;
    network->time_shift = SIM_KEY_BITS - network->round_bits;
    network->time_factor = UINT64_C(1) << network->time_shift;
}

void sim_make_districts(struct sim_network *network)
{
    int device_count = network->setup.topology->device_count;
    struct sim_district *districts = network->districts =
        sl_alloc_zeroed((size_t)network->district_count, sizeof *districts);
    for (int device = 0; device < device_count; device++) {
        struct sim_district *district = &districts[sim_district_of(network, device)];
        if (sim_is_mine(network, device))
            *SIM_PUSH(district->devices, district->device_count) = device;
    }
    for (int i = 0; i < network->district_count; i++)
        sim_calendar_init(&districts[i].calendar, &network->spare_blocks);
}

void sim_free_districts(struct sim_network *network)
{
    for (int i = 0; i < network->district_count; i++) {
        free(network->districts[i].devices);
        sim_calendar_destroy(&network->districts[i].calendar);
    }
    free(network->districts);
}
