#include "mpi/coll/algorithms/patterns.h"

#include "mpi/coll/choice/selection.h"

enum {
    /* Two local segments fit in the scratch memory that is kept between runs, and in a core's
     * cache. Over a network, the round trips between segments cost more than the cache saves. */
    LOCAL_SEGMENT_BYTES = 256 * SL_KIB,
    NETWORK_SEGMENT_BYTES = SL_MIB,
    /* A pipeline's segments go without a handshake, unless they would be too many. */
    LEAST_PIPELINE_BYTES = 16 * SL_KIB,
    MOST_PIPELINE_BYTES = 64 * SL_KIB,
    USUAL_PIPELINE_SEGMENTS = 32,
    MOST_PIPELINE_SEGMENTS = 4096
};

static void write_segments(struct sl_schedule *schedule, const struct sl_call *call,
                           sl_algorithm *algorithm, sl_count segment_bytes)
{
    struct sl_data operand = sl_operand(call);
    if (sl_data_bytes(operand) <= segment_bytes) {
        algorithm(schedule, call);
        return;
    }
    sl_count segment_count = SL_MAX(segment_bytes / operand.type->size, 1);
    struct sl_call segment = *call;
    size_t mark = schedule->scratch_taken_bytes;
    for (sl_count first = 0; first < operand.count; first += segment_count) {
        sl_count count = SL_MIN(segment_count, operand.count - first);
        segment.send.base = sl_slice(operand, first, count);
        segment.receive.base = sl_slice(call->receive.base, first, count);
        algorithm(schedule, &segment);
        sl_schedule_recycle_scratch(schedule, mark);
    }
}

sl_count sl_segment_bytes(const struct sl_call *call)
{
    return call->spread.hosts > 1 ? NETWORK_SEGMENT_BYTES : LOCAL_SEGMENT_BYTES;
}

void sl_in_segments(struct sl_schedule *schedule, const struct sl_call *call,
                    sl_algorithm *algorithm)
{
    write_segments(schedule, call, algorithm, sl_segment_bytes(call));
}

sl_count sl_pipeline_segment_bytes(sl_count bytes)
{
    sl_count usual = SL_MIN(bytes / USUAL_PIPELINE_SEGMENTS, MOST_PIPELINE_BYTES);
    return SL_ROUND_UP(SL_MAX(SL_MAX(usual, bytes / MOST_PIPELINE_SEGMENTS), 1),
                       LEAST_PIPELINE_BYTES);
}

void sl_in_pipeline(struct sl_schedule *schedule, const struct sl_call *call,
                    sl_algorithm *algorithm)
{
    write_segments(schedule, call, algorithm,
                   sl_pipeline_segment_bytes(sl_data_bytes(sl_operand(call))));
}

void sl_write_part(struct sl_schedule *schedule, const struct sl_call *part, const int *ranks)
{
    size_t first_step = schedule->step_count, mark = schedule->scratch_taken_bytes;
    const struct sl_op *op = sl_is_reduction(part->collective) ? schedule->op : NULL;
    sl_algorithms[part->collective][sl_select(part, op, SL_NO_METHOD)](schedule, part);
    if (ranks)
        sl_schedule_renumber(schedule, first_step, ranks);
    sl_schedule_recycle_scratch(schedule, mark);
}
