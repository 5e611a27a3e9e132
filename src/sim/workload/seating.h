/* Which node each rank runs on. */
#ifndef SL_SIM_WORKLOAD_SEATING_H
#define SL_SIM_WORKLOAD_SEATING_H
#include "sim/base/options.h"
#include "sim/topology/topology.h"
#include "sim/trace/trace.h"

/* Zeroed, it gives each rank the next node for computing. The texts are borrowed. */
struct sim_seating {
    const char *node_list, *hostfile, *names;
    int ranks_per_node;
    bool needs_names;     /* Only nodes that a hostfile can name may have ranks. */
    bool takes_all_types; /* Also nodes that are not for computing. */
};

/* Their offsets are in that struct. */
extern const struct sim_option sim_seating_options[];

/* Fills in `nodes`, by rank. Without a hostfile, each job begins on a node of its own. */
sl_status sim_seat_ranks(const struct sim_seating *seating, const struct sim_topology *topology,
                         uint64_t seed, const struct sim_job *jobs, size_t job_count, int *nodes);

#endif
