/* Replays traces on the packet engine, after TraceR. */
#ifndef SL_SIM_REPLAY_REPLAY_H
#define SL_SIM_REPLAY_REPLAY_H
#include "sim/base/options.h"
#include "sim/engine/run.h"
#include "sim/workload/seating.h"

enum sim_transport { SIM_RDMA, SIM_TCP };

/* All that it points to is borrowed. */
struct sim_replay_choices {
    const char *traces, *model; /* Paths. The second may be NULL. */
    struct sim_seating seating;
    int eager_bytes; /* 0 for the library's own limits. */
    int transport;   /* An enum sim_transport. */
    double local_gbps;
    int64_t local_latency_ps;

    /* If not NULL, these stand in for `traces` and `seating`. */
    const struct sim_trace *trace;
    const int *nodes; /* By rank. */
};

/* Their offsets are in that struct. */
extern const struct sim_option sim_replay_options[];

/* Gives the setup its workload, and a run that lasts until the jobs are over. If any rank never
 * ends, that run fails and says what the rank waits for. */
sl_status sim_replay_make(const struct sim_replay_choices *choices, struct sim_setup *setup);

#endif
