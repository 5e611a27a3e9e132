/* An output: its queues, and putting packets on its link. */
#include "sim/engine/device.h"

SL_INLINE int slot_of(const struct sim_network *network, const struct sim_port *port)
{
    return port->number - network->first_port;
}

SL_INLINE void join_queue(struct sim_network *network, struct sim_port *output, int index,
                          struct sim_held held)
{
    struct sim_queue *queue = &output->channels[index].queue;
    int bytes = held.packet->bytes;
    sim_list_append(network, &queue->packets, held);
    queue->bytes += bytes;
    network->shortest_queued_bytes = SL_MIN(network->shortest_queued_bytes, bytes);
    output->waiting |= 1U << index;
}

SL_INLINE int next_in_turn(const struct sim_port *output, uint32_t queues)
{
    uint64_t twice = (uint64_t)queues << SIM_MOST_QUEUES | (queues & ~1U << output->last_queue);
    return __builtin_ctzll(twice) % SIM_MOST_QUEUES;
}

/* Has the output, for which something waits, look at its queues as soon as it is free. If that is
 * in another round, the event names a packet that is likely to leave, so that it can be fetched
 * ahead. */
SL_INLINE void wake(struct sim_network *network, struct sim_port *output)
{
    if (output->will_wake)
        return;
    output->will_wake = true;
    int64_t at_ps = SL_MAX(output->busy_until_ps, network->now_ps);
    uint32_t likely =
        at_ps >> network->round_bits == network->round
            ? 0
            : output->channels[next_in_turn(output, output->waiting)].queue.packets.first;
    sim_post_here(network, at_ps, SIM_OUTPUT_FREE, slot_of(network, output), 0, likely);
}

SL_INLINE void note_backlog(struct sim_network *network, const struct sim_port *output)
{
    struct sim_routing *routing = network->setup.routing;
    if (output->is_watched)
        routing->on_backlog(routing, &network->place, slot_of(network, output));
}

/* The buffer is free, and its credit starts back, when the packet's last byte has left. */
SL_INLINE void leave_input(struct sim_network *network, const struct sim_packet *packet,
                           int64_t gone_ps)
{
    struct sim_port *input = sim_port_in(network, packet->in_slot);
    if (!network->setup.switches.flow_control)
        sim_post_across(network, input, gone_ps + input->latency_ps, SIM_CREDIT, packet->in_lane,
                        (uint32_t)packet->bytes);
    if (SL_UNLIKELY(network->inputs))
        sim_post_here(network, gone_ps, SIM_INPUT_FREE, packet->in_slot, packet->in_lane, 0);
}

static void announce_leaving(struct sim_network *network, int port, struct sim_packet *packet)
{
    struct sim_flow_control *control = network->setup.switches.flow_control;
    struct sim_marker *marker = network->setup.switches.marker;
    int in_port = packet->in_slot == SIM_NO_SLOT ? -1 : network->first_port + packet->in_slot;
    if (in_port >= 0)
        sim_port_at(network, in_port)->channels[packet->in_lane].lane.held_bytes -= packet->bytes;
    if (control && control->on_leave)
        control->on_leave(control, network, in_port, port, packet);
    if (marker && marker->on_dequeue && !sim_is_in_node(network))
        marker->on_dequeue(marker, network, port, packet);
}

