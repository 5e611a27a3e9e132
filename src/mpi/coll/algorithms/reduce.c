/* Reductions up a tree. */
#include "mpi/coll/algorithms/patterns.h"

static void reduce_segment(struct sl_schedule *schedule, const struct sl_call *call)
{
    sl_reduce_up_tree(schedule, call, sl_operand(call), call->receive.base);
}

void sl_reduce_tree(struct sl_schedule *schedule, const struct sl_call *call)
{
    sl_in_segments(schedule, call, reduce_segment);
}

void sl_allreduce_tree(struct sl_schedule *schedule, const struct sl_call *call)
{
    sl_reduce_tree(schedule, call);
    sl_bcast_tree(schedule, call);
}
