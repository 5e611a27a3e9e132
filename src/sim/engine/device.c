/* What a switch or a node does with each event.
 *
 * Switching is virtual cut-through: a packet starts on a link only when the buffer beyond has room
 * for all of it, and moves as one. A hop costs two events, the arrival and the credit. An output
 * has an event for becoming free only while something waits for it. A node takes whatever comes, so
 * the link to it needs no credits. */
#include "sim/engine/post.h"

#include <assert.h>

enum { PREFETCH_EVENTS = 16, PREFETCH_SLOTS_PER_EVENT = 4 };

SL_INLINE bool is_in_node(const struct sim_network *network)
{
    return network->place.device < network->node_count;
}

SL_INLINE bool is_measuring(const struct sim_network *network)
{
    return (network->now_ps >= network->setup.warm_ps) &
           (network->now_ps < network->setup.drain_ps);
}

SL_INLINE bool needs_credit(const struct sim_network *network, const struct sim_port *output)
{
    return output->to_device >= network->node_count && !network->setup.switches.flow_control;
}

SL_INLINE int64_t time_for(float ps_per_byte, int64_t bytes)
{
    return (int64_t)((double)ps_per_byte * (double)bytes + 0.5);
}

int64_t sim_port_time(const struct sim_network *network, int port, int64_t bytes)
{
    return time_for(network->ports[port].ps_per_byte, bytes);
}

SL_INLINE void append(struct sim_network *network, struct sim_list *list, uint32_t number)
{
    sim_packet_at(network, number)->next = 0;
    *(list->first ? &sim_packet_at(network, list->last)->next : &list->first) = number;
    list->last = number;
}

SL_INLINE uint32_t take_first(struct sim_network *network, struct sim_list *list)
{
    uint32_t number = list->first;
    list->first = sim_packet_at(network, number)->next;
    return number;
}

SL_INLINE void join_queue(struct sim_network *network, int port, int index, uint32_t number)
{
    struct sim_queue *queue = sim_queue_at(network, port, index);
    append(network, &queue->packets, number);
    int bytes = sim_packet_at(network, number)->bytes;
    queue->bytes += bytes;
    network->shortest_queued_bytes = SL_MIN(network->shortest_queued_bytes, bytes);
    network->ports[port].waiting |= 1U << index;
}

SL_INLINE int next_in_turn(const struct sim_port *output, uint32_t queues)
{
    uint32_t later = queues & ~1U << output->last_queue;
    return __builtin_ctz(later ? later : queues);
}

/* Has the output, for which something waits, look at its queues as soon as it is free. The event
 * names a packet that is likely to leave then, so that it can be fetched ahead. */
SL_INLINE void wake(struct sim_network *network, int port)
{
    struct sim_port *output = &network->ports[port];
    if (output->will_wake)
        return;
    output->will_wake = true;
    uint32_t likely =
        sim_queue_at(network, port, next_in_turn(output, output->waiting))->packets.first;
    sim_post_here(network, SL_MAX(output->busy_until_ps, network->now_ps), SIM_OUTPUT_FREE,
                  port - network->first_port, 0, likely);
}

SL_INLINE void note_backlog(struct sim_network *network, int port)
{
    struct sim_routing *routing = network->setup.routing;
    if (routing->on_backlog && !is_in_node(network))
        routing->on_backlog(routing, &network->place, port - network->first_port);
}

/* The buffer is free, and its credit starts back, when the packet's last byte has left. */
SL_INLINE void leave_input(struct sim_network *network, const struct sim_packet *packet,
                           int64_t gone_ps)
{
    int port = network->first_port + packet->in_slot;
    const struct sim_port *input = &network->ports[port];
    sim_lane_at(network, port, packet->in_lane)->held_bytes -= packet->bytes;
    if (!network->setup.switches.flow_control)
        sim_post_across(network, input, gone_ps + input->latency_ps, SIM_CREDIT, packet->in_lane,
                        (uint32_t)packet->bytes);
    if (network->inputs)
        sim_post_here(network, gone_ps, SIM_INPUT_FREE, packet->in_slot, packet->in_lane, 0);
}

SL_INLINE void announce_leaving(struct sim_network *network, int port, struct sim_packet *packet)
{
    struct sim_flow_control *control = network->setup.switches.flow_control;
    struct sim_marker *marker = network->setup.switches.marker;
    struct sim_workload *workload = network->setup.workload;
    if (control && control->on_leave)
        control->on_leave(control, network,
                          packet->in_slot == SIM_NO_SLOT ? -1
                                                         : network->first_port + packet->in_slot,
                          port, packet);
    if (is_in_node(network)) {
        if (workload->on_sent)
            workload->on_sent(workload, network, network->place.device, packet);
    } else if (marker && marker->on_dequeue) {
        marker->on_dequeue(marker, network, port, packet);
    }
}

