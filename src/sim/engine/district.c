/* Dividing time into windows and rounds, and the network into districts. The first does not depend
 * on the number of processes. */
#include "sim/base/array.h"
#include "sim/engine/state.h"

static int floor_log2(int32_t number)
{
    return 31 - __builtin_clz((unsigned)number);
}

static void divide_time(struct sim_network *network)
{
    const struct sim_topology *topology = network->setup.topology;
    int32_t shortest_ps = 1 << SIM_MOST_ROUND_BITS, between_ps = shortest_ps;
    for (int device = 0; device < topology->device_count; device++) {
        for (int port = topology->first_port[device]; port < topology->first_port[device + 1];
             port++) {
            const struct sim_link *link = &topology->links[port];
            if (link->to_device < 0)
                continue;
            shortest_ps = SL_MIN(shortest_ps, link->latency_ps);
            if (!topology->district_count ||
                network->districts_of[link->to_device] != network->districts_of[device])
                between_ps = SL_MIN(between_ps, link->latency_ps);
        }
    }
    network->window_bits = floor_log2(shortest_ps);
    network->split_bits =
        SL_MIN(floor_log2(between_ps) - network->window_bits, SIM_MOST_SPLIT_BITS);
    network->round_bits = network->window_bits + network->split_bits;
    network->time_shift = SIM_KEY_BITS - network->round_bits;
    network->time_factor = UINT64_C(1) << network->time_shift;
}

/* Each district gets a stretch of every level, so that most links stay within one. A node goes with
 * its switch. */
static void divide_levels(const struct sim_topology *topology, size_t count, int *districts_of)
{
    size_t totals[UINT8_MAX + 1] = {0}, given[UINT8_MAX + 1] = {0};
    for (int device = 0; device < topology->device_count; device++)
        totals[topology->levels[device]]++;
    for (int device = topology->device_count - 1; device >= 0; device--) {
        int level = topology->levels[device];
        int parent = level == 0 ? topology->links[topology->first_port[device]].to_device : -1;
        districts_of[device] = parent > device
                                   ? districts_of[parent]
                                   : (int)(given[level]++ * count / SL_MAX(totals[level], 1));
    }
}

void sim_make_districts(struct sim_network *network, int rank_count)
{
    const struct sim_topology *topology = network->setup.topology;
    network->districts_of = SIM_ZEROED(int, topology->device_count);
    for (int device = 0; device < topology->device_count && topology->district_count; device++)
        network->districts_of[device] = topology->district_of(topology, device);
    divide_time(network);
    int count = network->district_count =
        network->split_bits ? topology->district_count : rank_count;
    if (!network->split_bits)
        divide_levels(topology, (size_t)count, network->districts_of);

    network->districts = SIM_ZEROED(struct sim_district, count);
    for (int i = 0; i < count; i++) {
        network->districts[i].owner = (int)((int64_t)i * rank_count / count);
        sim_calendar_init(&network->districts[i].calendar, &network->spare_blocks);
    }
    for (int device = 0; device < topology->device_count; device++) {
        struct sim_district *district = sim_district_of(network, device);
        *SIM_PUSH(district->devices, district->device_count) = device;
    }
}

void sim_free_districts(struct sim_network *network)
{
    for (int i = 0; i < network->district_count; i++) {
        free(network->districts[i].devices);
        sim_calendar_destroy(&network->districts[i].calendar);
    }
    free(network->districts);
    free(network->districts_of);
}
