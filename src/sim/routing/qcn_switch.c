/* QCN-Switch, after Benito, Vallejo, Izu and Beivide: adaptive routing for Ethernet, which has no
 * credits to go by.
 *
 * Each port has a probability of being used as a minimal path. A switch with a long or growing
 * queue notifies the first switch of a packet in it, which lowers the probability of the port that
 * the notification came by. Traffic that brings no notification raises it again. */
#include "sim/base/random.h"
#include "sim/engine/port.h"
#include "sim/routing/dragonfly.h"

enum { GROWTH_WEIGHT = 2, MOST_FEEDBACK = 63, CUT_DIVISOR = 128, PACKETS_TO_RISE = 100 };
enum { SAMPLE_PACKETS = 4 };
static const double NOTIFY_CHANCE = 0.1, RISE = 0.01, MOST_DETOUR_CHANCE = 0.99;

struct port_state {
    double detour_chance;
    int feedback;      /* The latest that came by it. */
    int quiet_packets; /* Sent since then. */
    int64_t next_sample_ps, sampled_bytes;
};

struct qcn_switch {
    struct sim_fly_routing routing;
    int compares; /* Feedback counts only where it is above the mean of the switch's ports. */
    double target_packets;
    struct port_state ports[];
};

static struct port_state *ports_at(struct sim_routing *routing, const struct sim_place *place)
{
    return ((struct qcn_switch *)routing)->ports + routing->topology->first_port[place->device];
}

static void favour(struct port_state *port)
{
    port->detour_chance = fmax(0, port->detour_chance - RISE);
}

static void take_feedback(struct sim_routing *routing, const struct sim_place *place, int slot,
                          int feedback)
{
    const struct sim_dragonfly *fly = (const struct sim_dragonfly *)routing->topology;
    struct port_state *ports = ports_at(routing, place), *port = &ports[slot];
    port->feedback = feedback;
    port->quiet_packets = 0;
    double excess = feedback;
    int network_slots = fly->a - 1 + fly->h;
    for (int i = 0; i < network_slots && ((struct qcn_switch *)routing)->compares; i++)
        excess -= (double)ports[fly->p + i].feedback / network_slots;
    if (excess > 0)
        port->detour_chance =
            fmin(MOST_DETOUR_CHANCE, 1 - (1 - port->detour_chance) * (1 - excess / CUT_DIVISOR));
    else
        favour(port);
}

/* A notification goes to the switch `via`, with its feedback in `tag`. */
static void on_signal(struct sim_routing *routing, const struct sim_place *place, int slot,
                      const struct sim_packet *signal)
{
    const struct sim_dragonfly *fly = (const struct sim_dragonfly *)routing->topology;
    int here = sim_switch_of(fly, place);
    if (here == signal->via)
        take_feedback(routing, place, slot, (int)signal->tag);
    else
        sim_signal_routing(place->network,
                           fly->topology.first_port[place->device] +
                               sim_slot_towards(fly, here, signal->via),
                           signal);
}

/* The packet that holds a random one of the bytes in the port's queues. */
static const struct sim_packet *pick_queued(const struct sim_place *place, int port)
{
    const struct sim_port *output = sim_port(place->network, port);
    double skipped = sim_random_fraction(place->random) * (double)output->queued_bytes;
    for (uint32_t rest = output->waiting; rest; rest &= rest - 1) {
        uint32_t first = sim_queue(place->network, port, __builtin_ctz(rest))->packets.first;
        for (const struct sim_packet *packet = sim_packet(place->network, first); packet;
             packet = sim_packet(place->network, packet->next))
            if ((skipped -= packet->bytes) <= 0)
                return packet;
    }
    return NULL;
}

static void on_backlog(struct sim_routing *routing, const struct sim_place *place, int slot)
{
    const struct sim_dragonfly *fly = (const struct sim_dragonfly *)routing->topology;
    const struct qcn_switch *qcn = (struct qcn_switch *)routing;
    struct port_state *state = &ports_at(routing, place)[slot];
    if (sim_now(place->network) < state->next_sample_ps)
        return;
    int port = fly->topology.first_port[place->device] + slot;
    int64_t bytes = sim_port(place->network, port)->queued_bytes;
    double target = qcn->target_packets * sim_mean_packet(place->network);
    double pressure = (double)(bytes + GROWTH_WEIGHT * (bytes - state->sampled_bytes)) - target;
    state->sampled_bytes = bytes;
    state->next_sample_ps = sim_now(place->network) + SAMPLE_PACKETS * sim_packet_time(fly, place);
    if (pressure <= 0 || sim_random_fraction(place->random) > NOTIFY_CHANCE)
        return;
    const struct sim_packet *culprit = pick_queued(place, port);
    if (!culprit || culprit->source >= fly->topology.node_count)
        return;
    double feedback = MOST_FEEDBACK * fmin(1, pressure / (target * (2 * GROWTH_WEIGHT + 1)));
    on_signal(
        routing, place, slot,
        &(struct sim_packet){.via = culprit->source / fly->p, .tag = (uint32_t)ceil(feedback)});
}

static bool prefers(struct sim_fly_routing *routing, const struct sim_trip *trip,
                    SL_UNUSED struct sim_detour *detour)
{
    int slot = sim_slot_towards(trip->fly, trip->from, trip->to);
    return sim_random_fraction(trip->place->random) <=
           ports_at(&routing->routing, trip->place)[slot].detour_chance;
}

static int step(struct sim_routing *routing, const struct sim_place *place,
                struct sim_packet *packet)
{
    int slot = sim_fly_step(routing, place, packet);
    struct port_state *port = &ports_at(routing, place)[slot];
    if (++port->quiet_packets == PACKETS_TO_RISE) {
        port->quiet_packets = port->feedback = 0;
        favour(port);
    }
    return slot;
}

struct sim_routing *sim_qcn_switch_make(struct sim_spec *spec, struct sim_routing base)
{
    base.on_backlog = on_backlog;
    base.first_watched_slot = ((const struct sim_dragonfly *)base.topology)->p;
    base.on_signal = on_signal;
    struct qcn_switch *qcn = sim_fly_routing_allocate(
        sizeof *qcn + (size_t)base.topology->port_count * sizeof *qcn->ports, spec, base);
    qcn->routing.routing.step = step;
    qcn->routing.prefers = prefers;
    qcn->compares = true;
    qcn->target_packets = 16;
    sim_spec_word(spec, "feedback", (const char *const[]){"base", "compared", NULL},
                  &qcn->compares);
    sim_spec_read(spec, "target", SIM_NUMBER, 1, 1e6, &qcn->target_packets);
    return &qcn->routing.routing;
}
