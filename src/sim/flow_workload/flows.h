/* A workload of flows: transfers from end to end, with acknowledgements, pacing, retransmission and
 * a congestion controller each. Acknowledgements have priority 0, and data the priorities after. */
#ifndef SL_SIM_FLOW_WORKLOAD_FLOWS_H
#define SL_SIM_FLOW_WORKLOAD_FLOWS_H
#include "sim/engine/run.h"
#include "sim/flow_workload/controller.h"

enum { SIM_MOST_FLOWS = 1000000 };

/* Any member after the two nodes may be 0. */
struct sim_flow {
    int source, destination;
    int64_t bytes;             /* 0 for one that always has more. */
    int64_t start_ps, stop_ps; /* It sends nothing from the second on. */
    int packet_bytes;
    float load; /* Its packets are born at random, and fill this much of its source's link. */
};

/* The options' texts, or NULL. */
struct sim_flow_options {
    const char *flows, *congestion, *marking, *priorities, *outputs;
};

/* What an experiment may put in the place of an option. */
struct sim_flow_script {
    const struct sim_flow *flows;
    int count;
    const struct sim_controller *controller;
};

/* Sets the setup's workload, priorities, arbiter and marker. Flows begin until its end, and if all
 * have a length, the run then lasts until they are done. The setup must not move. */
sl_status sim_flows_make(const struct sim_flow_options *options, struct sim_flow_script script,
                         const char *pattern, double load, struct sim_setup *setup);

/* Some of a run's flows. Zeros leave none out. */
struct sim_flow_choice {
    int first, count;
    int64_t above_bytes, most_bytes;
};

/* Of the time in which figures were taken. Each is 0 if there is nothing to take it from. */
struct sim_flow_figures {
    double goodput_gbps, fairness; /* Jain's index of the flows' goodputs. */
    double rtt_ns, base_rtt_ns;    /* Means over the packets. */
    double latency_ns;             /* From a packet's birth until it arrives. */
    double lost_fraction, reordered_fraction, marked_fraction, validated_fraction;

    /* Of the flows that began in that time and finished. One is done when all is acknowledged. */
    int finished_count;
    double mean_completion_ns, p99_completion_ns;
    double mean_slowdown; /* Its time over what it would take alone, at its source's full rate. */
    double late_fraction;
};

/* Once the run is over. */
struct sim_flow_figures sim_flows_sum_up(const struct sim_workload *workload,
                                         struct sim_flow_choice choice);

#endif
