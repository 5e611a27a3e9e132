/* A trace's collectives as messages, by the code with which the library chooses and writes its own
 * schedules. The process's tuning table and SLUICE_ALGORITHM therefore count. */
#ifndef SL_SIM_TRACE_SCHEDULES_H
#define SL_SIM_TRACE_SCHEDULES_H
#include "mpi/coll/call.h"
#include "sim/trace/trace.h"

struct sim_schedules {
    const struct sim_trace *trace;
    const int *nodes;
    struct sim_layout {
        struct sl_spread spread; /* With no hosts until it is first needed. */
        struct sl_host_map *map;
    } * layouts; /* By group. */
};

/* `nodes` has each rank's. With NULL, no two share one. */
struct sim_schedules sim_schedules_open(const struct sim_trace *trace, const int *nodes);
void sim_schedules_close(struct sim_schedules *schedules);

/* Its peers are the trace's ranks. Release it with sl_schedule_destroy. */
void sim_schedule_write(struct sim_schedules *schedules, const struct sim_part *part,
                        struct sl_schedule *schedule);

#endif
