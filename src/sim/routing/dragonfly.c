/* Paths through a dragonfly, and the routings minimal, Valiant and UGAL. */
#include "sim/routing/dragonfly.h"

#include "base/memory.h"
#include "sim/base/random.h"
#include "sim/engine/network.h"

#include <stdlib.h>

/* A packet's phase is its virtual channel on local links, and half that on global ones. The phase
 * rises with each global link and at the intermediate, so no waits can form a cycle. */
enum { AT_SOURCE, PAST_ONE_GLOBAL, PAST_VIA, PAST_TWO_GLOBALS, PHASE_COUNT };
enum { NO_VIA = -1, MOST_REDRAWS = 4 };

SL_HOT int sim_slot_towards(const struct sim_dragonfly *fly, int from, int to)
{
    return sim_path_between(fly, from, to).first_slot;
}

static int hops_between(const struct sim_dragonfly *fly, int from, int to)
{
    return sim_path_between(fly, from, to).hops;
}

/* A random intermediate in another group. */
static int draw_via(const struct sim_trip *trip, enum sim_shape shape)
{
    const struct sim_dragonfly *fly = trip->fly;
    uint64_t bits = sim_random(trip->place->random);
    int cable = shape & SIM_LG ? sim_scale(bits, fly->a * fly->h)
                               : trip->from % fly->a * fly->h + sim_scale(bits, fly->h);
    int member =
        shape & SIM_GL ? sim_scale(bits << 32, fly->a) : sim_cable_back(fly, cable) / fly->h;
    return sim_group_across(fly, trip->from / fly->a, cable) * fly->a + member;
}

int sim_draw_near_via(const struct sim_trip *trip, enum sim_shape shape)
{
    int a = trip->fly->a, first = trip->from / a * a;
    if (first != trip->to / a * a)
        return draw_via(trip, shape);
    int via = first + sim_random_below(trip->place->random, a - 1);
    return via + (via >= trip->from);
}

SL_HOT double sim_backlog_packets(const struct sim_dragonfly *fly, const struct sim_place *place,
                                  int slot)
{
    if (!place->network)
        return 0;
    return (double)sim_port_backlog(place->network,
                                    fly->topology.first_port[place->device] + slot) /
           sim_mean_packet(place->network);
}

int64_t sim_packet_time(const struct sim_dragonfly *fly, const struct sim_place *place)
{
    if (!place->network)
        return 0;
    return sim_port_time(place->network, fly->topology.first_port[place->device],
                         sim_mean_packet(place->network));
}

SL_NOINLINE static int choose_via(struct sim_fly_routing *routing, const struct sim_trip *trip)
{
    if (!routing->guide)
        return NO_VIA;
    struct sim_detour detour = routing->guide->draw(routing->guide, trip);
    return !routing->prefers || routing->prefers(routing, trip, &detour) ? detour.via : NO_VIA;
}

/* For a condition that cannot be predicted: the compiler would make ?: a branch. */
static int choose(bool condition, int if_so, int otherwise)
{
    return otherwise ^ ((if_so ^ otherwise) & -(int)condition);
}

int sim_fly_step(struct sim_routing *routing, const struct sim_place *place,
                 struct sim_packet *packet)
{
    const struct sim_dragonfly *fly = (const struct sim_dragonfly *)routing->topology;
    int here = sim_switch_of(fly, place), last = packet->destination / fly->p;
    if (here == last) {
        packet->vc = 0;
        return packet->destination % fly->p;
    }
    if (packet->hops == 0) {
        struct sim_trip trip = {fly, place, here, last, packet->bytes};
        packet->via = choose_via((struct sim_fly_routing *)routing, &trip);
        packet->is_detoured = packet->via != NO_VIA;
    }
    int phase = choose(packet->via == here, PAST_VIA, packet->phase);
    packet->via = choose(packet->via == here, NO_VIA, packet->via);
    int slot = sim_slot_towards(fly, here, choose(packet->via == NO_VIA, last, packet->via));
    bool is_global = slot >= sim_first_global_slot(fly);
    packet->vc = (uint8_t)(phase >> is_global);
    packet->phase = (uint8_t)(phase + is_global);
    return slot;
}

/* A detour that leaves by the minimal path's port has the same backlog and more hops, so it would
 * never be taken, and one packet in `a` would go to the minimal global link however full that is.
 */