/* The output is free, and the packet is in no queue. */
SL_INLINE void transmit(struct sim_network *network, struct sim_port *output, struct sim_held held)
{
    struct sim_packet *packet = held.packet;
    int bytes = packet->bytes, credit_bytes = bytes * output->needs_credit;
    int64_t sending_ps = output->packet_ps, crossing_ps = output->crossing_ps;
    if (SL_UNLIKELY(bytes != network->setup.switches.packet_bytes)) {
        sending_ps = sim_time_for(output->ps_per_byte, bytes);
        crossing_ps = output->flight_ps + sim_time_for(output->lag_ps_per_byte, bytes);
    }
    output->busy_until_ps = network->now_ps + sending_ps;
    output->channels[packet->lane].lane.credit_bytes -= credit_bytes;
    output->owed_bytes += credit_bytes;
    packet->hops += output->is_hop;
    network->result.counts.hops += output->is_hop;
    if (sim_is_measuring(network))
        output->measured_bytes += bytes;

    if (packet->in_slot != SIM_NO_SLOT)
        leave_input(network, packet, output->busy_until_ps);
    if (SL_UNLIKELY(network->has_switch_parts))
        announce_leaving(network, output->number, packet);
    sim_post_across(network, output, network->now_ps + crossing_ps, SIM_ARRIVAL, 0, held.number);
}

/* A packet that has waited is out of the cache, so it is looked at only if its length matters. */
SL_INLINE bool lacks_credit(const struct sim_network *network, const struct sim_channel *channel)
{
    int credit = channel->lane.credit_bytes;
    bool is_short = credit < network->shortest_queued_bytes;
    if (SL_LIKELY(is_short == (credit < network->setup.switches.packet_bytes)))
        return is_short;
    return credit < sim_packet_at(network, channel->queue.packets.first)->bytes;
}

SL_INLINE uint32_t ready_queues(const struct sim_network *network, const struct sim_port *output)
{
    uint32_t ready = output->waiting & ~output->paused;
    if (output->owed_bytes + network->setup.switches.packet_bytes <= output->buffer_bytes)
        return ready;
    for (uint32_t rest = ready; rest; rest &= rest - 1)
        ready ^= (uint32_t)lacks_credit(network, &output->channels[__builtin_ctz(rest)])
                 << __builtin_ctz(rest);
    return ready;
}

SL_INLINE int pick_queue(struct sim_network *network, const struct sim_port *output, uint32_t ready)
{
    struct sim_arbiter *arbiter = network->setup.switches.arbiter;
    return SL_UNLIKELY(arbiter) ? arbiter->pick(arbiter, network, output->number, ready)
                                : next_in_turn(output, ready);
}

/* The output is free. */
SL_INLINE void serve_now(struct sim_network *network, struct sim_port *output)
{
    uint32_t ready = ready_queues(network, output);
    if (!ready)
        return;
    int index = pick_queue(network, output, ready);
    struct sim_queue *queue = &output->channels[index].queue;
    struct sim_held held = sim_list_take_first(network, &queue->packets);
    __builtin_prefetch(sim_packet_at(network, queue->packets.first));
    queue->bytes -= held.packet->bytes;
    output->queued_bytes -= held.packet->bytes;
    output->waiting ^= (uint32_t)!queue->packets.first << index;
    output->last_queue = (uint8_t)index;
    transmit(network, output, held);
    if (sim_is_in_node(network))
        sim_tell_sent(network, held.packet);
    if (output->waiting)
        wake(network, output);
}

/* A second copy, for the callers that seldom need it. */
SL_NOINLINE static void serve_out_of_turn(struct sim_network *network, struct sim_port *output)
{
    serve_now(network, output);
}

/* Something waits for the output. */
SL_INLINE void serve(struct sim_network *network, struct sim_port *output)
{
    if (output->busy_until_ps <= network->now_ps)
        serve_out_of_turn(network, output);
    else
        wake(network, output);
}

/* Returns the queue that the packet is to join. */
static int announce_joining(struct sim_network *network, int port, struct sim_packet *packet)
{
    struct sim_flow_control *control = network->setup.switches.flow_control;
    struct sim_marker *marker = network->setup.switches.marker;
    if (marker && marker->on_enqueue && !sim_is_in_node(network))
        marker->on_enqueue(marker, network, port, packet);
    return control && control->choose_queue ? control->choose_queue(control, network, port, packet)
                                            : packet->lane;
}

