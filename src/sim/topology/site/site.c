#include "sim/topology/site/site.h"

#include "sim/base/array.h"

#include <stdio.h>
#include <stdlib.h>

static struct sim_choices choices(const struct sim_topology *topology, int device, int node)
{
    const struct sim_site *site = (const struct sim_site *)topology;
    static const uint16_t ONLY_SLOT = 0;
    int last = topology->links[topology->first_port[node]].to_device;
    if (device < topology->node_count)
        return (struct sim_choices){&ONLY_SLOT, 1, 1};
    if (device == last)
        return (struct sim_choices){&site->node_slots[node], 1, 1};
    return sim_up_down_choices(site->paths, device, last);
}

static void name(const struct sim_topology *topology, int device, char text[SIM_NAME_BYTES])
{
    const struct sim_survey *survey = &((const struct sim_site *)topology)->survey;
    int at = device - topology->node_count;
    snprintf(text, SIM_NAME_BYTES, "%s",
             at < 0 ? survey->terminals[device].name : survey->switches[at].name);
}

static void release(struct sim_topology *topology)
{
    struct sim_site *site = (struct sim_site *)topology;
    sim_up_down_free(site->paths);
    sim_survey_destroy(&site->survey);
    free(site->node_slots);
}

const struct sim_site *sim_site_of(const struct sim_topology *topology)
{
    return topology->release == release ? (const struct sim_site *)topology : NULL;
}

static void wire(struct sim_site *site, int node_count, const struct sim_cabling *cabling)
{
    struct sim_topology *topology = &site->topology;
    const struct sim_survey *survey = &site->survey;
    sim_topology_add(topology, node_count, 0, 1);
    for (int at = 0; at < survey->switch_count; at++)
        sim_topology_add(topology, 1, 1, survey->switches[at].slot_count);
    for (int node = 0; node < node_count; node++) {
        const struct sim_terminal *terminal = &survey->terminals[node];
        site->node_slots[node] = (uint16_t)terminal->socket.slot;
        sim_topology_join(topology, node, 0, node_count + terminal->socket.at,
                          terminal->socket.slot,
                          terminal->gbps > 0 ? terminal->gbps : cabling->gbps, cabling->latency_ps);
    }
    for (int i = 0; i < survey->trunk_count; i++) {
        const struct sim_trunk *trunk = &survey->trunks[i];
        sim_topology_join(topology, node_count + trunk->ends[0].at, trunk->ends[0].slot,
                          node_count + trunk->ends[1].at, trunk->ends[1].slot,
                          trunk->gbps > 0 ? trunk->gbps : cabling->gbps, cabling->latency_ps);
    }
}

sl_status sim_site_make(struct sim_survey *survey, const char *origin, const char *within,
                        const struct sim_cabling *cabling, struct sim_topology **out)
{
    sl_status status = sim_survey_settle(survey, origin, within);
    int nodes = 0, slots = 0, most_slots = 0;
    for (int i = 0; i < survey->terminal_count; i++)
        nodes += survey->terminals[i].is_node;
    for (int at = 0; at < survey->switch_count; at++) {
        slots += survey->switches[at].slot_count;
        most_slots = SL_MAX(most_slots, survey->switches[at].slot_count);
    }
    if (status == SL_OK)
        status = sim_topology_check_size(origin, cabling, nodes + slots, most_slots);
    if (status != SL_OK)
        return status;

    struct sim_site *site =
        sim_topology_allocate(sizeof *site, SIM_TREE, nodes + survey->switch_count, nodes + slots);
    site->survey = *survey;
    *survey = (struct sim_survey){0};
    site->node_slots = SIM_ZEROED(uint16_t, nodes);
    wire(site, nodes, cabling);
    site->paths = sim_up_down_make(&site->topology);
    site->topology.choices = choices;
    site->topology.name = name;
    site->topology.release = release;
    *out = &site->topology;
    return SL_OK;
}

static sl_status make(struct sim_spec *spec, bool is_slurm, const struct sim_cabling *cabling,
                      struct sim_topology **out)
{
    const char *path = sim_spec_text(spec, "file"), *within = sim_spec_text(spec, "within");
    struct sim_uplinks uplinks = {.taper = 1};
    bool has_taper = is_slurm && sim_spec_read(spec, "taper", SIM_NUMBER, 0.1, 1e4, &uplinks.taper);
    if (is_slurm)
        sim_spec_read(spec, "cables", SIM_WHOLE, 1, SIM_MOST_SLOTS, &uplinks.cables);
    if (sim_spec_check(spec) != SL_OK)
        return spec->status;
    if (!path)
        return sl_fail(SL_ERR_ARG, "%s takes a file, as in %s", spec->name,
                       is_slurm ? "slurm:/etc/slurm/topology.conf" : "ibnetdiscover:fabric.txt");
    if (has_taper && uplinks.cables)
        return sl_fail(SL_ERR_ARG, "slurm takes taper or cables, but not both");

    struct sim_lines lines;
    struct sim_survey survey = {0};
    int most_ports = SL_MIN(cabling->most_ports, SIM_MOST_SITE_PORTS);
    sl_status status = sim_lines_open(&lines, path);
    if (status == SL_OK)
        status = is_slurm ? sim_survey_slurm(&lines, uplinks, most_ports, &survey)
                          : sim_survey_ibnetdiscover(&lines, most_ports, &survey);
    sim_lines_close(&lines);
    if (status == SL_OK)
        status = sim_site_make(&survey, path, within, cabling, out);
    sim_survey_destroy(&survey);
    return status;
}

sl_status sim_slurm_make(struct sim_spec *spec, const struct sim_cabling *cabling,
                         struct sim_topology **out)
{
    return make(spec, true, cabling, out);
}

sl_status sim_ibnetdiscover_make(struct sim_spec *spec, const struct sim_cabling *cabling,
                                 struct sim_topology **out)
{
    return make(spec, false, cabling, out);
}
