/* Fitting a job to the CPUs that mpiexec may use on this host. */
#ifndef SL_LAUNCH_TOPOLOGY_H
#define SL_LAUNCH_TOPOLOGY_H
#include "base/status.h"
#include "launch/plan.h"

/* Settles the plan's rank counts and binding. Reads the topology only if they depend on it.
 * Changes this process's environment, so the programs must have theirs already. */
sl_status sl_topology_fit(struct sl_plan *plan);

#endif
