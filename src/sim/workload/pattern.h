/* Who sends to whom. */
#ifndef SL_SIM_WORKLOAD_PATTERN_H
#define SL_SIM_WORKLOAD_PATTERN_H
#include "sim/topology/topology.h"

/* Each node sends to a random one of `span` nodes in a row, and with some chance to a hot one. */
struct sim_pattern {
    int *first; /* By node. -1 for one that is silent. */
    int span;
    int hot_node;
    double hot_share;
};

/* Fails with a list of the right names. */
sl_status sim_pattern_check_name(const char *name);

sl_status sim_pattern_make(const char *text, const struct sim_topology *topology, uint64_t seed,
                           struct sim_pattern *pattern);
void sim_pattern_destroy(struct sim_pattern *pattern);

static inline bool sim_pattern_sends(const struct sim_pattern *pattern, int node)
{
    return pattern->first[node] >= 0;
}

/* -1 for a silent node. */
int sim_pattern_destination(const struct sim_pattern *pattern, int node, uint64_t *random);

#endif
