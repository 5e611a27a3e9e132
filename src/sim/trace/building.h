/* What the readers of the formats share. Each adds one job to a trace, rank by rank. */
#ifndef SL_SIM_TRACE_BUILDING_H
#define SL_SIM_TRACE_BUILDING_H
#include "sim/trace/trace.h"

struct sim_need {
    uint32_t from;
    struct sim_edge edge;
};

struct sim_builder {
    struct sim_trace *trace;
    struct sim_job *job;
    uint32_t first_op; /* Of the rank that is being built. */
    SIM_ARRAY(struct sim_need) needs;
};

/* `text` has a NUL after its length. Any bytes are safe. */
sl_status sim_goal_parse(struct sim_builder *builder, const char *text, size_t length);
sl_status sim_otf2_read(struct sim_builder *builder, const char *anchor_path);

/* Release the builder even after a failure. */
struct sim_builder sim_builder_open(struct sim_trace *trace, const char *path);
void sim_builder_close(struct sim_builder *builder);

sl_status sim_build_ranks(struct sim_builder *builder, int64_t count);

/* Returns its number. */
uint32_t sim_build_op(struct sim_builder *builder, struct sim_op op);
void sim_build_need(struct sim_builder *builder, uint32_t op, uint32_t needed, bool needs_end);

/* Gives the operations since the last call to this rank of the job. */
sl_status sim_build_rank(struct sim_builder *builder, int rank);

/* Puts a place before the text of the failure, if it is one. */
sl_status sim_fail_at(sl_status status, const char *format, ...) SL_PRINTF(2);

#endif
