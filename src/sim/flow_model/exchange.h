/* A demand as packets: all transfers begin at once, and a node sends a packet of each in turn. */
#ifndef SL_SIM_FLOW_MODEL_EXCHANGE_H
#define SL_SIM_FLOW_MODEL_EXCHANGE_H
#include "sim/engine/run.h"
#include "sim/flow_model/demand.h"

/* For a run with no set end. `nodes` is by rank. It keeps neither them nor the demand, and reports
 * the last delivery as `run_time_ns`. */
struct sim_workload *sim_exchange_make(const struct sim_demand *demand, const int *nodes,
                                       int node_count);

#endif
