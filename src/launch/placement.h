/* Which CPUs each rank of a host may run on. No I/O.
 *
 * The cores are dealt out in equal, neighbouring shares. By default a rank gets its whole share:
 * its threads have room, and the kernel can keep it away from another job's ranks. */
#ifndef SL_LAUNCH_PLACEMENT_H
#define SL_LAUNCH_PLACEMENT_H
#include "launch/plan.h"

#include <hwloc.h>

/* Fills a set for each rank. A binding to one object takes the `turn`th of the rank's share, so
 * jobs with different turns keep apart. Returns false if the ranks are to stay unbound: with the
 * default binding when they do not fit, and with another when there is no such object. */
bool sl_place_ranks(hwloc_topology_t topology, enum sl_binding binding, int turn, int rank_count,
                    cpu_set_t *cpus);

/* Cores, or hardware threads where cores are not known. */
int sl_count_cores(hwloc_topology_t topology);

#endif
