/* Which host each rank runs on.
 *
 * Ranks take the slots of a list of hosts in turn, and start again when those run out. */
#ifndef SL_LAUNCH_LAYOUT_H
#define SL_LAUNCH_LAYOUT_H
#include "base/status.h"
#include "launch/plan.h"

/* Settles the rank counts, and the plan's hosts. Where the command line and Slurm say nothing of
 * hosts, it leaves the plan without any. */
sl_status sl_layout_over_hosts(struct sl_plan *plan);

/* Puts every rank of a plan without hosts on this one. A program with no count gets one rank. */
sl_status sl_layout_here(struct sl_plan *plan);

/* The layout as a PMI_process_mapping, of any length. Free it. */
char *sl_layout_mapping(const struct sl_plan *plan);

/* Names rising ranks, as in "ranks 0 to 3, 8". A long list is cut short. Free it. */
char *sl_name_ranks(const struct sl_ranks *ranks);

#endif
