/* Reductions whose result is dealt out in blocks. In place, the receive buffer holds the whole
 * operand. A segment of the result then overwrites only that segment of the blocks and earlier
 * ones, and may be written once they have been read. */
#include "base/memory.h"
#include "mpi/coll/algorithms/shares.h"
#include "mpi/coll/algorithms/tree.h"

#include <stdlib.h>

/* Of one block. With less, the steps that copy them would outweigh the scratch memory saved. */
enum { LEAST_SEGMENT_BYTES = 16 * SL_KIB };

/* The same elements of every block, as far as a block has them. */
struct segment {
    sl_count first, most;
};

static struct segment first_segment(const struct sl_shares *operand, sl_count bytes)
{
    return (struct segment){0, SL_MAX(bytes / SL_MAX(operand->whole.type->size, 1), 1)};
}

static struct sl_data segment_of(struct sl_data block, struct segment segment)
{
    sl_count first = SL_MIN(segment.first, block.count);
    return sl_slice(block, first, SL_MIN(block.count - first, segment.most));
}

static void write_packed_segment(struct sl_schedule *schedule, const struct sl_call *call,
                                 sl_algorithm *algorithm, const struct sl_shares *operand,
                                 struct segment segment)
{
    sl_count *counts = sl_alloc((size_t)call->size * sizeof *counts), total = 0;
    for (int rank = 0; rank < call->size; rank++)
        total += counts[rank] = segment_of(sl_share(operand, rank), segment).count;
    struct sl_data packed = sl_schedule_scratch(schedule, total, operand->whole.type);
    sl_count done = 0;
    for (int rank = 0; rank < call->size; done += counts[rank++])
        sl_schedule_copy(schedule, segment_of(sl_share(operand, rank), segment),
                         sl_slice(packed, done, counts[rank]));
    struct sl_call part =
        sl_recast(*call, SL_REDUCE_SCATTER, packed, segment_of(sl_own_result(call), segment));
    part.receive.counts = counts;
    algorithm(schedule, &part);
    free(counts);
}

void sl_in_segments_of_blocks(struct sl_schedule *schedule, const struct sl_call *call,
                              sl_algorithm *algorithm)
{
    struct sl_shares operand = sl_operand_shares(call);
    struct segment segment =
        first_segment(&operand, SL_MAX(sl_segment_bytes(call) / call->size, LEAST_SEGMENT_BYTES));
    sl_count longest = sl_longest_share(&operand);
    size_t mark = schedule->scratch_taken_bytes;
    if (longest <= segment.most || sl_data_bytes(operand.whole) <= sl_segment_bytes(call)) {
        algorithm(schedule, call);
    } else {
        for (; segment.first < longest; segment.first += segment.most) {
            write_packed_segment(schedule, call, algorithm, &operand, segment);
            sl_schedule_recycle_scratch(schedule, mark);
        }
    }
    free(operand.starts);
}

static void reduce_and_deal(struct sl_schedule *schedule, const struct sl_call *call)
{
    struct sl_shares shares = sl_operand_shares(call);
    struct sl_data operand = shares.whole;
    if (call->rank == 0)
        shares.whole = sl_scratch_like(schedule, operand);
    sl_reduce_up_tree(schedule, call, SL_BINOMIAL_RADIX, operand, shares.whole);
    sl_deal_from_first(schedule, call, &shares);
    free(shares.starts);
}

void sl_reduce_scatter_binomial(struct sl_schedule *schedule, const struct sl_call *call)
{
    sl_in_segments_of_blocks(schedule, call, reduce_and_deal);
}

/* Operands arrive from ever lower ranks, and then from the highest down. Each goes on the left of
 * `lower`, which covers the ranks up to this one, or of `upper`, which covers those after it. */
static void exchange_segment(struct sl_schedule *schedule, const struct sl_call *call,
                             const struct sl_shares *operand, struct segment segment)
{
    struct sl_data result = segment_of(sl_own_result(call), segment);
    struct sl_data lower = segment_of(sl_share(operand, call->rank), segment);
    struct sl_data theirs = sl_scratch_like(schedule, result);
    struct sl_data upper = sl_scratch_like(schedule, result);
    struct sl_data partial =
        sl_is_in_place(&call->send) ? sl_scratch_like(schedule, result) : result;

    for (int distance = 1; distance < call->size; distance++) {
        int dest = sl_rank_at(call, distance), source = sl_rank_at(call, -distance);
        bool opens_upper = source == call->size - 1;
        sl_schedule_exchange(schedule, segment_of(sl_share(operand, dest), segment), dest,
                             opens_upper ? upper : theirs, source);
        if (source < call->rank) {
            sl_schedule_reduce(schedule, theirs, lower, partial);
            lower = partial;
        } else if (!opens_upper) {
            sl_schedule_reduce(schedule, theirs, upper, upper);
        }
    }
    if (call->rank == call->size - 1)
        sl_schedule_copy(schedule, lower, result);
    else
        sl_schedule_reduce(schedule, lower, upper, result);
}

void sl_reduce_scatter_pairwise(struct sl_schedule *schedule, const struct sl_call *call)
{
    struct sl_shares operand = sl_operand_shares(call);
    struct segment segment = first_segment(&operand, sl_segment_bytes(call));
    sl_count longest = sl_longest_share(&operand);
    size_t mark = schedule->scratch_taken_bytes;
    exchange_segment(schedule, call, &operand, segment);
    while ((segment.first += segment.most) < longest) {
        sl_schedule_recycle_scratch(schedule, mark);
        exchange_segment(schedule, call, &operand, segment);
    }
    free(operand.starts);
}
