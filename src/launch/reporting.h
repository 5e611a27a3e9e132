/* mpiexec's part in a report. Rank 0 writes it, as under any launcher. */
#ifndef SL_LAUNCH_REPORTING_H
#define SL_LAUNCH_REPORTING_H
#include "base/status.h"
#include "launch/plan.h"

/* Once the ranks have their hosts: if rank 0 runs here, refuses a report that cannot be written,
 * and gives the ranks its absolute path. Elsewhere, that rank checks it in MPI_Init. */
sl_status sl_reporting_prepare(struct sl_plan *plan);

/* After the job: says so if that report has not been written. */
void sl_reporting_conclude(void);

#endif
