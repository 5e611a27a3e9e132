/* Finding the user's running jobs, and reading their ranks' logbooks. No rank takes part, so it
 * works while they compute, hang or are stopped.
 *
 * Sluice's mpiexec answers on a socket, for the ranks of all its hosts. Of any other job, the ranks
 * on this host are found through /proc. Either way, only the job's own user can ask. */
#ifndef SL_INSPECT_LIVE_H
#define SL_INSPECT_LIVE_H
#include "base/logbook.h"

#include <sys/types.h>

struct sl_live_job {
    pid_t pid;   /* Of Sluice's mpiexec, or else of the job's lowest rank on this host. */
    uint64_t id; /* Zero under Sluice's mpiexec. */
    char command[SL_LOGGED_NAME_BYTES]; /* The start of that process's command line. */
};

/* Finds the job of a process id as the user typed it: that of a launcher or of a rank. With NULL,
 * finds the user's only job here, and fails with SL_ERR_NAME if there is none. If several fit, it
 * lists them on standard error and fails. */
sl_status sl_live_find(const char *pid_text, struct sl_live_job *job);

/* Gets copies of logbooks, one at a time and in no particular order. A copy is valid during the
 * call, and has `rank` in [0, `size`). A rank that has not reached MPI_Init has none. */
struct sl_logbook_reader {
    void (*take)(void *context, const struct sl_logbook *logbook);
    void *context;
    bool wants_peers; /* Otherwise all from `by_peer` on is zero. */
};

/* Hosts that do not answer within a few seconds are left out. Fails with SL_ERR_NAME if the job
 * has ended. */
sl_status sl_live_read(const struct sl_live_job *job, const struct sl_logbook_reader *reader);

#endif
