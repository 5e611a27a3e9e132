/* Proving deadlock, even while other packets move.
 *
 * Every queue with a packet is a suspect. One is cleared if it could send once the buffer beyond it
 * held nothing but the suspects' packets. Those that are never cleared wait only for each other. */
#include "base/memory.h"
#include "sim/engine/state.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_NAMED = 6 };

/* Both arrays are by the lane that the packets came by, counted at the port that sent them. */
struct inquiry {
    struct sim_network *network;
    uint32_t *suspects; /* By port, a bit for each queue. */
    int64_t *held_bytes;
    int64_t *next_lane; /* One that some of those packets wait for. */
    size_t lane_total;
};

static int64_t bytes_of(const struct sim_network *network, struct sim_list list)
{
    int64_t bytes = 0;
    for (const struct sim_packet *p = sim_packet(network, list.first); p;
         p = sim_packet(network, p->next))
        bytes += p->bytes;
    return bytes;
}

static void charge_queue(struct inquiry *inquiry, int port, int queue)
{
    const struct sim_network *network = inquiry->network;
    const struct sim_topology *topology = network->setup.topology;
    int lanes = network->lane_count,
        first_port = topology->first_port[sim_port_device(topology, port)];
    const struct sim_packet *first =
        sim_packet(network, sim_queue(network, port, queue)->packets.first);
    for (const struct sim_packet *p = first; p; p = sim_packet(network, p->next)) {
        if (p->in_slot == SIM_NO_SLOT)
            continue;
        int in_port = first_port + p->in_slot,
            lane = topology->links[in_port].to_port * lanes + p->in_lane;
        inquiry->held_bytes[lane] += p->bytes;
        if (network->inputs)
            inquiry->held_bytes[lane] +=
                bytes_of(network, network->inputs[in_port * lanes + p->in_lane].packets);
        inquiry->next_lane[lane] = port * lanes + first->lane;
    }
}

static bool stays_shut(const struct inquiry *inquiry, int port, int queue)
{
    const struct sim_network *network = inquiry->network;
    const struct sim_flow_control *control = network->setup.switches.flow_control;
    const struct sim_packet *first =
        sim_packet_at(network, sim_queue(network, port, queue)->packets.first);
    int64_t held = inquiry->held_bytes[port * network->lane_count + first->lane];
    if (!control)
        return held + first->bytes > sim_port(network, port)->buffer_bytes;
    return held > 0 && control->stays_shut &&
           control->stays_shut(control, network, port, queue, held);
}

/* Returns how many suspects are left in all processes. */
static int64_t clear_suspects(struct inquiry *inquiry)
{
    int port_count = inquiry->network->setup.topology->port_count;
    memset(inquiry->held_bytes, 0, inquiry->lane_total * sizeof(int64_t));
    memset(inquiry->next_lane, 0, inquiry->lane_total * sizeof(int64_t));
    for (int port = 0; port < port_count; port++)
        for (uint32_t rest = inquiry->suspects[port]; rest; rest &= rest - 1)
            charge_queue(inquiry, port, __builtin_ctz(rest));
    sim_sum(inquiry->network, inquiry->held_bytes, inquiry->lane_total);

    int64_t left = 0;
    for (int port = 0; port < port_count; port++) {
        for (uint32_t rest = inquiry->suspects[port]; rest; rest &= rest - 1) {
            if (stays_shut(inquiry, port, __builtin_ctz(rest)))
                left++;
            else
                inquiry->suspects[port] ^= rest & -rest;
        }
    }
    sim_sum(inquiry->network, &left, 1);
    return left;
}

static int64_t lane_in_cycle(const struct inquiry *inquiry)
{
    int64_t lane = 0;
    while (!inquiry->held_bytes[lane])
        lane++;
    for (size_t step = 0; step < inquiry->lane_total; step++)
        lane = inquiry->next_lane[lane];
    return lane;
}

static sl_status name_cycle(struct inquiry *inquiry)
{
    struct sim_network *network = inquiry->network;
    const struct sim_topology *topology = network->setup.topology;
    sim_sum(network, inquiry->next_lane, inquiry->lane_total);
    char path[SL_FAILURE_TEXT_BYTES] = "", name[SIM_NAME_BYTES], time[SIM_TIME_TEXT];
    int64_t start = lane_in_cycle(inquiry), lane = start;
    int length = 0;
    do {
        int device = sim_port_device(topology, (int)(lane / network->lane_count));
        if (length++ < MOST_NAMED)
            snprintf(path + strlen(path), sizeof path - strlen(path), "%s -> ",
                     sim_device_name(topology, device, name));
        lane = inquiry->next_lane[lane];
    } while (lane != start);
    sim_device_name(topology, sim_port_device(topology, (int)(start / network->lane_count)), name);
    return sl_fail(SL_ERR_OTHER,
                   "the network is in deadlock by %s: the full buffers of %d links wait for each "
                   "other, %s%s%s",
                   sim_format_time((double)network->result.end_ps, time), length, path,
                   length > MOST_NAMED ? "... -> " : "", name);
}

sl_status sim_check_for_deadlock(struct sim_network *network)
{
    size_t ports = (size_t)network->setup.topology->port_count,
           lanes = ports * (size_t)network->lane_count;
    struct inquiry inquiry = {network, sl_alloc_zeroed(ports, sizeof(uint32_t)),
                              sl_alloc_zeroed(lanes, sizeof(int64_t)),
                              sl_alloc_zeroed(lanes, sizeof(int64_t)), lanes};
    for (size_t port = 0; port < ports; port++)
        inquiry.suspects[port] = sim_port(network, (int)port)->waiting;
    int64_t before, left = -1;
    do {
        before = left;
        left = clear_suspects(&inquiry);
    } while (left > 0 && left != before);
    sl_status status = left > 0 ? name_cycle(&inquiry) : SL_OK;
    free(inquiry.suspects);
    free(inquiry.held_bytes);
    free(inquiry.next_lane);
    return status;
}
