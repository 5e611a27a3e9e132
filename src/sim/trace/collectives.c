/* Puts the members' calls of each collective together. */
#include "mpi/coll/choice/catalogue.h"
#include "sim/trace/calls.h"

#include <inttypes.h>

static int compare_by_member(const void *first, const void *second)
{
    const struct sim_part *a = first, *b = second;
    return a->context != b->context ? SIM_ORDER(a->context, b->context)
           : a->member != b->member ? SIM_ORDER(a->member, b->member)
                                    : SIM_ORDER(a->op, b->op);
}

static int compare_by_call(const void *first, const void *second)
{
    const struct sim_part *a = first, *b = second;
    return a->context != b->context   ? SIM_ORDER(a->context, b->context)
           : a->ordinal != b->ordinal ? SIM_ORDER(a->ordinal, b->ordinal)
                                      : SIM_ORDER(a->member, b->member);
}

static bool has_one_size(enum sl_collective collective)
{
    return collective != SL_GATHERV && collective != SL_SCATTERV && collective != SL_ALLGATHERV &&
           collective != SL_REDUCE_SCATTER && collective != SL_ALLTOALLV &&
           collective != SL_NEIGHBOR_ALLTOALL;
}

static sl_status check_part(const struct sim_trace *trace, const struct sim_part *part,
                            const struct sim_part *first, uint32_t size)
{
    bool differs = part->root != first->root ||
                   (has_one_size(part->collective) && part->bytes != first->bytes);
    if (part->collective != first->collective || (differs && !part->remote.count))
        return sl_fail(SL_ERR_OTHER, "member %d has another collective, root or size",
                       part->member);
    if (part->collective == SL_ALLTOALLV && part->bytes && !part->out.count)
        return sl_fail(SL_ERR_OTHER, "it does not list its blocks");
    for (uint32_t i = 0; i < part->out.count; i++)
        if ((uint32_t)trace->blocks.items[part->out.first + i].member >=
            (part->remote.count ? part->remote.count : size))
            return sl_fail(SL_ERR_OTHER, "a block is for no member");
    return SL_OK;
}

/* Each member has recorded only the blocks that it sends. */
static void list_incoming(struct sim_trace *trace, struct sim_part *parts, uint32_t size)
{
    for (uint32_t from = 0; from < size; from++)
        for (uint32_t i = 0; i < parts[from].out.count; i++)
            parts[parts[from].remote.first +
                  (uint32_t)trace->blocks.items[parts[from].out.first + i].member]
                .in.count++;
    for (uint32_t to = 0; to < size; to++) {
        parts[to].in.first = (uint32_t)trace->blocks.count;
        for (; parts[to].in.count; parts[to].in.count--)
            SIM_APPEND(trace->blocks) = (struct sim_block){0};
    }
    for (uint32_t from = 0; from < size; from++) {
        for (uint32_t i = 0; i < parts[from].out.count; i++) {
            struct sim_block block = trace->blocks.items[parts[from].out.first + i];
            struct sim_part *to = &parts[parts[from].remote.first + (uint32_t)block.member];
            trace->blocks.items[to->in.first + to->in.count++] =
                (struct sim_block){block.bytes, (int)(from - to->remote.first)};
        }
    }
}

static sl_status join(struct sim_trace *trace, size_t first, uint32_t size)
{
    struct sim_part *parts = &trace->parts.items[first];
    sl_status status = SL_OK;
    for (uint32_t i = 0; i < size && status == SL_OK; i++) {
        if (first + i == trace->parts.count || parts[i].context != parts->context ||
            parts[i].ordinal != parts->ordinal || parts[i].member != (int)i)
            return sl_fail(SL_ERR_OTHER, "member %" PRIu32 " never finishes it", i);
        status = check_part(trace, &parts[i], parts, size);
        trace->ops.items[parts[i].op].part = first + i;
    }
    if (status == SL_OK)
        list_incoming(trace, parts, size);
    return status;
}

sl_status sim_join_collectives(struct sim_builder *builder, size_t first_part)
{
    struct sim_trace *trace = builder->trace;
    size_t count = trace->parts.count - first_part;
    if (count == 0)
        return SL_OK;
    struct sim_part *parts = &trace->parts.items[first_part];
    qsort(parts, count, sizeof *parts, compare_by_member);
    for (size_t i = 1; i < count; i++)
        if (parts[i].context == parts[i - 1].context && parts[i].member == parts[i - 1].member)
            parts[i].ordinal = parts[i - 1].ordinal + 1;
    qsort(parts, count, sizeof *parts, compare_by_call);
    for (size_t i = 0; i < count;) {
        struct sim_span group = trace->groups.items[parts[i].group];
        sl_status status = join(trace, first_part + i, group.count);
        if (status != SL_OK)
            return sim_fail_at(status, "the %s that is call %" PRIu32 " of rank %d",
                               sl_collective_names[parts[i].collective],
                               trace->ops.items[parts[i].op].origin,
                               trace->members.items[group.first + (uint32_t)parts[i].member] -
                                   builder->job->first_rank);
        i += group.count;
    }
    return SL_OK;
}
