#include "mpi/p2p/callers.h"

#include "mpi/op/op.h"
#include "stream/offload.h"
#include "stream/owner.h"

static bool threads_may_call;

bool sl_p2p_has_one_caller(void)
{
    return !threads_may_call || sl_visitor_count <= 1;
}

bool sl_p2p_expects_threads(void)
{
    return threads_may_call;
}

void sl_p2p_expect_threads(void)
{
    threads_may_call = true;
}

bool sl_agent_may_reduce(const struct sl_op *op)
{
    return sl_offload.pieces == SL_OFFLOAD_COLLECTIVES &&
           (!op || sl_object_is_predefined(&op->object) || threads_may_call);
}
