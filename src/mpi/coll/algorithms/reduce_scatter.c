/* Reductions whose result is dealt out in blocks. In place, the receive buffer holds the whole
 * operand, so this rank's block may be written only when all of that has been read. */
#include "mpi/coll/algorithms/patterns.h"

static sl_count count_of(const struct sl_call *call, int rank)
{
    return call->receive.counts ? call->receive.counts[rank] : call->receive.base.count;
}

/* The elements in the blocks before this rank's. */
static sl_count offset_of(const struct sl_call *call, int rank)
{
    sl_count offset = 0;
    for (int earlier = 0; earlier < rank; earlier++)
        offset += count_of(call, earlier);
    return offset;
}

static struct sl_data own_result(const struct sl_call *call)
{
    return sl_slice(call->receive.base, 0, count_of(call, call->rank));
}

void sl_reduce_scatter_tree(struct sl_schedule *schedule, const struct sl_call *call)
{
    struct sl_data operand = sl_slice(sl_operand(call), 0, offset_of(call, call->size));
    if (call->rank != 0) {
        sl_reduce_up_tree(schedule, call, operand, sl_no_data());
        sl_schedule_receive(schedule, own_result(call), 0);
        return;
    }
    struct sl_data whole = sl_schedule_scratch(schedule, operand.count, operand.type);
    sl_reduce_up_tree(schedule, call, operand, whole);
    sl_count offset = count_of(call, 0);
    for (int peer = 1; peer < call->size; peer++) {
        sl_schedule_send(schedule, sl_slice(whole, offset, count_of(call, peer)), peer);
        sl_pace(schedule, peer);
        offset += count_of(call, peer);
    }
    sl_schedule_copy(schedule, sl_slice(whole, 0, count_of(call, 0)), own_result(call));
}

/* Operands arrive from ever lower ranks, and then from the highest down. Each goes on the left of
 * `lower`, which covers the ranks up to this one, or of `upper`, which covers those after it. */
void sl_reduce_scatter_pairwise(struct sl_schedule *schedule, const struct sl_call *call)
{
    struct sl_data operand = sl_operand(call), result = own_result(call);
    struct sl_data theirs = sl_schedule_scratch(schedule, result.count, result.type);
    struct sl_data upper = sl_schedule_scratch(schedule, result.count, result.type);
    struct sl_data partial = sl_is_in_place(&call->send)
                                 ? sl_schedule_scratch(schedule, result.count, result.type)
                                 : result;
    sl_count offset = offset_of(call, call->rank);
    struct sl_data lower = sl_slice(operand, offset, result.count);

    for (int distance = 1; distance < call->size; distance++) {
        int dest = sl_rank_at(call, distance), source = sl_rank_at(call, -distance);
        offset = dest == 0 ? 0 : offset + count_of(call, dest - 1);
        bool opens_upper = source == call->size - 1;
        sl_schedule_exchange(schedule, sl_slice(operand, offset, count_of(call, dest)), dest,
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
