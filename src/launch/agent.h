/* An agent: the parent of some of a host's ranks. It holds their descriptors, and passes what they
 * do to the front, which makes every decision.
 *
 * It outlives its parent, the front or a relay, just long enough to kill all that descends from its
 * ranks. */
#ifndef SL_LAUNCH_AGENT_H
#define SL_LAUNCH_AGENT_H
#include "launch/rank.h"

/* How many ranks one agent can serve within the limit on open files. */
int sl_agent_capacity(void);

/* Turns a new child into the agent of these ranks. */
_Noreturn void sl_agent_run(const struct sl_plan *plan, const struct sl_heritage *heritage,
                            int link_fd, struct sl_ranks ranks);

#endif
