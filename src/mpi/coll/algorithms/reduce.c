/* Reductions towards a root, and the allreduces that broadcast from there. */
#include "mpi/coll/algorithms/tree.h"

/* The root takes the others' operands from its neighbours outwards, which keeps their order. */
static void flat_segment(struct sl_schedule *schedule, const struct sl_call *call)
{
    struct sl_data latest = sl_operand(call), result = call->receive.base;
    if (call->rank != call->root) {
        sl_schedule_send(schedule, latest, call->root);
        return;
    }
    struct sl_data theirs = sl_scratch_like(schedule, result);
    for (int taken = 1; taken < call->size; taken++) {
        int peer = taken <= call->root ? call->root - taken : taken;
        latest = sl_fold_in(schedule, call, latest, peer, theirs, result);
    }
    sl_schedule_copy(schedule, latest, result);
}

static void binomial_segment(struct sl_schedule *schedule, const struct sl_call *call)
{
    sl_reduce_up_tree(schedule, call, SL_BINOMIAL_RADIX, sl_operand(call), call->receive.base);
}

static void knomial_segment(struct sl_schedule *schedule, const struct sl_call *call)
{
    sl_reduce_up_tree(schedule, call, SL_KNOMIAL_RADIX, sl_operand(call), call->receive.base);
}

/* Two chains, from the lowest rank and from the highest, meet at the root. */
static void chain_segment(struct sl_schedule *schedule, const struct sl_call *call)
{
    bool is_root = call->rank == call->root;
    struct sl_data latest = sl_operand(call), theirs = sl_scratch_like(schedule, latest);
    struct sl_data partial = is_root ? call->receive.base : sl_scratch_like(schedule, latest);
    int inward = call->rank < call->root ? 1 : -1;
    for (int side = -1; side <= 1; side += 2) {
        int peer = call->rank + side;
        if (peer < 0 || peer == call->size || (!is_root && side == inward))
            continue;
        latest = sl_fold_in(schedule, call, latest, peer, theirs, partial);
    }
    if (is_root)
        sl_schedule_copy(schedule, latest, partial);
    else
        sl_schedule_send(schedule, latest, call->rank + inward);
}

void sl_reduce_flat(struct sl_schedule *schedule, const struct sl_call *call)
{
    sl_in_segments(schedule, call, flat_segment);
}

void sl_reduce_binomial(struct sl_schedule *schedule, const struct sl_call *call)
{
    sl_in_segments(schedule, call, binomial_segment);
}

void sl_reduce_knomial(struct sl_schedule *schedule, const struct sl_call *call)
{
    sl_in_segments(schedule, call, knomial_segment);
}

void sl_reduce_pipeline(struct sl_schedule *schedule, const struct sl_call *call)
{
    sl_in_pipeline(schedule, call, chain_segment);
}

void sl_allreduce_flat(struct sl_schedule *schedule, const struct sl_call *call)
{
    sl_reduce_flat(schedule, call);
    sl_schedule_wait(schedule);
    sl_bcast_flat(schedule, call);
}

void sl_allreduce_binomial(struct sl_schedule *schedule, const struct sl_call *call)
{
    sl_reduce_binomial(schedule, call);
    sl_bcast_binomial(schedule, call);
}
