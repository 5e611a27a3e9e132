/* Going through a window, and what a switch or a node does with each event. */
#include "sim/engine/device.h"

enum { PREFETCH_SLOTS_PER_EVENT = 4 };

/* With input queues: lets the next packet of a lane ask for its output. */
static void advance_input(struct sim_network *network, struct sim_input *input)
{
    input->is_busy = input->packets.first;
    if (input->is_busy) {
        struct sim_held held = sim_list_take_first(network, &input->packets);
        sim_forward(network, sim_route(network, held.packet), held);
    }
}

/* Returns false if the packet was dropped. */
static bool admit(struct sim_network *network, struct sim_port *input,
                  const struct sim_port *output, struct sim_held held)
{
    struct sim_flow_control *control = network->setup.switches.flow_control;
    if (control && control->admit &&
        !control->admit(control, network, input->number, output ? output->number : -1,
                        held.packet)) {
        network->result.counts.dropped++;
        sim_packet_remove(network, held.number);
        return false;
    }
    input->channels[held.packet->in_lane].lane.held_bytes += held.packet->bytes;
    return true;
}

static void join_input(struct sim_network *network, struct sim_port *port, struct sim_held held)
{
    if (network->has_switch_parts && !admit(network, port, NULL, held))
        return;
    struct sim_input *input =
        &network->inputs[port->number * network->lane_count + held.packet->in_lane];
    sim_list_append(network, &input->packets, held);
    if (!input->is_busy)
        advance_input(network, input);
}

SL_INLINE void enter_switch(struct sim_network *network, int slot, struct sim_held held)
{
    held.packet->in_slot = (uint16_t)slot;
    held.packet->in_lane = held.packet->lane;
    if (SL_UNLIKELY(network->inputs)) {
        join_input(network, sim_port_in(network, slot), held);
        return;
    }
    struct sim_port *output = sim_route(network, held.packet);
    if (SL_LIKELY(!network->has_switch_parts) ||
        admit(network, sim_port_in(network, slot), output, held))
        sim_forward(network, output, held);
}

static void handle_rare(struct sim_network *network, struct sim_event event, int slot)
{
    struct sim_flow_control *control = network->setup.switches.flow_control;
    struct sim_routing *routing = network->setup.routing;
    struct sim_workload *workload = network->setup.workload;
    int port = network->first_port + slot;
    switch (sim_kind_of(event)) {
    case SIM_CONTROL_SIGNAL:
        control->on_signal(control, network, port, sim_packet_at(network, event.value));
        sim_packet_remove(network, event.value);
        break;
    case SIM_ROUTING_SIGNAL:
        routing->on_signal(routing, &network->place, slot, sim_packet_at(network, event.value));
        sim_packet_remove(network, event.value);
        break;
    case SIM_START:
        workload->start(workload, network, event.device);
        break;
    case SIM_TIMER:
        workload->on_timer(workload, network, event.device, event.value);
        break;
    case SIM_PORT_TIMER:
        control->on_timer(control, network, port, event.value);
        break;
    default:
        advance_input(network, &network->inputs[port * network->lane_count + (uint8_t)event.key]);
    }
}

SL_INLINE void handle(struct sim_network *network, struct sim_event event)
{
    enum sim_event_kind kind = sim_kind_of(event);
    int slot = sim_slot_at(event, network->now_ps);
    if (kind == SIM_CREDIT) {
        sim_on_credit(network, sim_port_in(network, slot), (uint8_t)event.key,
                      (int32_t)event.value);
    } else if (kind == SIM_ARRIVAL) {
        if (sim_is_in_node(network))
            sim_deliver(network, event.value);
        else
            enter_switch(network, slot, sim_hold(network, event.value));
    } else if (kind == SIM_OUTPUT_FREE) {
        sim_on_output_free(network, sim_port_in(network, slot));
    } else {
        handle_rare(network, event, slot);
    }
}

/* Which ports a switch's packets will leave by is not known yet, so if it is busy, all are fetched.
 */
SL_INLINE void prefetch_if_busy(const struct sim_network *network, struct sim_turn turn)
{
    if (turn.device >= network->node_count &&
        (uint32_t)sim_slot_count(network->setup.topology, turn.device) <=
            PREFETCH_SLOTS_PER_EVENT * turn.event_count)
        sim_prefetch_ports(network, turn.device);
}

/* Counts the packets that come when the run is over, in the rest of its last round. */
static void count_late(struct sim_network *network, const struct sim_event *next)
{
    for (; next->key != SIM_END_KEY; next++)
        network->result.counts.in_flight += sim_kind_of(*next) == SIM_ARRIVAL;
}

/* Merges the device's events with those that it makes for itself meanwhile, up to `end_key`. */
SL_INLINE void take_turn(struct sim_network *network, int device, const struct sim_event *next,
                         uint64_t end_key)
{
    network->place.device = device;
    network->place.random = &network->randoms[device];
    network->first_port = network->setup.topology->first_port[device];
    network->soon_next = network->soon_end = network->soon;
    network->soon->key = SIM_END_KEY;
    for (;;) {
        struct sim_event event;
        if (network->soon_next->key < next->key) {
            event = *network->soon_next++;
            if (event.key >= end_key)
                break;
        } else {
            if (next->key >= end_key)
                break;
            sim_prefetch_packet(network, next[SIM_AGENDA_MARGIN].value);
            event = *next++;
        }
        network->now_ps = sim_time_of(network, event);
        network->now_key = event.key;
        handle(network, event);
        if (network->just_sent) {
            sim_tell_sent(network, network->just_sent);
            network->just_sent = NULL;
        }
    }
    if (SL_UNLIKELY(end_key != SIM_END_KEY))
        count_late(network, next);
}

void sim_handle_window(struct sim_network *network, const struct sim_district *district)
{
    sim_take_early_credits(network);
    sim_take_deliveries(network);
    const struct sim_pile *ordered = &network->open_piles[SIM_ORDERED];
    sim_agenda_fill(&network->agenda, ordered->events, sim_pile_count(ordered), network->split_bits,
                    district->devices, district->device_count);
    const struct sim_turn *turns = network->agenda.turns;
    const struct sim_event *events = network->agenda.due;
    int64_t end_ps = network->setup.end_ps;
    uint64_t end_key = end_ps >> network->round_bits == network->round
                           ? (uint64_t)end_ps << network->time_shift
                           : SIM_END_KEY;
    for (size_t i = 0, count = network->agenda.turn_count; i < count; i++) {
        if (network->split_bits == 0 && i + 1 < count)
            prefetch_if_busy(network, turns[i + 1]);
        take_turn(network, turns[i].device, events, end_key);
        events += turns[i].event_count + 1;
    }
}