/* The output is free, and the packet is in no queue. */
SL_INLINE void transmit(struct sim_network *network, int port, uint32_t number)
{
    struct sim_port *output = &network->ports[port];
    struct sim_packet *packet = sim_packet_at(network, number);
    int bytes = packet->bytes;
    output->busy_until_ps = network->now_ps + time_for(output->ps_per_byte, bytes);
    if (needs_credit(network, output)) {
        sim_lane_at(network, port, packet->lane)->credit_bytes -= bytes;
        output->owed_bytes += bytes;
    }
    bool is_hop = !is_in_node(network) & (output->to_device >= network->node_count);
    packet->hops += is_hop;
    network->result.counts.hops += is_hop;
    if (is_measuring(network))
        output->measured_bytes += bytes;

    if (packet->in_slot != SIM_NO_SLOT)
        leave_input(network, packet, output->busy_until_ps);
    announce_leaving(network, port, packet);
    sim_post_across(network, output,
                    network->now_ps + output->flight_ps + time_for(output->lag_ps_per_byte, bytes),
                    SIM_ARRIVAL, 0, number);
}

SL_INLINE bool has_credit(const struct sim_network *network, int port,
                          const struct sim_packet *packet)
{
    return sim_lane_at(network, port, packet->lane)->credit_bytes >= packet->bytes;
}

/* A packet that has waited is out of the cache, so it is looked at only if its length matters. */
SL_INLINE bool lacks_credit(const struct sim_network *network, int port, int lane)
{
    int credit = sim_lane_at(network, port, lane)->credit_bytes;
    if (credit >= network->setup.switches.packet_bytes)
        return false;
    return credit < network->shortest_queued_bytes ||
           credit < sim_packet_at(network, sim_queue_at(network, port, lane)->packets.first)->bytes;
}

SL_INLINE uint32_t ready_queues(const struct sim_network *network, int port)
{
    const struct sim_port *output = &network->ports[port];
    uint32_t ready = output->waiting & ~output->paused;
    if (output->owed_bytes + network->setup.switches.packet_bytes <= output->buffer_bytes)
        return ready;
    for (uint32_t rest = ready; rest; rest &= rest - 1)
        ready ^= (uint32_t)lacks_credit(network, port, __builtin_ctz(rest)) << __builtin_ctz(rest);
    return ready;
}

SL_INLINE int pick_queue(struct sim_network *network, int port, uint32_t ready)
{
    struct sim_arbiter *arbiter = network->setup.switches.arbiter;
    return arbiter ? arbiter->pick(arbiter, network, port, ready)
                   : next_in_turn(&network->ports[port], ready);
}

static void serve(struct sim_network *network, int port)
{
    struct sim_port *output = &network->ports[port];
    if (output->busy_until_ps <= network->now_ps) {
        uint32_t ready = ready_queues(network, port);
        if (!ready)
            return;
        int index = pick_queue(network, port, ready);
        struct sim_queue *queue = sim_queue_at(network, port, index);
        uint32_t number = take_first(network, &queue->packets);
        queue->bytes -= sim_packet_at(network, number)->bytes;
        output->queued_bytes -= sim_packet_at(network, number)->bytes;
        output->waiting ^= (uint32_t)!queue->packets.first << index;
        output->last_queue = (uint8_t)index;
        transmit(network, port, number);
    }
    if (output->waiting)
        wake(network, port);
}

/* Returns the port that the packet leaves by. */
SL_INLINE int route(struct sim_network *network, struct sim_packet *packet)
{
    struct sim_routing *routing = network->setup.routing;
    int slot = routing->step(routing, &network->place, packet);
    assert(slot >= 0 && slot < sim_slot_count(network->setup.topology, network->place.device));
    assert(packet->vc < network->vc_count);
    return network->first_port + slot;
}

SL_INLINE void enqueue(struct sim_network *network, int port, uint32_t number)
{
    struct sim_flow_control *control = network->setup.switches.flow_control;
    struct sim_marker *marker = network->setup.switches.marker;
    struct sim_packet *packet = sim_packet_at(network, number);
    if (marker && marker->on_enqueue && !is_in_node(network))
        marker->on_enqueue(marker, network, port, packet);
    join_queue(network, port,
               control && control->choose_queue
                   ? control->choose_queue(control, network, port, packet)
                   : packet->lane,
               number);
    network->ports[port].queued_bytes += packet->bytes;
}

