/* Ending what is under way, and can no longer finish. Each may be called at any time, and often. */
#ifndef SL_MPI_FAULT_SWEEP_H
#define SL_MPI_FAULT_SWEEP_H

/* Fails the transfers that a failure or a revocation has cut off. It does not poll. */
void sl_sweep_transfers(void);

/* Ends the job if a dead rank has a part in something that cannot go on without it, nor fail: a
 * window, a file, an ordered communicator, a partitioned transfer, or a link to another job. */
void sl_end_job_if_stranded(void);

#endif
