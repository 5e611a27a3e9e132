/* mpiexec at work for MPI_Comm_spawn: see boot/spawning.h. */
#ifndef SL_LAUNCH_SPAWNED_H
#define SL_LAUNCH_SPAWNED_H
#include "base/status.h"
#include "launch/plan.h"

/* Fills a zeroed plan as sl_options_parse does. The socket moves from standard input to the plan.
 */
sl_status sl_spawned_read_plan(struct sl_plan *plan);

/* Tells the parent why the job has failed. */
void sl_spawned_report(const struct sl_plan *plan, const char *cause);

#endif
