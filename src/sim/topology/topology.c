#include "sim/topology/topology.h"

#include "base/memory.h"
#include "sim/topology/dragonfly.h"
#include "sim/topology/grid.h"
#include "sim/topology/pgft.h"
#include "sim/topology/site/site.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const struct maker {
    const char *name;
    sl_status (*make)(struct sim_spec *spec, const struct sim_cabling *cabling,
                      struct sim_topology **out);
} MAKERS[] = {
    {"switch", sim_switch_make},
    {"pgft", sim_pgft_make},
    {"dragonfly", sim_dragonfly_make},
    {"mesh", sim_mesh_make},
    {"torus", sim_torus_make},
    {"slurm", sim_slurm_make},
    {"ibnetdiscover", sim_ibnetdiscover_make},
};

sl_status sim_topology_make(const char *text, const struct sim_cabling *cabling,
                            struct sim_topology **out)
{
    struct sim_spec spec;
    sim_spec_open(&spec, text);
    const struct maker *maker = SIM_FIND_ROW("topology", spec.name, MAKERS);
    sl_status status = maker ? maker->make(&spec, cabling, out) : SL_ERR_ARG;
    sim_spec_close(&spec);
    return status;
}

void sim_topology_free(struct sim_topology *topology)
{
    if (!topology)
        return;
    if (topology->release)
        topology->release(topology);
    free(topology->first_port);
    free(topology->links);
    free(topology->levels);
    free(topology->node_types);
    free(topology);
}

char *sim_device_name(const struct sim_topology *topology, int device, char text[SIM_NAME_BYTES])
{
    if (topology->name)
        topology->name(topology, device, text);
    else if (device < topology->node_count)
        snprintf(text, SIM_NAME_BYTES, "node %d", device);
    else
        snprintf(text, SIM_NAME_BYTES, "switch %d", device - topology->node_count);
    return text;
}

/* The range is FIRST, FIRST-LAST or FIRST-LAST/STEP. */
static sl_status set_type(struct sim_topology *topology, char *range, int type)
{
    const char *what = "a list of nodes", *first_text = strsep(&range, "-");
    const char *last_text = range ? strsep(&range, "/") : first_text;
    int first = 0, last = 0, step = 1, count = topology->node_count;
    sl_status status = sim_quantity_read(SIM_WHOLE, what, first_text, 0, count - 1, &first);
    if (status == SL_OK)
        status = sim_quantity_read(SIM_WHOLE, what, last_text, first, count - 1, &last);
    if (status == SL_OK && range)
        status = sim_quantity_read(SIM_WHOLE, "a range's step", range, 1, count, &step);
    for (int node = first; status == SL_OK && node <= last; node += step) {
        if (topology->node_types[node] && topology->node_types[node] != type)
            return sl_fail(SL_ERR_ARG, "node %d is given two types", node);
        topology->node_types[node] = (uint8_t)type;
    }
    return status;
}

sl_status sim_topology_set_types(struct sim_topology *topology, const char *lists)
{
    memset(topology->node_types, 0, (size_t)topology->node_count);
    char *copy = sl_copy_text(lists), *rest = copy;
    sl_status status = SL_OK;
    for (int type = 1; rest && status == SL_OK; type++) {
        if (type > UINT8_MAX)
            status = sl_fail(SL_ERR_ARG, "there can be at most %d lists of nodes", UINT8_MAX);
        for (char *list = strsep(&rest, ";"); list && status == SL_OK;)
            status = set_type(topology, strsep(&list, ","), type);
    }
    free(copy);
    return status;
}

sl_status sim_topology_check_size(const char *name, const struct sim_cabling *cabling,
                                  double port_count, double most_slots)
{
    if (port_count > cabling->most_ports)
        return sl_fail(SL_ERR_ARG, "%.80s is too large: it has %.10g ports, and the limit is %d",
                       name, port_count, cabling->most_ports);
    if (most_slots > SIM_MOST_SLOTS)
        return sl_fail(SL_ERR_ARG,
                       "%.80s is too large: a switch has %.10g ports, and the limit is %d", name,
                       most_slots, SIM_MOST_SLOTS);
    return SL_OK;
}

void *sim_topology_allocate(size_t struct_bytes, enum sim_family family, int device_count,
                            int port_count)
{
    struct sim_topology *topology = sl_alloc_zeroed(1, struct_bytes);
    topology->family = family;
    topology->first_port = sl_alloc_zeroed((size_t)device_count + 1, sizeof(int));
    topology->levels = sl_alloc_zeroed((size_t)device_count, 1);
    topology->node_types = sl_alloc_zeroed((size_t)device_count, 1);
    topology->links = sl_resize(NULL, (size_t)port_count, sizeof *topology->links);
    for (int port = 0; port < port_count; port++)
        topology->links[port] = (struct sim_link){.to_device = -1, .to_port = -1};
    return topology;
}

void sim_topology_add(struct sim_topology *topology, int count, int level, int slot_count)
{
    for (int i = 0; i < count; i++) {
        topology->levels[topology->device_count++] = (uint8_t)level;
        topology->first_port[topology->device_count] = topology->port_count += slot_count;
    }
    if (level == 0)
        topology->node_count += count;
}

void sim_topology_join(struct sim_topology *topology, int device, int slot, int other_device,
                       int other_slot, double gbps, int64_t latency_ps)
{
    int port = topology->first_port[device] + slot;
    int other_port = topology->first_port[other_device] + other_slot;
    topology->links[port] =
        (struct sim_link){other_device, other_port, (float)gbps, (int32_t)latency_ps};
    topology->links[other_port] = (struct sim_link){device, port, (float)gbps, (int32_t)latency_ps};
}