SL_INLINE void note_peak(struct sim_network *network, int port)
{
    int64_t *peak = &network->result.links[port].peak_queue_bytes;
    if (is_measuring(network))
        *peak = SL_MAX(*peak, network->ports[port].queued_bytes);
}

/* Whether no queue and no part has a say in the packet's leaving now. */
SL_INLINE bool can_pass(const struct sim_network *network, int port,
                        const struct sim_packet *packet)
{
    const struct sim_port *output = &network->ports[port];
    return !network->has_switch_parts & !output->waiting &
           (output->busy_until_ps <= network->now_ps) & has_credit(network, port, packet);
}

SL_INLINE void set_lane(const struct sim_network *network, struct sim_packet *packet)
{
    packet->lane = (uint8_t)(packet->priority * network->vc_count + packet->vc);
}

SL_INLINE void forward(struct sim_network *network, int port, uint32_t number)
{
    struct sim_packet *packet = sim_packet_at(network, number);
    set_lane(network, packet);
    if (can_pass(network, port, packet)) {
        network->ports[port].last_queue = packet->lane;
        transmit(network, port, number);
    } else {
        enqueue(network, port, number);
        serve(network, port);
        note_peak(network, port);
    }
    note_backlog(network, port);
}

void sim_send(struct sim_network *network, const struct sim_packet *packet)
{
    assert(packet->bytes > 0 && packet->bytes <= network->setup.switches.packet_bytes);
    assert(packet->destination >= 0 && packet->destination < network->node_count);
    assert(packet->priority * network->vc_count < network->lane_count);
    uint32_t number = sim_packet_add(network, packet);
    struct sim_packet *copy = sim_packet_at(network, number);
    int device = network->place.device;
    copy->in_slot = SIM_NO_SLOT;
    bool has_choice = !is_in_node(network) || sim_slot_count(network->setup.topology, device) > 1;
    int port = has_choice ? route(network, copy) : network->first_port;
    set_lane(network, copy);
    network->result.counts.injected++;
    if (is_in_node(network) && !packet->is_overhead)
        network->has_sent[device] = true;
    enqueue(network, port, number);
    wake(network, port);
}

void sim_queue_pause(struct sim_network *network, int port, int queue, bool is_paused)
{
    struct sim_port *output = &network->ports[port];
    output->paused = (output->paused & ~(1U << queue)) | (uint32_t)is_paused << queue;
    if (output->waiting & ~output->paused)
        wake(network, port);
}

void sim_queue_move(struct sim_network *network, int port, int from, int to,
                    bool (*matches)(const struct sim_packet *packet, const void *context),
                    const void *context)
{
    struct sim_list list = sim_queue_at(network, port, from)->packets;
    *sim_queue_at(network, port, from) = (struct sim_queue){0};
    network->ports[port].waiting &= ~(1U << from);
    while (list.first) {
        uint32_t number = take_first(network, &list);
        join_queue(network, port, matches(sim_packet_at(network, number), context) ? to : from,
                   number);
    }
    if (network->ports[port].waiting)
        wake(network, port);
}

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

static void measure_delivery(struct sim_network *network, const struct sim_packet *packet)
{
    struct sim_result *result = &network->result;
    int64_t latency_ps = network->now_ps - packet->born_ps;
    if (network->now_ps < network->setup.interval_count * network->setup.interval_ps)
        count_delivery(&result->timeline[network->now_ps / network->setup.interval_ps], packet,
                       latency_ps);
    if (!is_measuring(network))
        return;
    count_delivery(&result->counts.measured, packet, latency_ps);
    result->counts.latency_bins[sim_latency_bin(latency_ps)]++;
    if (packet->source < network->node_count)
        result->source_bytes[packet->source] += packet->bytes;
}

static void deliver(struct sim_network *network, uint32_t number)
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

/* With input queues: lets the next packet of a lane ask for its output. */
static void advance_input(struct sim_network *network, struct sim_input *input)
{
    input->is_busy = input->packets.first;
    if (input->is_busy) {
        uint32_t number = take_first(network, &input->packets);
        forward(network, route(network, sim_packet_at(network, number)), number);
    }
}

