/* The routings, for the table in routing.c. */
#ifndef SL_SIM_ROUTING_MAKERS_H
#define SL_SIM_ROUTING_MAKERS_H
#include "sim/routing/routing.h"

/* For trees. */
sim_routing_maker sim_dmodk_make, sim_smodk_make, sim_gdmodk_make, sim_gsmodk_make;
sim_routing_maker sim_random_make, sim_ecmp_make, sim_spray_make, sim_flowlet_make;

/* For dragonflies. */
sim_routing_maker sim_minimal_make, sim_valiant_make, sim_ugal_make, sim_piggyback_make;
sim_routing_maker sim_qcn_switch_make, sim_acor_make, sim_lian_make;

/* For meshes and tori. */
sim_routing_maker sim_dor_make;

#endif
