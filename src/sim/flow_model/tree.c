/* All bytes for one destination move together, a link at a time, so the work does not grow with the
 * number of paths. */
#include "sim/base/array.h"
#include "sim/flow_model/choices.h"

/* The bytes that have come equally far. */
struct wave {
    double *bytes; /* By device. */
    int *devices, count;
};

static void add(struct wave *wave, int device, double bytes)
{
    if (wave->bytes[device] == 0)
        wave->devices[wave->count++] = device;
    wave->bytes[device] += bytes;
}

/* Empties the first wave. What reaches the destination's own switches goes no further. */
static void advance(const struct sim_topology *topology, int destination, struct wave *wave,
                    struct wave *next, double *link_bytes)
{
    for (; wave->count > 0; wave->count--) {
        int device = wave->devices[wave->count - 1];
        struct sim_choices choices = topology->choices(topology, device, destination);
        double share = wave->bytes[device] / choices.count;
        wave->bytes[device] = 0;
        for (int i = 0; i < choices.count; i++) {
            int port = topology->first_port[device] + choices.slots[i];
            if (topology->links[port].to_device < topology->node_count)
                continue;
            add(next, topology->links[port].to_device, share);
            if (device >= topology->node_count)
                link_bytes[port] += share;
        }
    }
}

void sim_spread_over_tree(const struct sim_flow_task *task, struct sim_flow_loads *loads)
{
    const struct sim_topology *topology = task->routing->topology;
    const struct sim_transfer *pairs = task->pairs.transfers;
    struct wave waves[2];
    for (int i = 0; i < 2; i++)
        waves[i] = (struct wave){SIM_ZEROED(double, topology->device_count),
                                 SIM_ZEROED(int, topology->device_count), 0};
    for (int i = 0, count = task->pairs.transfer_count; i < count; i++) {
        sim_count_progress(task->show_progress, (size_t)i, (size_t)count);
        add(&waves[0], pairs[i].from, pairs[i].bytes);
        if (i + 1 < count && pairs[i + 1].to == pairs[i].to)
            continue;
        int links = 0;
        for (; waves[links % 2].count > 0; links++)
            advance(topology, pairs[i].to, &waves[links % 2], &waves[1 - links % 2],
                    loads->link_bytes);
        loads->most_hops = SL_MAX(loads->most_hops, links - 2);
    }
    for (int i = 0; i < 2; i++) {
        free(waves[i].bytes);
        free(waves[i].devices);
    }
}
