/* Another host, as the front sees it: a carrier, and through it a link to that host's relay.
 *
 * Nothing is sent before the relay has greeted us, since a login script might read it. Nothing that
 * arrives is passed on unless it is well formed and about one of that host's ranks. */
#ifndef SL_LAUNCH_REMOTE_H
#define SL_LAUNCH_REMOTE_H
#include "launch/carrier.h"
#include "launch/link.h"
#include "launch/pulse.h"

#include <poll.h>

enum { SL_REMOTE_WATCHES = 3 };

enum sl_remote_state { SL_REMOTE_GONE, SL_REMOTE_CALLED, SL_REMOTE_LINKED, SL_REMOTE_PARTING };

/* Set the first group of members, and zero the rest. */
struct sl_remote {
    const struct sl_plan *plan;
    const struct sl_planned_host *host;
    struct sl_listener listener; /* Gets what the host's agents say, and the news if it is lost. */
    int input;                   /* What rank 0 is to read, if it runs there; or -1. */

    enum sl_remote_state state;
    bool has_greeted;
    struct sl_carrier carrier;
    struct sl_launch_link link;
    struct sl_pulse pulse;
    struct sl_buffer noise; /* The last that the carrier and the login scripts have said. */
    bool input_in_flight;
    const char *fault; /* While parting: what went wrong, or NULL after a farewell. */
    int64_t parted_ns; /* While parting: when to stop waiting for the carrier. */
};

void sl_remote_start(struct sl_remote *remote);

/* Queues an SL_PMI_REPLY, and sends anything else at once. SL_END gives up a host that has not
 * answered yet. */
void sl_remote_tell(struct sl_remote *remote, struct sl_link_message message);

/* Says what to poll for, and returns when to call again at the latest. */
int64_t sl_remote_watch(struct sl_remote *remote, struct pollfd watched[SL_REMOTE_WATCHES]);

void sl_remote_serve(struct sl_remote *remote, const struct pollfd watched[SL_REMOTE_WATCHES]);

#endif
