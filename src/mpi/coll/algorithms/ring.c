/* Reductions around a ring. Each share starts at a different rank, so the operation must commute.
 */
#include "mpi/coll/algorithms/shares.h"

#include <stdlib.h>

/* Leaves this rank's share of the result in `out`, which is that share of the operand, or apart. */
static void reduce_around(struct sl_schedule *schedule, const struct sl_call *call,
                          const struct sl_shares *operand, struct sl_data out)
{
    struct sl_data even = sl_schedule_scratch(schedule, sl_longest_share(operand), out.type);
    struct sl_data odd = call->size > 2 ? sl_scratch_like(schedule, even) : even;

    struct sl_data latest = sl_share(operand, sl_rank_at(call, -1));
    for (int round = 2; round <= call->size; round++) {
        struct sl_data own = sl_share(operand, sl_rank_at(call, -round));
        struct sl_data theirs = sl_slice(round % 2 ? odd : even, 0, own.count);
        sl_schedule_exchange(schedule, latest, sl_rank_at(call, 1), theirs, sl_rank_at(call, -1));
        latest = round == call->size ? out : theirs;
        sl_schedule_reduce(schedule, own, theirs, latest);
    }
    sl_schedule_copy(schedule, latest, out);
}

void sl_reduce_scatter_ring(struct sl_schedule *schedule, const struct sl_call *call)
{
    struct sl_shares operand = sl_operand_shares(call);
    struct sl_data result = sl_own_result(call);
    struct sl_data out = sl_is_in_place(&call->send) ? sl_scratch_like(schedule, result) : result;
    reduce_around(schedule, call, &operand, out);
    sl_schedule_copy(schedule, out, result);
    free(operand.starts);
}

static void allreduce_segment(struct sl_schedule *schedule, const struct sl_call *call)
{
    struct sl_shares operand = {sl_operand(call), call->size, NULL};
    struct sl_shares result = {call->receive.base, call->size, NULL};
    reduce_around(schedule, call, &operand, sl_share(&result, call->rank));
    for (int round = 0; round < call->size - 1; round++)
        sl_schedule_exchange(schedule, sl_share(&result, sl_rank_at(call, -round)),
                             sl_rank_at(call, 1), sl_share(&result, sl_rank_at(call, -round - 1)),
                             sl_rank_at(call, -1));
}

void sl_allreduce_ring(struct sl_schedule *schedule, const struct sl_call *call)
{
    sl_in_segments(schedule, call, allreduce_segment);
}
