/* topology.conf and ibnetdiscover's output. Whatever is accepted must be routable. */
#include "sim/topology/site/hosts.h"
#include "sim/topology/site/site.h"

#include <stdlib.h>

enum { MOST_PORTS = 600 };

static void follow(const struct sim_topology *topology, int device, int node)
{
    for (int steps = 0; device != node; steps++) {
        struct sim_choices choices = topology->choices(topology, device, node);
        if (choices.count == 0 || steps > 2 * topology->device_count)
            abort();
        int port =
            topology->first_port[device] + choices.slots[node / choices.divisor % choices.count];
        device = topology->links[port].to_device;
    }
}

static void try_as(bool is_slurm, const uint8_t *data, size_t size)
{
    struct sim_lines lines;
    struct sim_survey survey = {0};
    struct sim_topology *topology = NULL;
    struct sim_cabling cabling = {100, SIM_NS, SIM_NS, MOST_PORTS};
    if (sim_lines_copy(&lines, "input", (const char *)data, size) == SL_OK &&
        (is_slurm ? sim_survey_slurm(&lines, (struct sim_uplinks){.taper = 2}, MOST_PORTS, &survey)
                  : sim_survey_ibnetdiscover(&lines, MOST_PORTS, &survey)) == SL_OK &&
        sim_site_make(&survey, "input", NULL, &cabling, &topology) == SL_OK) {
        for (int device = 0; device < topology->device_count; device++)
            follow(topology, device, device * 7 % topology->node_count);
        struct sim_hosts hosts;
        sim_hosts_make(&hosts, topology, NULL);
        sim_hosts_destroy(&hosts);
    }
    sim_topology_free(topology);
    sim_survey_destroy(&survey);
    sim_lines_close(&lines);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    try_as(true, data, size);
    try_as(false, data, size);
    return 0;
}
