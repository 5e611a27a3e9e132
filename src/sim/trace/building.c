#include "sim/trace/building.h"

#include <inttypes.h>
#include <stdio.h>

enum { MOST_ITEMS = INT32_MAX };

struct sim_builder sim_builder_open(struct sim_trace *trace, const char *path)
{
    struct sim_job *job = &SIM_APPEND(trace->jobs);
    *job = (struct sim_job){.path = sl_copy_text(path), .first_rank = trace->rank_count};
    return (struct sim_builder){.trace = trace, .job = job, .first_op = (uint32_t)trace->ops.count};
}

void sim_builder_close(struct sim_builder *builder)
{
    free(builder->needs.items);
}

sl_status sim_build_ranks(struct sim_builder *builder, int64_t count)
{
    struct sim_trace *trace = builder->trace;
    if (count > SIM_MOST_RANKS - trace->rank_count)
        return sl_fail(SL_ERR_OTHER,
                       "%" PRId64 " ranks are too many; all jobs together may have %d", count,
                       SIM_MOST_RANKS);
    builder->job->rank_count = (int)count;
    trace->rank_ops = sl_grow_zeroed(trace->rank_ops, trace->rank_count,
                                     trace->rank_count + (int)count, sizeof *trace->rank_ops);
    trace->rank_count += (int)count;
    return SL_OK;
}

uint32_t sim_build_op(struct sim_builder *builder, struct sim_op op)
{
    SIM_APPEND(builder->trace->ops) = op;
    return (uint32_t)builder->trace->ops.count - 1;
}

void sim_build_need(struct sim_builder *builder, uint32_t op, uint32_t needed, bool needs_end)
{
    SIM_APPEND(builder->needs) = (struct sim_need){needed, {op, needs_end}};
}

static int compare_needs(const void *first, const void *second)
{
    const struct sim_need *a = first, *b = second;
    return a->from != b->from ? SIM_ORDER(a->from, b->from) : SIM_ORDER(a->edge.to, b->edge.to);
}

sl_status sim_build_rank(struct sim_builder *builder, int rank)
{
    struct sim_trace *trace = builder->trace;
    if (trace->ops.count + trace->edges.count + builder->needs.count + 2 * trace->blocks.count >
        MOST_ITEMS)
        return sl_fail(SL_ERR_OTHER, "there may be at most %d operations and dependencies",
                       MOST_ITEMS);
    SIM_SORT(builder->needs, compare_needs);
    uint32_t first = builder->first_op, end = (uint32_t)trace->ops.count;
    int64_t computing_ps = 0;
    for (uint32_t i = first, need = 0; i < end; i++) {
        struct sim_op *op = &trace->ops.items[i];
        op->first_edge = (uint32_t)trace->edges.count;
        for (; need < builder->needs.count && builder->needs.items[need].from == i; need++)
            SIM_APPEND(trace->edges) = builder->needs.items[need].edge;
        trace->has_wildcards |= op->kind == SIM_RECEIVE && (op->peer < 0 || op->tag < 0);
        if (op->kind == SIM_COMPUTE && (computing_ps += op->ps) > SIM_MOST_COMPUTING_PS)
            return sl_fail(SL_ERR_OTHER, "a rank may compute for at most %" PRId64 " s",
                           SIM_MOST_COMPUTING_PS / SIM_S);
    }
    trace->rank_ops[builder->job->first_rank + rank] = (struct sim_span){first, end - first};
    builder->first_op = end;
    builder->needs.count = 0;
    return SL_OK;
}

sl_status sim_fail_at(sl_status status, const char *format, ...)
{
    if (status == SL_OK)
        return status;
    char place[SL_FAILURE_TEXT_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(place, sizeof place, format, arguments);
    va_end(arguments);
    return sl_fail(status, "%s: %s", place, sl_failure_text());
}
