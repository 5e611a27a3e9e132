/* Reductions whose result is dealt out in blocks. In place, the receive buffer holds the whole
 * operand, so this rank's block may be written only when all of that has been read. */
#include "mpi/coll/algorithms/shares.h"
#include "mpi/coll/algorithms/tree.h"

#include <stdlib.h>

void sl_reduce_scatter_binomial(struct sl_schedule *schedule, const struct sl_call *call)
{
    struct sl_shares shares = sl_operand_shares(call);
    struct sl_data operand = shares.whole;
    if (call->rank == 0)
        shares.whole = sl_scratch_like(schedule, operand);
    sl_reduce_up_tree(schedule, call, SL_BINOMIAL_RADIX, operand, shares.whole);
    sl_deal_from_first(schedule, call, &shares);
    free(shares.starts);
}

/* Operands arrive from ever lower ranks, and then from the highest down. Each goes on the left of
 * `lower`, which covers the ranks up to this one, or of `upper`, which covers those after it. */
void sl_reduce_scatter_pairwise(struct sl_schedule *schedule, const struct sl_call *call)
{
    struct sl_shares operand = sl_operand_shares(call);
    struct sl_data result = sl_own_result(call), lower = sl_share(&operand, call->rank);
    struct sl_data theirs = sl_scratch_like(schedule, result);
    struct sl_data upper = sl_scratch_like(schedule, result);
    struct sl_data partial =
        sl_is_in_place(&call->send) ? sl_scratch_like(schedule, result) : result;

    for (int distance = 1; distance < call->size; distance++) {
        int dest = sl_rank_at(call, distance), source = sl_rank_at(call, -distance);
        bool opens_upper = source == call->size - 1;
        sl_schedule_exchange(schedule, sl_share(&operand, dest), dest, opens_upper ? upper : theirs,
                             source);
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
    free(operand.starts);
}
