/* Starting one rank's process.
 *
 * A rank leads a process group of its own. So a signal reaches it once, from its agent, whoever
 * else the terminal sends it to, and reaches the children of a wrapper too. */
#ifndef SL_LAUNCH_RANK_H
#define SL_LAUNCH_RANK_H
#include "base/shelf.h"
#include "base/status.h"
#include "launch/link.h"
#include "launch/plan.h"

#include <signal.h>

/* Shell scripts redirect the descriptors below this one as they please. */
enum { SL_LOWEST_INHERITED_FD = 10 };

/* What the ranks take over from mpiexec as it was started. */
struct sl_heritage {
    sigset_t blocked_signals;
    int input; /* Rank 0's standard input. */
};

/* Our ends of a rank's connections. They never block. */
struct sl_rank_process {
    pid_t pid;
    int pmi;
    int output[SL_STREAM_COUNT];
};

/* Returns once the program runs. Fails as sl_programs_prepare does if it cannot be executed.
 * Rewrites the PMI variables and the ticket in the program's environment. */
sl_status sl_rank_start(const struct sl_plan *plan, const struct sl_heritage *heritage, int rank,
                        struct sl_slot slot, struct sl_rank_process *process);

#endif