SL_INLINE void enqueue(struct sim_network *network, struct sim_port *output, struct sim_held held)
{
    join_queue(network, output,
               SL_UNLIKELY(network->has_switch_parts)
                   ? announce_joining(network, output->number, held.packet)
                   : held.packet->lane,
               held);
    output->queued_bytes += held.packet->bytes;
}

/* Whether no queue and no part has a say in the packet's leaving now. */
SL_INLINE bool can_pass(const struct sim_network *network, const struct sim_port *output,
                        const struct sim_packet *packet)
{
    return output->busy_until_ps <= network->now_ps && !output->waiting &&
           !network->has_switch_parts &&
           output->channels[packet->lane].lane.credit_bytes >= packet->bytes;
}

SL_INLINE void pass(struct sim_network *network, struct sim_port *output, struct sim_held held)
{
    output->last_queue = held.packet->lane;
    transmit(network, output, held);
}

SL_HOT void sim_forward(struct sim_network *network, struct sim_port *output, struct sim_held held)
{
    if (can_pass(network, output, held.packet)) {
        pass(network, output, held);
    } else {
        enqueue(network, output, held);
        serve(network, output);
        if (sim_is_measuring(network))
            output->peak_queue_bytes = SL_MAX(output->peak_queue_bytes, output->queued_bytes);
    }
    note_backlog(network, output);
}

static void launch(struct sim_network *network, struct sim_held held)
{
    int device = network->place.device;
    held.packet->in_slot = SIM_NO_SLOT;
    bool has_choice =
        !sim_is_in_node(network) || sim_slot_count(network->setup.topology, device) > 1;
    struct sim_port *output =
        has_choice ? sim_route(network, held.packet) : sim_port_in(network, 0);
    if (!has_choice)
        sim_set_lane(network, held.packet);
    network->result.counts.injected++;
    if (!has_choice && can_pass(network, output, held.packet)) {
        pass(network, output, held);
        network->just_sent = held.packet;
    } else {
        enqueue(network, output, held);
        wake(network, output);
    }
}

void sim_send(struct sim_network *network, const struct sim_packet *packet)
{
    assert(packet->bytes > 0 && packet->bytes <= network->setup.switches.packet_bytes);
    assert(packet->destination >= 0 && packet->destination < network->node_count);
    assert(packet->priority * network->vc_count < network->lane_count);
    launch(network, sim_hold(network, sim_packet_add(network, packet)));
}

void sim_queue_pause(struct sim_network *network, int port, int queue, bool is_paused)
{
    struct sim_port *output = sim_port_at(network, port);
    output->paused = (output->paused & ~(1U << queue)) | (uint32_t)is_paused << queue;
    if (output->waiting & ~output->paused)
        wake(network, output);
}

void sim_queue_move(struct sim_network *network, int port, int from, int to,
                    bool (*matches)(const struct sim_packet *packet, const void *context),
                    const void *context)
{
    struct sim_port *output = sim_port_at(network, port);
    struct sim_list list = output->channels[from].queue.packets;
    output->channels[from].queue = (struct sim_queue){0};
    output->waiting &= ~(1U << from);
    while (list.first) {
        struct sim_held held = sim_list_take_first(network, &list);
        join_queue(network, output, matches(held.packet, context) ? to : from, held);
    }
    if (output->waiting)
        wake(network, output);
}

SL_HOT void sim_on_credit(struct sim_network *network, struct sim_port *output, int lane,
                          int32_t bytes)
{
    output->channels[lane].lane.credit_bytes += bytes;
    output->owed_bytes -= bytes;
    if ((output->waiting != 0) > output->will_wake)
        serve(network, output);
    note_backlog(network, output);
}

SL_HOT void sim_on_output_free(struct sim_network *network, struct sim_port *output)
{
    output->will_wake = false;
    if (SL_LIKELY(output->busy_until_ps <= network->now_ps))
        serve_now(network, output);
    else if (output->waiting)
        wake(network, output);
}
