#include "sim/routing/routing.h"

#include "base/memory.h"
#include "sim/routing/makers.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The first of each family is its default. */
static const struct maker {
    const char *name;
    enum sim_family family;
    sim_routing_maker *make;
} MAKERS[] = {
    {"dmodk", SIM_TREE, sim_dmodk_make},
    {"smodk", SIM_TREE, sim_smodk_make},
    {"gdmodk", SIM_TREE, sim_gdmodk_make},
    {"gsmodk", SIM_TREE, sim_gsmodk_make},
    {"random", SIM_TREE, sim_random_make},
    {"ecmp", SIM_TREE, sim_ecmp_make},
    {"spray", SIM_TREE, sim_spray_make},
    {"flowlet", SIM_TREE, sim_flowlet_make},
    {"dor", SIM_GRID, sim_dor_make},
    {"min", SIM_DRAGONFLY, sim_minimal_make},
    {"valiant", SIM_DRAGONFLY, sim_valiant_make},
    {"ugal", SIM_DRAGONFLY, sim_ugal_make},
    {"piggyback", SIM_DRAGONFLY, sim_piggyback_make},
    {"qcn-switch", SIM_DRAGONFLY, sim_qcn_switch_make},
    {"acor", SIM_DRAGONFLY, sim_acor_make},
    {"lian", SIM_DRAGONFLY, sim_lian_make},
};

static const char *const FAMILIES[] = {
    [SIM_TREE] = "trees", [SIM_DRAGONFLY] = "dragonflies", [SIM_GRID] = "meshes and tori"};

const char *sim_routing_default(const struct sim_topology *topology)
{
    size_t i = 0;
    while (i + 1 < SL_COUNT_OF(MAKERS) && MAKERS[i].family != topology->family)
        i++;
    return MAKERS[i].name;
}

static sl_status refuse_family(const struct maker *maker, enum sim_family family)
{
    char names[SL_FAILURE_TEXT_BYTES] = "";
    for (size_t i = 0, used = 0; i < SL_COUNT_OF(MAKERS); i++, used = strlen(names))
        if (MAKERS[i].family == family)
            snprintf(names + used, sizeof names - used, "%s%s", used ? ", " : "", MAKERS[i].name);
    return sl_fail(SL_ERR_ARG, "the routing %s is for %s; for %s, choose from %s", maker->name,
                   FAMILIES[maker->family], FAMILIES[family], names);
}

static sl_status make(struct sim_spec *spec, struct sim_routing base, struct sim_routing **out)
{
    const struct maker *maker = SIM_FIND_ROW("routing", spec->name, MAKERS);
    if (!maker)
        return SL_ERR_ARG;
    if (maker->family != base.topology->family)
        return refuse_family(maker, base.topology->family);
    struct sim_routing *routing = maker->make(spec, base);
    if (sim_spec_check(spec) == SL_OK)
        *out = routing;
    else
        sim_routing_free(routing);
    return spec->status;
}

sl_status sim_routing_make(const char *text, const struct sim_topology *topology, uint64_t seed,
                           struct sim_routing **out)
{
    struct sim_spec spec;
    sim_spec_open(&spec, text);
    sl_status status =
        make(&spec, (struct sim_routing){.topology = topology, .seed = seed, .vc_count = 1}, out);
    sim_spec_close(&spec);
    return status;
}

void *sim_routing_allocate(size_t struct_bytes, struct sim_routing base)
{
    return memcpy(sl_alloc_zeroed(1, struct_bytes), &base, sizeof base);
}

void sim_routing_free(struct sim_routing *routing)
{
    if (routing && routing->release)
        routing->release(routing);
    free(routing);
}

int sim_routing_walk(struct sim_routing *routing, int source, int destination, uint32_t flow,
                     uint64_t *random, int *ports, int room)
{
    const struct sim_topology *topology = routing->topology;
    struct sim_packet packet = {.source = source, .destination = destination, .flow = flow};
    struct sim_place place = {.device = source, .random = random};
    for (int count = 0; count < room;) {
        bool has_choice = count > 0 || sim_slot_count(topology, source) > 1;
        int slot = has_choice ? routing->step(routing, &place, &packet) : 0;
        ports[count] = topology->first_port[place.device] + slot;
        place.device = topology->links[ports[count]].to_device;
        packet.hops += count++ > 0;
        if (place.device == destination)
            return count;
    }
    return -1;
}
