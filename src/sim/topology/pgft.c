/* A device's number within its level is subtree * width + position: its subtree says which nodes
 * lie below it, and its position which of the devices above just those nodes it is. Its slots lead
 * down first, child by child, and then up, cable by cable. */
#include "sim/topology/pgft.h"

#include "base/memory.h"

#include <stdlib.h>

enum { MOST_HEIGHT = 8 };

/* Entry l describes the cables between levels l and l + 1. */
struct shape {
    int height, m[MOST_HEIGHT], w[MOST_HEIGHT], p[MOST_HEIGHT];
};

struct level {
    int first_device, device_count;
    int nodes_below, width;
    int down_slots, up_slots;
};

struct pgft {
    struct sim_topology topology;
    struct shape shape;
    struct level levels[MOST_HEIGHT + 1];
    uint16_t *slots; /* 0, 1, 2 and so on, of which every set of choices is a stretch. */
};

static struct sim_choices choices(const struct sim_topology *topology, int device, int node)
{
    const struct pgft *tree = (const struct pgft *)topology;
    int l = topology->levels[device];
    const struct level *level = &tree->levels[l];
    int within = node - (device - level->first_device) / level->width * level->nodes_below;
    if (l == 0 || within < 0 || within >= level->nodes_below)
        return (struct sim_choices){tree->slots + level->down_slots, level->up_slots, level->width};
    int child = within / level[-1].nodes_below, cables = tree->shape.p[l - 1];
    return (struct sim_choices){tree->slots + child * cables, cables, level->width};
}

static void release(struct sim_topology *topology)
{
    free(((struct pgft *)topology)->slots);
}

static sl_status check_size(const char *name, const struct shape *shape,
                            const struct sim_cabling *cabling)
{
    double devices = 1, ports = 0, down_slots = 0, most_slots = 0;
    for (int l = 0; l < shape->height; l++)
        devices *= shape->m[l];
    for (int l = 0; l < shape->height; l++) {
        double up_slots = (double)shape->w[l] * shape->p[l];
        ports += 2 * devices * up_slots;
        most_slots = SL_MAX(most_slots, down_slots + up_slots);
        down_slots = (double)shape->m[l] * shape->p[l];
        devices = devices / shape->m[l] * shape->w[l];
    }
    return sim_topology_check_size(name, cabling, ports, SL_MAX(most_slots, down_slots));
}

static void lay_out(const struct shape *shape, struct level *levels)
{
    levels[0] = (struct level){.device_count = 1, .nodes_below = 1, .width = 1};
    for (int l = 0; l < shape->height; l++)
        levels[0].device_count *= shape->m[l];
    for (int l = 0; l < shape->height; l++) {
        struct level *below = &levels[l];
        below->up_slots = shape->w[l] * shape->p[l];
        levels[l + 1] =
            (struct level){.first_device = below->first_device + below->device_count,
                           .device_count = below->device_count / shape->m[l] * shape->w[l],
                           .nodes_below = below->nodes_below * shape->m[l],
                           .width = below->width * shape->w[l],
                           .down_slots = shape->m[l] * shape->p[l]};
    }
}

static void join_to_parents(struct pgft *tree, int l, const struct sim_cabling *cabling)
{
    const struct level *level = &tree->levels[l], *above = level + 1;
    int m = tree->shape.m[l], w = tree->shape.w[l], p = tree->shape.p[l];
    for (int i = 0; i < level->device_count; i++) {
        int subtree = i / level->width, position = i % level->width;
        for (int up = 0; up < level->up_slots; up++) {
            int parent = subtree / m * above->width + up % w * level->width + position;
            sim_topology_join(&tree->topology, level->first_device + i, level->down_slots + up,
                              above->first_device + parent, subtree % m * p + up / w, cabling->gbps,
                              cabling->latency_ps);
        }
    }
}

static sl_status build(const char *name, const struct shape *shape,
                       const struct sim_cabling *cabling, struct sim_topology **out)
{
    sl_status status = check_size(name, shape, cabling);
    if (status != SL_OK)
        return status;
    struct level levels[MOST_HEIGHT + 1];
    lay_out(shape, levels);
    int devices = 0, ports = 0, most_slots = 0;
    for (int l = 0; l <= shape->height; l++) {
        devices += levels[l].device_count;
        ports += 2 * levels[l].device_count * levels[l].up_slots;
        most_slots = SL_MAX(most_slots, levels[l].down_slots + levels[l].up_slots);
    }

    struct pgft *tree = sim_topology_allocate(sizeof *tree, SIM_TREE, devices, ports);
    tree->shape = *shape;
    tree->slots = sl_alloc_zeroed((size_t)most_slots, sizeof *tree->slots);
    for (int slot = 0; slot < most_slots; slot++)
        tree->slots[slot] = (uint16_t)slot;
    for (int l = 0; l <= shape->height; l++) {
        tree->levels[l] = levels[l];
        sim_topology_add(&tree->topology, levels[l].device_count, l,
                         levels[l].down_slots + levels[l].up_slots);
    }
    for (int l = 0; l < shape->height; l++)
        join_to_parents(tree, l, cabling);
    tree->topology.choices = choices;
    tree->topology.release = release;
    *out = &tree->topology;
    return SL_OK;
}

sl_status sim_pgft_make(struct sim_spec *spec, const struct sim_cabling *cabling,
                        struct sim_topology **out)
{
    struct shape shape;
    shape.height = sim_spec_sizes(spec, "m", shape.m, MOST_HEIGHT);
    for (int l = 0; l < shape.height; l++) {
        shape.w[l] = l == 0 ? 1 : shape.m[l - 1];
        shape.p[l] = 1;
    }
    int w_count = sim_spec_sizes(spec, "w", shape.w, MOST_HEIGHT);
    int p_count = sim_spec_sizes(spec, "p", shape.p, MOST_HEIGHT);
    if (sim_spec_check(spec) != SL_OK)
        return sl_fail(spec->status, "%s; an example is pgft:m=8x4x2,w=1x2x1,p=1x1x4",
                       sl_failure_text());
    if (shape.height == 0 || (w_count && w_count != shape.height) ||
        (p_count && p_count != shape.height))
        return sl_fail(SL_ERR_ARG, "pgft takes a number for each level in m, and in w and p if "
                                   "they are given, as in pgft:m=8x4x2,w=1x2x1,p=1x1x4");
    return build(spec->text, &shape, cabling, out);
}

sl_status sim_switch_make(struct sim_spec *spec, const struct sim_cabling *cabling,
                          struct sim_topology **out)
{
    struct shape shape = {.height = 1, .w = {1}, .p = {1}};
    bool is_given = sim_spec_read(spec, "nodes", SIM_WHOLE, 1, SIM_MOST_SLOTS, &shape.m[0]);
    if (sim_spec_check(spec) != SL_OK)
        return spec->status;
    if (!is_given)
        return sl_fail(SL_ERR_ARG, "switch takes its number of nodes, as in switch:16");
    return build(spec->text, &shape, cabling, out);
}
