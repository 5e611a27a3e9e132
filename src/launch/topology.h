/* Fitting a job to the CPUs that mpiexec may use on this host. */
#ifndef SL_LAUNCH_TOPOLOGY_H
#define SL_LAUNCH_TOPOLOGY_H
#include "base/status.h"
#include "launch/plan.h"

/* Binds the ranks of this host, after laying them out if that is still to do. Reads the topology
 * only if it must. */
sl_status sl_topology_fit(struct sl_plan *plan);

#endif
