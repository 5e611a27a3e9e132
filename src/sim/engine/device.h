/* What the files that handle events share. All of it is about the event that is being handled.
 *
 * Switching is virtual cut-through: a packet starts on a link only when the buffer beyond has room
 * for all of it, and moves as one. A hop costs two events, the arrival and the credit. An output
 * has an event for becoming free only while something waits for it. A node takes whatever comes, so
 * the link to it needs no credits. */
#ifndef SL_SIM_ENGINE_DEVICE_H
#define SL_SIM_ENGINE_DEVICE_H
#include "sim/engine/post.h"

#include <assert.h>

/* A packet, found once: its number goes into events and lists. */
struct sim_held {
    struct sim_packet *packet;
    uint32_t number;
};

SL_INLINE struct sim_held sim_hold(const struct sim_network *network, uint32_t number)
{
    return (struct sim_held){sim_packet_at(network, number), number};
}

SL_INLINE bool sim_is_in_node(const struct sim_network *network)
{
    return network->place.device < network->node_count;
}

SL_INLINE bool sim_is_measuring(const struct sim_network *network)
{
    return network->now_ps >= network->setup.warm_ps && network->now_ps < network->setup.drain_ps;
}

SL_INLINE struct sim_port *sim_port_in(const struct sim_network *network, int slot)
{
    return sim_port_at(network, network->first_port + slot);
}

SL_INLINE int64_t sim_time_of(const struct sim_network *network, struct sim_event event)
{
    return network->round_ps + (int64_t)(event.key >> network->time_shift);
}

SL_INLINE int sim_slot_at(struct sim_event event, int64_t at_ps)
{
    return sim_shuffle_slot((uint16_t)(event.key >> SIM_KEY_SLOT_SHIFT), at_ps);
}

/* The value may be no packet's number, but fetching in vain costs less than finding that out. */
SL_INLINE void sim_prefetch_packet(const struct sim_network *network, uint32_t value)
{
    if (SL_LIKELY(value < network->used_packets))
        __builtin_prefetch(sim_packet_at(network, value));
}

SL_INLINE void sim_prefetch_ports(const struct sim_network *network, int device)
{
    const int *first_port = network->setup.topology->first_port;
    const char *end = (const char *)sim_port_at(network, first_port[device + 1]);
    for (const char *line = (const char *)sim_port_at(network, first_port[device]); line < end;
         line += SL_CACHE_LINE)
        __builtin_prefetch(line);
}

/* The last of an empty list is the packet that stands for none, so this needs no branch. */
SL_INLINE void sim_list_append(struct sim_network *network, struct sim_list *list,
                               struct sim_held held)
{
    held.packet->next = 0;
    sim_packet_at(network, list->last)->next = held.number;
    list->first |= held.number & -(uint32_t)!list->last;
    list->last = held.number;
}

SL_INLINE struct sim_held sim_list_take_first(struct sim_network *network, struct sim_list *list)
{
    struct sim_held held = sim_hold(network, list->first);
    list->first = held.packet->next;
    list->last &= -(uint32_t)(list->first != 0);
    return held;
}

SL_INLINE void sim_set_lane(const struct sim_network *network, struct sim_packet *packet)
{
    packet->lane = (uint8_t)(packet->priority * network->vc_count + packet->vc);
}

/* Returns the port that the packet leaves by, and sets its lane there. */
SL_INLINE struct sim_port *sim_route(struct sim_network *network, struct sim_packet *packet)
{
    struct sim_routing *routing = network->setup.routing;
    int slot = routing->step(routing, &network->place, packet);
    assert(slot >= 0 && slot < sim_slot_count(network->setup.topology, network->place.device));
    assert(packet->vc < network->vc_count);
    sim_set_lane(network, packet);
    return sim_port_in(network, slot);
}

SL_INLINE void sim_tell_sent(struct sim_network *network, const struct sim_packet *packet)
{
    struct sim_workload *workload = network->setup.workload;
    if (workload->on_sent)
        workload->on_sent(workload, network, network->place.device, packet);
}

/* device.c: handles the open piles. */
void sim_handle_window(struct sim_network *network, const struct sim_district *district);

/* output.c */
void sim_forward(struct sim_network *network, struct sim_port *output, struct sim_held held);
void sim_on_output_free(struct sim_network *network, struct sim_port *output);
void sim_on_credit(struct sim_network *network, struct sim_port *output, int lane, int32_t bytes);

/* credit.c: takes those of the window's credits that can be taken at its start, and adds the others
 * to its ordered events. */
void sim_take_early_credits(struct sim_network *network);

/* delivery.c: the second is for the window's pile of them. */
void sim_deliver(struct sim_network *network, uint32_t number);
void sim_take_deliveries(struct sim_network *network);

#endif
