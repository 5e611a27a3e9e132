#include "sim/topology/figures.h"

#include "report/json_text.h"

json_t *sim_device_label(const struct sim_topology *topology, int device)
{
    char name[SIM_NAME_BYTES];
    return sl_json_text(sim_device_name(topology, device, name), sizeof name);
}

json_t *sim_link_figures(const struct sim_topology *topology, int port)
{
    int device = sim_port_device(topology, port);
    return json_pack("{s:o, s:i, s:o}", "from", sim_device_label(topology, device), "port",
                     port - topology->first_port[device] + 1, "to",
                     sim_device_label(topology, topology->links[port].to_device));
}
