#include "sim/topology/dragonfly.h"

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
    *fly = (struct sim_dragonfly){fly->topology, p, a, h, a * h + 1};
    sim_topology_add(&fly->topology, switches * p, 0, 1);
    sim_topology_add(&fly->topology, switches, 1, slots);
    for (int number = 0; number < switches; number++)
        join_switch(fly, number, cabling);
    *out = &fly->topology;
    return SL_OK;
}
