/* Ports and their queues, as the parts of a switch see them. Nodes have the same outputs.
 *
 * A link is divided into lanes: lane = priority * vc_count + vc. Each has a buffer at the input,
 * and a queue of the same number at the output. */
#ifndef SL_SIM_ENGINE_PORT_H
#define SL_SIM_ENGINE_PORT_H
#include "sim/engine/network.h"

/* Packets by their numbers, which start at 1. */
struct sim_list {
    uint32_t first, last;
};

struct sim_queue {
    struct sim_list packets;
    int64_t bytes;
};

struct sim_lane {
    int32_t credit_bytes; /* Free at the other end. */
    /* That came by this lane, and are still in the switch. Kept only if it has parts. */
    int32_t held_bytes;
};

/* What most events need comes first. */
struct sim_port {
    int64_t busy_until_ps;
    int64_t queued_bytes;
    struct sim_calendar *to_calendar;
    uint32_t waiting;    /* A bit for each queue. */
    int32_t owed_bytes;  /* The credit that has yet to come back. Like `credit_bytes`, it may be up
                            to a window ahead in a switch without parts. */
    int32_t pipe_bytes;  /* How much of that can be under way with nothing waiting. */
    int32_t ample_bytes; /* The credit with which a lane cannot run short within a window. */
    int32_t early_bytes; /* See credit.c. */
    int64_t last_credit_number;
    int32_t latency_ps;
    int32_t to_device;
    uint16_t to_slot;
    uint8_t last_queue;
    uint8_t arrival_pile, credit_pile; /* For what it sends to the other end. */
    bool will_wake, needs_credit, is_hop, is_watched;
    uint32_t paused; /* A bit for each queue. */

    /* From its first byte leaving until the longest packet has left, and until it arrives. */
    int64_t packet_ps, crossing_ps;
    int64_t measured_bytes, peak_queue_bytes;
    int32_t buffer_bytes; /* Of each lane, at either end. */
    int32_t flight_ps;    /* The latency, with the delay of a switch at the other end. */
    int32_t number;
    float ps_per_byte;
    float lag_ps_per_byte; /* How long the other end waits for more than a packet's first byte. */
    struct sim_channel {
        struct sim_queue queue;
        struct sim_lane lane;
    } channels[];
};

const struct sim_port *sim_port(const struct sim_network *network, int port);
const struct sim_lane *sim_lane(const struct sim_network *network, int port, int lane);
const struct sim_queue *sim_queue(const struct sim_network *network, int port, int queue);

/* NULL for number 0, which ends a list. The pointer holds until the packet leaves. */
struct sim_packet *sim_packet(const struct sim_network *network, uint32_t number);

/* A paused queue sends nothing. */
void sim_queue_pause(struct sim_network *network, int port, int queue, bool is_paused);

/* Moves the packets that `matches` accepts to the end of another queue, in their order. */
void sim_queue_move(struct sim_network *network, int port, int from, int to,
                    bool (*matches)(const struct sim_packet *packet, const void *context),
                    const void *context);

/* Tells the flow control at the other end of the link. That takes its latency, and no bandwidth. */
void sim_signal_control(struct sim_network *network, int port, const struct sim_packet *signal);

/* As sim_set_timer, for the flow control. */
void sim_set_port_timer(struct sim_network *network, int port, int64_t at_ps, uint32_t token);

#endif
