/* Runs that wait, and what becomes of one whose members turn out to be in different calls.
 *
 * Such members follow different schedules, so a message may come that the run will never ask for,
 * and one that it awaits may never come. A stalled rank therefore looks through the messages that
 * it keeps. A run that knows of a mismatch and still waits a while later is abandoned. Whichever
 * way such a run ends, it tells its peers, who might otherwise wait for more of it. */
#ifndef SL_MPI_COLL_WATCH_H
#define SL_MPI_COLL_WATCH_H
#include "mpi/coll/run.h"

/* As sl_run_advance, for a run that is signed. */
bool sl_run_advance_watched(struct sl_run *run);

/* As sl_engine_on_stall. */
int64_t sl_runs_review(void);

void sl_runs_stop(void);

#endif
