/* The agents of one host, as their parent sees them: the front, or on another host the relay. */
#ifndef SL_LAUNCH_CREW_H
#define SL_LAUNCH_CREW_H
#include "launch/rank.h"

#include <poll.h>

/* Set the first group of members, and zero the rest. */
struct sl_crew {
    const struct sl_plan *plan;
    struct sl_listener listener; /* Gets what the agents say, and SL_FAILED if one dies. */

    struct sl_crew_member {
        pid_t pid;
        struct sl_launch_link link;
    } * agents;
    int agent_count, linked_count, ranks_per_agent;
    bool ending;
};

/* Forks agents for the plan's ranks on this host. They close the `private_fds`, as a copy would
 * hide their parent's death. If rank 0 is here, its input is closed, as it now has a copy. */
void sl_crew_start(struct sl_crew *crew, struct sl_heritage *heritage, const int *private_fds,
                   size_t private_count);

/* Queues an SL_PMI_REPLY for its rank's agent, and sends anything else to all at once. */
void sl_crew_tell(struct sl_crew *crew, struct sl_link_message message);

/* Says what to poll for, in one entry for each agent. */
void sl_crew_watch(struct sl_crew *crew, struct pollfd *watched);

void sl_crew_serve(struct sl_crew *crew, const struct pollfd *watched);

#endif