SL_INLINE void enter_switch(struct sim_network *network, int slot, uint32_t number)
{
    struct sim_flow_control *control = network->setup.switches.flow_control;
    struct sim_packet *packet = sim_packet_at(network, number);
    packet->in_slot = (uint16_t)slot;
    packet->in_lane = packet->lane;
    int in_port = network->first_port + slot,
        out_port = network->inputs ? -1 : route(network, packet);
    if (control && control->admit && !control->admit(control, network, in_port, out_port, packet)) {
        network->result.counts.dropped++;
        sim_packet_remove(network, number);
        return;
    }
    sim_lane_at(network, in_port, packet->in_lane)->held_bytes += packet->bytes;
    if (!network->inputs) {
        forward(network, out_port, number);
        return;
    }
    struct sim_input *input = &network->inputs[in_port * network->lane_count + packet->in_lane];
    append(network, &input->packets, number);
    if (!input->is_busy)
        advance_input(network, input);
}

SL_INLINE void take_credit(struct sim_network *network, int port, int lane, int32_t bytes)
{
    struct sim_port *output = &network->ports[port];
    sim_lane_at(network, port, lane)->credit_bytes += bytes;
    output->owed_bytes -= bytes;
    if ((output->waiting != 0) & !output->will_wake)
        serve(network, port);
    note_backlog(network, port);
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
    int slot = sim_shuffle_slot((uint16_t)(event.key >> SIM_KEY_SLOT_SHIFT), network->now_ps);
    int port = network->first_port + slot;
    if (kind == SIM_CREDIT) {
        take_credit(network, port, (uint8_t)event.key, (int32_t)event.value);
    } else if (kind == SIM_ARRIVAL) {
        if (is_in_node(network))
            deliver(network, event.value);
        else
            enter_switch(network, slot, event.value);
    } else if (kind == SIM_OUTPUT_FREE) {
        network->ports[port].will_wake = false;
        serve(network, port);
    } else {
        handle_rare(network, event, slot);
    }
}

SL_INLINE void prefetch_packet(const struct sim_network *network, struct sim_event event)
{
    bool names_packet = sim_carries_packet(event) || sim_kind_of(event) == SIM_OUTPUT_FREE;
    __builtin_prefetch(sim_packet_at(network, event.value * names_packet));
}

SL_INLINE void prefetch_range(const void *start, const void *end)
{
    for (const char *line = start; line < (const char *)end; line += SL_CACHE_LINE)
        __builtin_prefetch(line);
}

/* Which ports a switch's packets will leave by is not known yet, so if it is busy, all are fetched.
 */
SL_INLINE void prefetch_switch(const struct sim_network *network, struct sim_turn turn)
{
    const int *first_port = network->setup.topology->first_port;
    int first = first_port[turn.device], end = first_port[turn.device + 1];
    if (turn.device < network->node_count ||
        (uint32_t)(end - first) > PREFETCH_SLOTS_PER_EVENT * turn.event_count)
        return;
    prefetch_range(&network->ports[first], &network->ports[end]);
    prefetch_range(sim_lane_at(network, first, 0), sim_lane_at(network, end, 0));
    prefetch_range(sim_queue_at(network, first, 0), sim_queue_at(network, end, 0));
}

/* Merges the device's events with those that it makes for itself meanwhile. */
SL_INLINE void take_turn(struct sim_network *network, struct sim_turn turn,
                         const struct sim_event *next)
{
    const struct sim_event *end = next + turn.event_count;
    const struct sim_event *window_end = network->calendar.due + network->calendar.due_count;
    int64_t start_ps = network->calendar.window << network->window_bits;
    network->place.device = turn.device;
    network->place.random = &network->randoms[turn.device];
    network->first_port = network->setup.topology->first_port[turn.device];
    while ((next < end) | (network->soon_count > 0)) {
        if (window_end - next > PREFETCH_EVENTS)
            prefetch_packet(network, next[PREFETCH_EVENTS]);
        bool is_own = network->soon_count &&
                      (next == end || network->soon[network->soon_count - 1].key < next->key);
        struct sim_event event = is_own ? network->soon[--network->soon_count] : *next++;
        network->now_ps = start_ps + (int64_t)(event.key >> (SIM_KEY_BITS - network->window_bits));
        if (SL_LIKELY(network->now_ps < network->setup.end_ps))
            handle(network, event);
        else
            network->result.counts.in_flight += sim_kind_of(event) == SIM_ARRIVAL;
    }
}

void sim_handle_window(struct sim_network *network)
{
    const struct sim_turn *turns = network->calendar.turns;
    const struct sim_event *events = network->calendar.due;
    for (size_t i = 0, count = network->calendar.turn_count; i < count; i++) {
        if (i + 1 < count)
            prefetch_switch(network, turns[i + 1]);
        take_turn(network, turns[i], events);
        events += turns[i].event_count;
    }
}
