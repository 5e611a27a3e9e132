/* An agent: the parent of a run of ranks. It holds their descriptors, and passes what they do to
 * the front, which makes every decision.
 *
 * It outlives the front just long enough to kill all that descends from its ranks. */
#ifndef SL_LAUNCH_AGENT_H
#define SL_LAUNCH_AGENT_H
#include "launch/rank.h"

/* How many ranks one agent can serve within the limit on open files. */
int sl_agent_capacity(void);

/* Turns a new child of the front into the agent of `rank_count` ranks. */
_Noreturn void sl_agent_run(const struct sl_plan *plan, const struct sl_heritage *heritage,
                            int link_fd, int first_rank, int rank_count);

#endif
