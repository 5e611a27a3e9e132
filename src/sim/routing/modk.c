/* Dmodk and Smodk choose among a tree's equal paths by the number of the destination or the source.
 * Gdmodk and Gsmodk (after Gliksberg, Quintin and García) first renumber the nodes type by type, so
 * that each type is spread over the paths by itself. */
#include "base/memory.h"
#include "sim/routing/makers.h"

#include <stdlib.h>

struct modk {
    struct sim_routing routing;
    int *numbers; /* By node, or NULL for its own. */
};

static int step(struct sim_routing *routing, const struct sim_place *place,
                struct sim_packet *packet)
{
    const struct sim_topology *topology = routing->topology;
    const int *numbers = ((struct modk *)routing)->numbers;
    struct sim_choices choices = topology->choices(topology, place->device, packet->destination);
    bool is_by_source = !routing->is_by_destination && packet->source < topology->node_count;
    int node = is_by_source ? packet->source : packet->destination;
    return choices.slots[(numbers ? numbers[node] : node) / choices.divisor % choices.count];
}

static int *number_by_type(const struct sim_topology *topology)
{
    int next[UINT8_MAX + 2] = {0};
    for (int node = 0; node < topology->node_count; node++)
        next[topology->node_types[node] + 1]++;
    for (int type = 0; type < UINT8_MAX; type++)
        next[type + 1] += next[type];
    int *numbers = sl_alloc_zeroed((size_t)topology->node_count, sizeof *numbers);
    for (int node = 0; node < topology->node_count; node++)
        numbers[node] = next[topology->node_types[node]]++;
    return numbers;
}

static void release(struct sim_routing *routing)
{
    free(((struct modk *)routing)->numbers);
}

static struct sim_routing *make(struct sim_routing base, bool is_by_destination, int *numbers)
{
    base.step = step;
    base.release = release;
    base.keeps_order = true;
    base.is_by_destination = is_by_destination;
    struct modk *modk = sim_routing_allocate(sizeof *modk, base);
    modk->numbers = numbers;
    return &modk->routing;
}

struct sim_routing *sim_dmodk_make(SL_UNUSED struct sim_spec *spec, struct sim_routing base)
{
    return make(base, true, NULL);
}

struct sim_routing *sim_smodk_make(SL_UNUSED struct sim_spec *spec, struct sim_routing base)
{
    return make(base, false, NULL);
}

struct sim_routing *sim_gdmodk_make(SL_UNUSED struct sim_spec *spec, struct sim_routing base)
{
    return make(base, true, number_by_type(base.topology));
}

struct sim_routing *sim_gsmodk_make(SL_UNUSED struct sim_spec *spec, struct sim_routing base)
{
    return make(base, false, number_by_type(base.topology));
}
