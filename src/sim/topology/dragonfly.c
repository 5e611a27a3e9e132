#include "sim/topology/dragonfly.h"

#include "sim/base/array.h"

static void join_switch(struct sim_dragonfly *fly, int number, const struct sim_cabling *cabling)
{
    struct sim_topology *topology = &fly->topology;
    int device = topology->node_count + number, group = number / fly->a, member = number % fly->a;
    for (int i = 0; i < fly->p; i++)
        sim_topology_join(topology, device, i, number * fly->p + i, 0, cabling->gbps,
                          cabling->latency_ps);
    for (int other = 0; other < member; other++)
        sim_topology_join(topology, device, sim_local_slot(fly, member, other),
                          device - member + other, sim_local_slot(fly, other, member),
                          cabling->gbps, cabling->latency_ps);
    for (int i = 0; i < fly->h; i++) {
        int cable = member * fly->h + i, back = sim_cable_back(fly, cable);
        int other = sim_group_across(fly, group, cable) * fly->a + back / fly->h;
        sim_topology_join(topology, device, sim_first_global_slot(fly) + i,
                          topology->node_count + other, sim_first_global_slot(fly) + back % fly->h,
                          cabling->gbps, cabling->global_latency_ps);
    }
}

/* From a member of group 0. */
static struct sim_fly_path find_path(const struct sim_dragonfly *fly, int member, int to)
{
    if (to < fly->a)
        return (struct sim_fly_path){(uint16_t)sim_local_slot(fly, member, to), member != to};
    int cable = sim_cable_between(fly, 0, to / fly->a), owner = cable / fly->h;
    int slot = owner == member ? sim_first_global_slot(fly) + cable % fly->h
                               : sim_local_slot(fly, member, owner);
    int hops = (owner != member) + 1 + (sim_cable_back(fly, cable) / fly->h != to % fly->a);
    return (struct sim_fly_path){(uint16_t)slot, (uint16_t)hops};
}

/* A row goes twice round the switches, so that it can be entered anywhere. */
static void list_paths(struct sim_dragonfly *fly)
{
    int switches = fly->group_count * fly->a;
    fly->paths = SIM_ZEROED(struct sim_fly_path, fly->a * 2 * switches);
    fly->path_rows = SIM_ZEROED(int, switches);
    for (int number = 0; number < switches; number++) {
        int member = number % fly->a;
        fly->path_rows[number] = (2 * member + 1) * switches - (number - member);
        for (int row = 0; row < 2 * fly->a; row++)
            fly->paths[row * switches + number] = find_path(fly, row / 2, number);
    }
}

static void release(struct sim_topology *topology)
{
    free(((struct sim_dragonfly *)topology)->paths);
    free(((struct sim_dragonfly *)topology)->path_rows);
}

static int group_of(const struct sim_topology *topology, int device)
{
    const struct sim_dragonfly *fly = (const struct sim_dragonfly *)topology;
    return (device < topology->node_count ? device / fly->p : device - topology->node_count) /
           fly->a;
}

sl_status sim_dragonfly_make(struct sim_spec *spec, const struct sim_cabling *cabling,
                             struct sim_topology **out)
{
    int p = 0, a = 0, h = 0;
    sim_spec_read(spec, "h", SIM_WHOLE, 1, SIM_MOST_PORTS, &h);
    sim_spec_read(spec, "p", SIM_WHOLE, 1, SIM_MOST_PORTS, &p);
    sim_spec_read(spec, "a", SIM_WHOLE, 1, SIM_MOST_PORTS, &a);
    if (sim_spec_check(spec) != SL_OK)
        return spec->status;
    if (h == 0)
        return sl_fail(SL_ERR_ARG, "dragonfly needs h, the global links of a switch, as in "
                                   "dragonfly:p=4,a=8,h=4");
    p = p ? p : h;
    a = a ? a : 2 * h;
    int slots = p + a - 1 + h;
    sl_status status =
        sim_topology_check_size(spec->text, cabling, ((double)a * h + 1) * a * (slots + p), slots);
    if (status != SL_OK)
        return status;

    int switches = (a * h + 1) * a;
    struct sim_dragonfly *fly = sim_topology_allocate(sizeof *fly, SIM_DRAGONFLY,
                                                      switches * (p + 1), switches * (slots + p));
    *fly = (struct sim_dragonfly){fly->topology, p, a, h, .group_count = a * h + 1};
    list_paths(fly);
    fly->topology.release = release;
    fly->topology.district_count = fly->group_count;
    fly->topology.district_of = group_of;
    sim_topology_add(&fly->topology, switches * p, 0, 1);
    sim_topology_add(&fly->topology, switches, 1, slots);
    for (int number = 0; number < switches; number++)
        join_switch(fly, number, cabling);
    *out = &fly->topology;
    return SL_OK;
}
