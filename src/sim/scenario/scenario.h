/* A run as a user describes it. Its texts are borrowed. */
#ifndef SL_SIM_SCENARIO_SCENARIO_H
#define SL_SIM_SCENARIO_SCENARIO_H
#include "sim/base/options.h"
#include "sim/flow_workload/flows.h"
#include "sim/replay/replay.h"
#include "sim/workload/synthetic.h"

struct sim_scenario {
    const char *topology, *node_types;
    const char *routing; /* NULL for the topology's plainest. */
    struct sim_cabling cabling;
    int seed;

    int64_t delay_ps;
    int packet_bytes, buffer_bytes;
    int queueing, stores_packets;
    const char *links;

    struct sim_synthetic synthetic;
    struct sim_flow_options flows; /* They take the pattern and the load from the above. */
    struct sim_flow_script script;
    int64_t warm_ps, duration_ps; /* Negative for the default. */
    int interval_count;

    struct sim_replay_choices replay; /* With a trace, in place of the synthetic traffic. */
};

/* What any model of the network needs, what any run of packets does, and the rest of `run`'s. */
extern const struct sim_option sim_network_options[], sim_timing_options[], sim_packet_options[];

struct sim_scenario sim_scenario_default(void);

/* Changes the scenario by options with a blank between words. It cuts up and borrows the text. */
sl_status sim_scenario_read(struct sim_scenario *scenario, char *options);

/* The one that it names, or else the topology's plainest. */
const char *sim_scenario_routing(const struct sim_scenario *scenario,
                                 const struct sim_topology *topology);

/* Makes the topology, with its node types, and the routing. */
sl_status sim_scenario_wire(const struct sim_scenario *scenario, struct sim_topology **topology,
                            struct sim_routing **routing);

#endif
