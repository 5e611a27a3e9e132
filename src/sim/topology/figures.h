/* A network's devices and links, as the commands and the pages name them in JSON. */
#ifndef SL_SIM_TOPOLOGY_FIGURES_H
#define SL_SIM_TOPOLOGY_FIGURES_H
#include "sim/topology/topology.h"

#include <jansson.h>

json_t *sim_device_label(const struct sim_topology *topology, int device);

/* An object with the two ends of a link, and the port that it leaves by, counted from 1. */
json_t *sim_link_figures(const struct sim_topology *topology, int port);

#endif
