/* Choosing among a tree's equal paths by chance: once for each destination (random), each flow
 * (ECMP), each burst of a flow (flowlets), or each packet (spraying). */
#include "base/memory.h"
#include "sim/base/random.h"
#include "sim/engine/network.h"
#include "sim/routing/makers.h"

#include <stdlib.h>

/* As in a real switch, flows whose hashes meet in a device's table share an entry. */
enum { FLOWLET_ENTRIES = 1024 };

struct flowlet {
    int64_t ends_ps;
    uint64_t choice;
};

struct flowlets {
    struct sim_routing routing;
    int64_t gap_ps;
    struct flowlet **tables; /* By device, made when it first has a choice. */
};

static struct sim_choices choices_of(const struct sim_routing *routing,
                                     const struct sim_place *place, const struct sim_packet *packet)
{
    return routing->topology->choices(routing->topology, place->device, packet->destination);
}

static int pick(struct sim_choices choices, uint64_t bits)
{
    return choices.slots[sim_scale(bits, choices.count)];
}

static uint64_t hash_destination(const struct sim_routing *routing, const struct sim_place *place,
                                 const struct sim_packet *packet)
{
    return sim_hash(sim_hash(routing->seed, (uint64_t)place->device),
                    (uint64_t)packet->destination);
}

static uint64_t hash_flow(const struct sim_routing *routing, const struct sim_place *place,
                          const struct sim_packet *packet)
{
    return sim_hash(hash_destination(routing, place, packet),
                    (uint64_t)packet->source << 32 | packet->flow);
}

static int step_by_destination(struct sim_routing *routing, const struct sim_place *place,
                               struct sim_packet *packet)
{
    return pick(choices_of(routing, place, packet), hash_destination(routing, place, packet));
}

static int step_by_flow(struct sim_routing *routing, const struct sim_place *place,
                        struct sim_packet *packet)
{
    return pick(choices_of(routing, place, packet), hash_flow(routing, place, packet));
}

static int step_by_packet(struct sim_routing *routing, const struct sim_place *place,
                          struct sim_packet *packet)
{
    return pick(choices_of(routing, place, packet), sim_random(place->random));
}

static int step_by_flowlet(struct sim_routing *routing, const struct sim_place *place,
                           struct sim_packet *packet)
{
    struct flowlets *flowlets = (struct flowlets *)routing;
    struct sim_choices choices = choices_of(routing, place, packet);
    if (choices.count == 1 || !place->network)
        return pick(choices, sim_random(place->random));
    struct flowlet **table = &flowlets->tables[place->device];
    if (!*table)
        *table = sl_alloc_zeroed(FLOWLET_ENTRIES, sizeof **table);
    struct flowlet *flowlet = *table + hash_flow(routing, place, packet) % FLOWLET_ENTRIES;
    int64_t now_ps = sim_now(place->network);
    if (now_ps >= flowlet->ends_ps)
        flowlet->choice = sim_random(place->random);
    flowlet->ends_ps = now_ps + flowlets->gap_ps;
    return pick(choices, flowlet->choice);
}

static void release_flowlets(struct sim_routing *routing)
{
    struct flowlet **tables = ((struct flowlets *)routing)->tables;
    for (int device = 0; device < routing->topology->device_count; device++)
        free(tables[device]);
    free(tables);
}

struct sim_routing *sim_random_make(SL_UNUSED struct sim_spec *spec, struct sim_routing base)
{
    base.step = step_by_destination;
    base.keeps_order = base.is_by_destination = true;
    return sim_routing_allocate(sizeof base, base);
}

struct sim_routing *sim_ecmp_make(SL_UNUSED struct sim_spec *spec, struct sim_routing base)
{
    base.step = step_by_flow;
    base.keeps_order = true;
    return sim_routing_allocate(sizeof base, base);
}

struct sim_routing *sim_spray_make(SL_UNUSED struct sim_spec *spec, struct sim_routing base)
{
    base.step = step_by_packet;
    return sim_routing_allocate(sizeof base, base);
}

struct sim_routing *sim_flowlet_make(struct sim_spec *spec, struct sim_routing base)
{
    base.step = step_by_flowlet;
    base.release = release_flowlets;
    struct flowlets *flowlets = sim_routing_allocate(sizeof *flowlets, base);
    flowlets->tables = sl_alloc_zeroed((size_t)base.topology->device_count, sizeof(void *));
    flowlets->gap_ps = 5 * SIM_US;
    sim_spec_read(spec, "gap", SIM_TIME, 0, SIM_S, &flowlets->gap_ps);
    return &flowlets->routing;
}
