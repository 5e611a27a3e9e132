/* One run of the packet engine. Its result depends on the setup alone, and not on how many
 * processes share it. Runs have no state in common. */
#ifndef SL_SIM_ENGINE_RUN_H
#define SL_SIM_ENGINE_RUN_H
#include "sim/engine/parts.h"
#include "sim/engine/peers.h"
#include "sim/engine/result.h"

enum { SIM_MOST_QUEUES = 32, SIM_MOST_ENGINE_PORTS = 1 << 21 };

/* Either way a packet takes up the buffer of its input's lane until it leaves the switch. */
enum sim_queueing {
    SIM_OUTPUT_QUEUES, /* It waits at its output, so only packets for that one delay it. */
    SIM_INPUT_QUEUES   /* It waits behind all that came before it in its lane. */
};

struct sim_switches {
    int64_t delay_ps;      /* From a packet's first byte coming to its first byte leaving. */
    int packet_bytes;      /* Of the longest packet. */
    int mean_packet_bytes; /* 0 for the same. */
    int buffer_bytes;      /* Of each lane of an input. 0 is twice what keeps its link busy. */
    int priority_count;    /* A link has a lane for each virtual channel of each. 0 means 1. */
    enum sim_queueing queueing;
    bool stores_packets; /* The delay starts at a packet's last byte. */

    /* Each may be NULL. */
    struct sim_flow_control *flow_control;
    struct sim_arbiter *arbiter;
    struct sim_marker *marker;
};

struct sim_setup {
    const struct sim_topology *topology;
    struct sim_routing *routing;
    struct sim_workload *workload;
    struct sim_switches switches;
    uint64_t seed;

    /* Figures are taken from the first until the second. With an end of SIM_NEVER the run lasts
     * until nothing is left to happen. */
    int64_t warm_ps, end_ps;
    int64_t drain_ps; /* If not 0, figures end here, and the run goes on. */
    /* The result's timeline, from time 0. It may have no intervals. */
    int64_t interval_ps;
    int interval_count;

    const struct sim_peers *peers; /* NULL for this process alone. */
    /* Called often, if not NULL. The fraction is negative if nobody knows it. */
    void (*show_progress)(double fraction, int64_t now_ps);
};

/* Fails if the setup is impossible. */
sl_status sim_setup_check(const struct sim_setup *setup);

/* Fails as that does, or if the network deadlocks, a packet cannot be accounted for, or the
 * workload fails. Every process gets the whole result. */
sl_status sim_run(const struct sim_setup *setup, struct sim_result *result);

#endif
