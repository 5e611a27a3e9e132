/* What a run has counted. All are whole numbers, so their sums are the same in any order. */
#ifndef SL_SIM_ENGINE_RESULT_H
#define SL_SIM_ENGINE_RESULT_H
#include "sim/topology/topology.h"

/* Latencies are counted in bins of 1/64 of a power of two. */
enum { SIM_BIN_BITS = 6, SIM_LATENCY_BINS = 64 << SIM_BIN_BITS };

/* Packets that reached their nodes, other than overhead. */
struct sim_deliveries {
    int64_t packets, bytes, hops, detours;
    int64_t latency_ns, latency_rest_ps; /* Their sum, in two parts so that it cannot overflow. */
};

struct sim_link_counts {
    int64_t bytes;            /* Sent while figures were taken. */
    int64_t peak_queue_bytes; /* Likewise. */
};

struct sim_counts {
    /* Over the whole run. The first is the sum of the next three. */
    int64_t injected, delivered, dropped, in_flight;
    int64_t hops;

    /* While figures were taken. */
    struct sim_deliveries measured;
    int64_t packet_ns; /* The packets in flight, integrated over time. */
    int64_t latency_bins[SIM_LATENCY_BINS];
};

struct sim_result {
    const struct sim_topology *topology;
    int64_t end_ps, measured_ps;
    struct sim_counts counts;
    struct sim_link_counts *links; /* By port. */
    int64_t *source_bytes; /* By node: what was delivered of its packets. -1 if it is no sender. */
    struct sim_deliveries *timeline; /* By interval. */
};

void sim_result_destroy(struct sim_result *result);

/* Each of these is 0 if there is nothing to take it from. */
double sim_mean_latency_ns(const struct sim_deliveries *deliveries);
double sim_mean_hops(const struct sim_deliveries *deliveries);
double sim_detoured_fraction(const struct sim_deliveries *deliveries);

/* The latency that this fraction of the packets did not exceed, within 1%. */
double sim_latency_quantile_ns(const struct sim_result *result, double fraction);

/* Of the senders. */
struct sim_loads {
    double mean, least;
    double fairness; /* Jain's index: 1 if all are equal. */
};
struct sim_loads sim_accepted_loads(const struct sim_result *result);

/* The fraction of the time in which a port was sending. */
double sim_link_load(const struct sim_result *result, int port);

static inline int sim_latency_bin(int64_t ps)
{
    int shift = 63 - __builtin_clzll((uint64_t)ps | 1 << SIM_BIN_BITS) - SIM_BIN_BITS;
    return (shift << SIM_BIN_BITS) + (int)(ps >> shift);
}

#endif
