#include "sim/workload/pattern.h"

#include "base/memory.h"
#include "sim/base/random.h"
#include "sim/topology/dragonfly.h"
#include "sim/topology/grid.h"

#include <stdlib.h>

/* A maker gets a pattern in which all send to node 0, and reports failure through the spec. */
struct order {
    struct sim_spec *spec;
    const struct sim_topology *topology;
    int node_count;
    uint64_t seed;
};

static void refuse(const struct order *order, const char *need)
{
    if (sim_spec_check(order->spec) == SL_OK)
        order->spec->status =
            sl_fail(SL_ERR_ARG, "the traffic %s needs %s", order->spec->name, need);
}

static int read_distance(const struct order *order, int count)
{
    int distance = 1;
    sim_spec_read(order->spec, "by", SIM_WHOLE, -count, count, &distance);
    return (distance + count) % count;
}

static void make_uniform(const struct order *order, struct sim_pattern *pattern)
{
    pattern->span = order->node_count;
}

static void make_shift(const struct order *order, struct sim_pattern *pattern)
{
    int distance = read_distance(order, order->node_count);
    for (int node = 0; node < order->node_count; node++)
        pattern->first[node] = (node + distance) % order->node_count;
}

static void make_permutation(const struct order *order, struct sim_pattern *pattern)
{
    for (int node = 0; node < order->node_count; node++)
        pattern->first[node] = node;
    uint64_t random = sim_hash(order->seed, 1);
    sim_shuffle(&random, pattern->first, order->node_count);
}

static void make_complement(const struct order *order, struct sim_pattern *pattern)
{
    for (int node = 0; node < order->node_count; node++)
        pattern->first[node] = order->node_count - 1 - node;
}

static void make_transpose(const struct order *order, struct sim_pattern *pattern)
{
    int side = (int)lround(sqrt(order->node_count));
    if (side * side != order->node_count)
        refuse(order, "a square number of nodes");
    for (int node = 0; node < side * side && node < order->node_count; node++)
        pattern->first[node] = node % side * side + node / side;
}

static void make_tornado(const struct order *order, struct sim_pattern *pattern)
{
    if (order->topology->family != SIM_GRID) {
        refuse(order, "a mesh or a torus");
        return;
    }
    const struct sim_grid *grid = (const struct sim_grid *)order->topology;
    for (int d = 0, stride = 1; d < grid->dimension_count; stride *= grid->sizes[d++])
        for (int node = 0, size = grid->sizes[d]; node < order->node_count; node++)
            pattern->first[node] += (node / stride + (size - 1) / 2) % size * stride;
}

static const struct sim_dragonfly *dragonfly_of(const struct order *order)
{
    if (order->topology->family == SIM_DRAGONFLY)
        return (const struct sim_dragonfly *)order->topology;
    order->spec->status =
        sl_fail(SL_ERR_ARG, "the traffic %s needs a dragonfly", order->spec->name);
    return NULL;
}

static void make_adversarial(const struct order *order, struct sim_pattern *pattern)
{
    const struct sim_dragonfly *fly = dragonfly_of(order);
    if (!fly)
        return;
    int distance = read_distance(order, fly->group_count);
    pattern->span = fly->a * fly->p;
    for (int node = 0; node < order->node_count; node++)
        pattern->first[node] = (node / pattern->span + distance) % fly->group_count * pattern->span;
}

static void make_locally_adversarial(const struct order *order, struct sim_pattern *pattern)
{
    const struct sim_dragonfly *fly = dragonfly_of(order);
    if (!fly)
        return;
    int distance = read_distance(order, fly->a);
    pattern->span = fly->p;
    for (int node = 0; node < order->node_count; node++) {
        int from = node / fly->p, member = from % fly->a;
        pattern->first[node] = (from - member + (member + distance) % fly->a) * fly->p;
    }
}

/* The senders are spread evenly over the other nodes. */
static void make_incast(const struct order *order, struct sim_pattern *pattern)
{
    int others = order->node_count - 1, senders = others, target = 0;
    sim_spec_read(order->spec, "senders", SIM_WHOLE, 1, others, &senders);
    sim_spec_read(order->spec, "to", SIM_WHOLE, 0, others, &target);
    for (int node = 0; node < order->node_count; node++)
        pattern->first[node] = -1;
    for (int64_t i = 1; i <= senders; i++)
        pattern->first[(target + i * others / senders) % order->node_count] = target;
}

static void make_hot_spot(const struct order *order, struct sim_pattern *pattern)
{
    pattern->span = order->node_count;
    pattern->hot_share = 0.1;
    sim_spec_read(order->spec, "share", SIM_NUMBER, 0, 1, &pattern->hot_share);
    sim_spec_read(order->spec, "to", SIM_WHOLE, 0, order->node_count - 1, &pattern->hot_node);
}

/* Each node of type 0 sends to the first of another type from halfway round the machine. */
static void make_io(const struct order *order, struct sim_pattern *pattern)
{
    const uint8_t *types = order->topology->node_types;
    int count = order->node_count, server = -1;
    for (int i = 2 * count - 1; i >= 0; i--) {
        if (types[i % count])
            server = i % count;
        int client = (i + count - count / 2) % count;
        pattern->first[client] = types[client] ? -1 : server;
    }
    if (server < 0)
        refuse(order, "nodes of another type; name them with --node-types");
}

static const struct maker {
    const char *name;
    void (*make)(const struct order *order, struct sim_pattern *pattern);
} MAKERS[] = {
    {"uniform", make_uniform},
    {"shift", make_shift},
    {"permutation", make_permutation},
    {"complement", make_complement},
    {"transpose", make_transpose},
    {"tornado", make_tornado},
    {"adv", make_adversarial},
    {"adv-local", make_locally_adversarial},
    {"incast", make_incast},
    {"hotspot", make_hot_spot},
    {"io", make_io},
};

static const struct maker *find_maker(const char *name)
{
    return SIM_FIND_ROW("traffic", name, MAKERS);
}

sl_status sim_pattern_check_name(const char *name)
{
    return find_maker(name) ? SL_OK : SL_ERR_ARG;
}

static sl_status make(const struct order *order, struct sim_pattern *out)
{
    const struct maker *maker = find_maker(order->spec->name);
    if (!maker)
        return SL_ERR_ARG;
    struct sim_pattern pattern = {.first = sl_alloc_zeroed((size_t)order->node_count, sizeof(int)),
                                  .span = 1};
    maker->make(order, &pattern);
    if (sim_spec_check(order->spec) == SL_OK)
        *out = pattern;
    else
        sim_pattern_destroy(&pattern);
    return order->spec->status;
}

sl_status sim_pattern_make(const char *text, const struct sim_topology *topology, uint64_t seed,
                           struct sim_pattern *pattern)
{
    struct sim_spec spec;
    sim_spec_open(&spec, text);
    sl_status status = make(&(struct order){&spec, topology, topology->node_count, seed}, pattern);
    sim_spec_close(&spec);
    return status;
}

void sim_pattern_destroy(struct sim_pattern *pattern)
{
    free(pattern->first);
    pattern->first = NULL;
}

int sim_pattern_destination(const struct sim_pattern *pattern, int node, uint64_t *random)
{
    if (!sim_pattern_sends(pattern, node))
        return -1;
    if (pattern->hot_share > 0 && sim_random_fraction(random) <= pattern->hot_share)
        return pattern->hot_node;
    return pattern->first[node] + sim_random_below(random, pattern->span);
}
