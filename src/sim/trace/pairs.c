#include "sim/trace/pairs.h"

#include "sim/base/map.h"
#include "sim/trace/schedules.h"

struct sums {
    SIM_ARRAY(struct sim_rank_pair) pairs;
    struct sim_map places; /* From 1. */
};

static void add(struct sums *sums, int from, int to, int64_t bytes)
{
    if (from == to || bytes == 0)
        return;
    struct sim_entry *place = sim_map_enter(&sums->places, sim_key_of(from, to, 0, 0));
    if (!place->number || !sums->pairs.items) {
        SIM_APPEND(sums->pairs) = (struct sim_rank_pair){from, to, 0};
        place->number = (int64_t)sums->pairs.count;
    }
    sums->pairs.items[place->number - 1].bytes += (double)bytes;
}

static void add_op(struct sums *sums, struct sim_schedules *schedules, int rank,
                   const struct sim_op *op)
{
    if (op->kind == SIM_SEND || op->kind == SIM_ACCESS)
        add(sums, rank, op->peer, op->bytes);
    if (op->kind == SIM_ACCESS)
        add(sums, op->peer, rank, op->fetched_bytes);
    if (op->kind != SIM_COLLECTIVE)
        return;
    struct sl_schedule schedule;
    sim_schedule_write(schedules, &schedules->trace->parts.items[op->part], &schedule);
    for (size_t i = 0; i < schedule.step_count; i++)
        if (schedule.steps[i].action == SL_STEP_SEND)
            add(sums, rank, schedule.steps[i].peer, sl_data_bytes(schedule.steps[i].from));
    sl_schedule_destroy(&schedule);
}

static int compare_pairs(const void *first, const void *second)
{
    const struct sim_rank_pair *a = first, *b = second;
    return a->from != b->from ? SIM_ORDER(a->from, b->from) : SIM_ORDER(a->to, b->to);
}

struct sim_rank_pair *sim_trace_pairs(const struct sim_trace *trace, const int *nodes,
                                      size_t *count)
{
    struct sums sums = {0};
    struct sim_schedules schedules = sim_schedules_open(trace, nodes);
    for (int rank = 0; rank < trace->rank_count; rank++)
        for (uint32_t i = 0; i < trace->rank_ops[rank].count; i++)
            add_op(&sums, &schedules, rank, &trace->ops.items[trace->rank_ops[rank].first + i]);
    sim_schedules_close(&schedules);
    sim_map_clear(&sums.places);
    SIM_SORT(sums.pairs, compare_pairs);
    *count = sums.pairs.count;
    return sums.pairs.items;
}
