/* PiggyBack: UGAL sees only its own switch's queues, so each switch also tells its group which of
 * its global links are much busier than the others. A packet detours if its minimal one is. */
#include "sim/engine/network.h"
#include "sim/routing/dragonfly.h"

struct piggyback {
    struct sim_fly_routing routing;
    double margin_packets;
    bool is_saturated[]; /* As each switch last heard it, of each of its group's cables. */
};

static bool *flags_at(struct sim_routing *routing, const struct sim_place *place)
{
    const struct sim_dragonfly *fly = (const struct sim_dragonfly *)routing->topology;
    return ((struct piggyback *)routing)->is_saturated +
           (size_t)sim_switch_of(fly, place) * (size_t)(fly->a * fly->h);
}

static void tell_group(const struct sim_dragonfly *fly, const struct sim_place *place, int cable,
                       bool is_saturated)
{
    struct sim_packet signal = {.tag = (uint32_t)cable, .marks = is_saturated};
    for (int slot = fly->p; slot < sim_first_global_slot(fly); slot++)
        sim_signal_routing(place->network, fly->topology.first_port[place->device] + slot, &signal);
}

static void on_backlog(struct sim_routing *routing, const struct sim_place *place,
                       SL_UNUSED int slot)
{
    const struct sim_dragonfly *fly = (const struct sim_dragonfly *)routing->topology;
    const struct sim_network *network = place->network;
    int first_port = fly->topology.first_port[place->device] + sim_first_global_slot(fly);
    int64_t sum = 0;
    for (int i = 0; i < fly->h; i++)
        sum += sim_port_backlog(network, first_port + i);
    double limit = 2 * (double)sum / fly->h +
                   ((struct piggyback *)routing)->margin_packets * sim_mean_packet(network);
    bool *flags = flags_at(routing, place);
    for (int i = 0, cable = sim_switch_of(fly, place) % fly->a * fly->h; i < fly->h; i++, cable++) {
        if (flags[cable] != ((double)sim_port_backlog(network, first_port + i) > limit)) {
            flags[cable] = !flags[cable];
            tell_group(fly, place, cable, flags[cable]);
        }
    }
}

static void on_signal(struct sim_routing *routing, const struct sim_place *place,
                      SL_UNUSED int slot, const struct sim_packet *signal)
{
    flags_at(routing, place)[signal->tag] = signal->marks;
}

static bool prefers(struct sim_fly_routing *routing, const struct sim_trip *trip,
                    struct sim_detour *detour)
{
    int group = trip->from / trip->fly->a, to_group = trip->to / trip->fly->a;
    const bool *flags = flags_at(&routing->routing, trip->place);
    return (group != to_group && flags[sim_cable_between(trip->fly, group, to_group)]) ||
           sim_ugal_prefers(routing, trip, detour);
}

struct sim_routing *sim_piggyback_make(struct sim_spec *spec, struct sim_routing base)
{
    const struct sim_dragonfly *fly = (const struct sim_dragonfly *)base.topology;
    base.on_backlog = on_backlog;
    base.first_watched_slot = sim_first_global_slot(fly);
    base.on_signal = on_signal;
    size_t flag_count = (size_t)sim_switch_count(fly) * (size_t)(fly->a * fly->h);
    struct piggyback *piggyback = sim_ugal_allocate(sizeof *piggyback + flag_count, spec, base);
    piggyback->routing.prefers = prefers;
    piggyback->margin_packets = 5;
    sim_spec_read(spec, "margin", SIM_NUMBER, 0, 1e6, &piggyback->margin_packets);
    return &piggyback->routing.routing;
}
