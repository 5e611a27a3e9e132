/* Ending what is under way, and can no longer finish. Each may be called at any time, and often. */
#ifndef SL_MPI_FAULT_SWEEP_H
#define SL_MPI_FAULT_SWEEP_H

/* Counts a failure or a revocation that has become known. It brings every communicator's health up
 * to date, and wrecks the boards of those that can do no more collectives. */
void sl_note_fault(void);

/* Fails the transfers that a failure or a revocation has cut off. It does not poll. */
void sl_sweep_transfers(void);

/* Ends the job if a dead rank has a part in something that cannot go on without it, nor fail: a
 * window, a file, an ordered communicator, a partitioned transfer, or a link to another job. */
void sl_end_job_if_stranded(void);

#endif
