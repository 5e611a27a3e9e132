/* Neighbourhood collectives. All transfers begin at once: no other order is safe on every graph. */
#include "mpi/coll/algorithms/algorithms.h"
#include "mpi/comm/topology.h"

void sl_neighbor_flat(struct sl_schedule *schedule, const struct sl_call *call)
{
    const struct sl_topology *topology = call->topology;
    /* Both neighbours along a dimension of a grid may be one rank. What that sends downwards, which
     * it does first, comes from above. */
    int swap = topology->kind == SL_CART;
    for (int i = 0; i < topology->source_count; i++)
        if (topology->sources[i ^ swap] != SL_PROC_NULL && sl_block_bytes(&call->receive, i ^ swap))
            sl_schedule_receive(schedule, sl_block_for(&call->receive, i ^ swap),
                                topology->sources[i ^ swap]);
    for (int i = 0; i < topology->dest_count; i++) {
        struct sl_data block = call->collective == SL_NEIGHBOR_ALLGATHER
                                   ? call->send.base
                                   : sl_block_for(&call->send, i);
        if (topology->dests[i] != SL_PROC_NULL && sl_data_bytes(block) > 0)
            sl_schedule_send(schedule, block, topology->dests[i]);
    }
}
