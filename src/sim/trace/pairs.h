/* Who sends how much to whom. */
#ifndef SL_SIM_TRACE_PAIRS_H
#define SL_SIM_TRACE_PAIRS_H
#include "sim/trace/trace.h"

struct sim_rank_pair {
    int from, to;
    double bytes;
};

/* Each pair of different ranks that has any bytes, once, by sender and then by receiver. The
 * caller frees the result. `nodes` has each rank's, which the choice of a collective's algorithm
 * rests on; with NULL, no two share one. */
struct sim_rank_pair *sim_trace_pairs(const struct sim_trace *trace, const int *nodes,
                                      size_t *count);

#endif
