/* Paths that cannot deadlock on any connected wiring, with one virtual channel (up/down routing).
 *
 * The switches are put in an order, and a path takes steps to earlier ones ("up") and then steps to
 * later ones ("down"), so waits cannot form a cycle. Each switch but the first has an earlier
 * neighbour, so there is always such a path. The order begins at a leaf and goes on with the
 * highest switch that it can, which on a fat-tree allows every shortest path. */
#ifndef SL_SIM_SITE_UP_DOWN_H
#define SL_SIM_SITE_UP_DOWN_H
#include "sim/topology/topology.h"

struct sim_up_down;

/* Also sets the levels of the switches. A node must have one cable. */
struct sim_up_down *sim_up_down_make(struct sim_topology *topology);
void sim_up_down_free(struct sim_up_down *paths);

/* From one switch to another, both as devices. Those to a target are worked out at its first use.
 */
struct sim_choices sim_up_down_choices(struct sim_up_down *paths, int device, int target);

#endif