static int part_ways(struct sim_guide *guide, const struct sim_trip *trip, int minimal_slot,
                     int *via)
{
    struct sim_trip again = *trip;
    again.bytes = 0;
    int slot = sim_slot_towards(trip->fly, trip->from, *via);
    for (int i = 0; i < MOST_REDRAWS && slot == minimal_slot; i++) {
        *via = guide->draw(guide, &again).via;
        slot = sim_slot_towards(trip->fly, trip->from, *via);
    }
    return slot;
}

bool sim_ugal_prefers(struct sim_fly_routing *routing, const struct sim_trip *trip,
                      struct sim_detour *detour)
{
    const struct sim_dragonfly *fly = trip->fly;
    int slot = sim_slot_towards(fly, trip->from, trip->to);
    double minimal =
        sim_backlog_packets(fly, trip->place, slot) * hops_between(fly, trip->from, trip->to);
    double threshold = routing->threshold_packets * (1 - detour->eagerness);
    if (minimal <= threshold)
        return false;
    slot = minimal > routing->threshold_packets
               ? part_ways(routing->guide, trip, slot, &detour->via)
               : sim_slot_towards(fly, trip->from, detour->via);
    int hops =
        hops_between(fly, trip->from, detour->via) + hops_between(fly, detour->via, trip->to);
    return minimal > sim_backlog_packets(fly, trip->place, slot) * hops + threshold;
}

static struct sim_detour draw_fixed(struct sim_guide *guide, const struct sim_trip *trip)
{
    return (struct sim_detour){.via = draw_via(trip, guide->shape)};
}

/* The shapes, and then these. */
enum { ACOR = SIM_LGL + 1, LIAN };
static const char *const GUIDES[] = {"g", "lg", "gl", "lgl", "acor", "lian", NULL};

static struct sim_guide *make_guide(int which, struct sim_spec *spec,
                                    const struct sim_dragonfly *fly)
{
    if (which == ACOR)
        return sim_acor_guide(spec, fly);
    if (which == LIAN)
        return sim_lian_guide(spec, fly);
    struct sim_guide *fixed = sl_alloc(sizeof *fixed);
    *fixed = (struct sim_guide){.draw = draw_fixed, .shape = which};
    return fixed;
}

static void release(struct sim_routing *routing)
{
    free(((struct sim_fly_routing *)routing)->guide);
}

static struct sim_fly_routing *allocate(size_t struct_bytes, struct sim_spec *spec,
                                        struct sim_routing base, int guide)
{
    base.step = sim_fly_step;
    base.release = release;
    base.vc_count = PHASE_COUNT;
    struct sim_fly_routing *routing = sim_routing_allocate(struct_bytes, base);
    routing->guide = make_guide(guide, spec, (const struct sim_dragonfly *)base.topology);
    return routing;
}

void *sim_fly_routing_allocate(size_t struct_bytes, struct sim_spec *spec, struct sim_routing base)
{
    int guide = SIM_LGL;
    sim_spec_word(spec, "detour", GUIDES, &guide);
    return allocate(struct_bytes, spec, base, guide);
}

static void *decide_by_ugal(struct sim_fly_routing *routing, struct sim_spec *spec)
{
    routing->prefers = sim_ugal_prefers;
    routing->threshold_packets = 16;
    sim_spec_read(spec, "threshold", SIM_NUMBER, 0, 1e6, &routing->threshold_packets);
    return routing;
}

void *sim_ugal_allocate(size_t struct_bytes, struct sim_spec *spec, struct sim_routing base)
{
    return decide_by_ugal(sim_fly_routing_allocate(struct_bytes, spec, base), spec);
}

struct sim_routing *sim_minimal_make(SL_UNUSED struct sim_spec *spec, struct sim_routing base)
{
    base.step = sim_fly_step;
    base.vc_count = PAST_VIA;
    base.keeps_order = base.is_by_destination = true;
    return sim_routing_allocate(sizeof(struct sim_fly_routing), base);
}

struct sim_routing *sim_valiant_make(struct sim_spec *spec, struct sim_routing base)
{
    return sim_fly_routing_allocate(sizeof(struct sim_fly_routing), spec, base);
}

struct sim_routing *sim_ugal_make(struct sim_spec *spec, struct sim_routing base)
{
    return sim_ugal_allocate(sizeof(struct sim_fly_routing), spec, base);
}

struct sim_routing *sim_acor_make(struct sim_spec *spec, struct sim_routing base)
{
    return &allocate(sizeof(struct sim_fly_routing), spec, base, ACOR)->routing;
}

struct sim_routing *sim_lian_make(struct sim_spec *spec, struct sim_routing base)
{
    return decide_by_ugal(allocate(sizeof(struct sim_fly_routing), spec, base, LIAN), spec);
}
