/* The report that SLUICE_REPORT asks for. Rank 0's setting counts, and rank 0 writes the files. */
#ifndef SL_MPI_TRAFFIC_REPORTING_H
#define SL_MPI_TRAFFIC_REPORTING_H
#include "base/status.h"

/* Both do nothing unless sl_job.is_reported. This one fails if the files cannot be written. */
sl_status sl_reporting_start(void);

/* All ranks call it, once their traffic has settled. A failure to write is only a warning: the
 * program's own work is done, and sound. */
void sl_reporting_finish(void);

#endif
