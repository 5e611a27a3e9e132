/* The inside of the workload, which only this folder sees. Every process knows all flows. A flow's
 * sender belongs to its source, and its counts are written by one end each. */
#ifndef SL_SIM_FLOW_WORKLOAD_STATE_H
#define SL_SIM_FLOW_WORKLOAD_STATE_H
#include "sim/flow_workload/flows.h"

/* What decides a packet's priority. */
enum sim_ranking { SIM_EQUAL, SIM_BY_SOURCE, SIM_BY_REMAINING, SIM_BY_SENT, SIM_BY_DEADLINE };

/* A timer's token is flow * SIM_ALARMS + alarm. */
enum sim_alarm { SIM_SEND_ALARM, SIM_LOSS_ALARM, SIM_START_ALARM, SIM_ALARMS };

/* Nothing but int64_t, so that processes can add them up. */
struct sim_flow_counts {
    int64_t finished_ps;
    /* While figures were taken: by the source, */
    int64_t lost, acked, acked_bytes, marked, validated, rtt_ns;
    /* and by the destination. */
    int64_t received, reordered, latency_ns;
};

struct sim_connection {
    struct sim_flow flow;
    int64_t base_rtt_ps, alone_ps;
    int next_of_source;        /* -1 ends the list. */
    uint32_t expected_number;  /* The destination's: one after the highest that it has seen. */
    struct sim_sender *sender; /* While it runs. */
};

struct sim_flows {
    struct sim_workload workload;
    const struct sim_setup *setup;
    struct sim_flow_options options;
    const char *pattern; /* NULL for a script. */
    double offered_load; /* 0 unless the flows arrive at random. */
    int64_t until_ps;    /* When figures are no longer taken. */

    const struct sim_controller *controller;
    int first_window_bytes; /* 0 for what an idle path holds. */
    int paces_windows;
    int ranking, level_count;
    double patience; /* A deadline allows so many times what a flow takes alone. 0 for none. */
    struct sim_arbiter *arbiter;
    struct sim_marker *marker;

    int count;
    size_t room;
    struct sim_connection *connections;
    struct sim_flow_counts *counts;
    int *first_of_source;          /* By node. */
    bool *offers_load;             /* By node. It may still have drawn no flow. */
    int awaited_count, done_count; /* In this process. */
};

static inline bool sim_flows_are_counted(const struct sim_flows *flows, int64_t now_ps)
{
    return now_ps >= flows->setup->warm_ps && now_ps < flows->until_ps;
}

static inline int64_t sim_deadline_ps(const struct sim_flows *flows,
                                      const struct sim_connection *connection)
{
    return connection->flow.start_ps + (int64_t)(flows->patience * (double)connection->alone_ps);
}

/* plan.c: which flows there are. The second may change the setup's warm-up. */
void sim_flows_add(struct sim_flows *flows, struct sim_flow flow);
sl_status sim_flows_plan(struct sim_flows *flows, const char *pattern, double load,
                         struct sim_setup *setup);

/* sender.c */
void sim_sender_on_timer(struct sim_flows *flows, struct sim_network *network, uint32_t token);
void sim_sender_on_sent(struct sim_flows *flows, struct sim_network *network,
                        const struct sim_packet *packet);
/* An acknowledgement or a notice. */
void sim_sender_on_news(struct sim_flows *flows, struct sim_network *network,
                        const struct sim_packet *packet);
void sim_sender_free(struct sim_sender *sender);

/* figures.c. A burst is counted until its last flow is done. */
int64_t sim_flows_counted_until_ps(const struct sim_flows *flows);
void sim_flows_report(const struct sim_workload *workload, json_t *figures);

#endif
