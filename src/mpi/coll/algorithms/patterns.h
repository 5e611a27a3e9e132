/* What several algorithms share: pacing, segments, the order of operands, and writing one
 * collective as a part of another. */
#ifndef SL_MPI_COLL_ALGORITHMS_PATTERNS_H
#define SL_MPI_COLL_ALGORITHMS_PATTERNS_H
#include "mpi/coll/algorithms/algorithms.h"

/* The rank `distance` places on, or back if that is negative. At most one lap. */
static inline int sl_rank_at(const struct sl_call *call, int distance)
{
    int rank = call->rank + distance;
    return rank < 0 ? rank + call->size : rank >= call->size ? rank - call->size : rank;
}

/* Call after the transfers with the peer at each distance: it waits often enough to keep within
 * SL_PEERS_IN_FLIGHT. */
static inline void sl_pace(struct sl_schedule *schedule, int distance)
{
    if (distance % SL_PEERS_IN_FLIGHT == 0)
        sl_schedule_wait(schedule);
}

/* This rank's operand in a reduction. */
static inline struct sl_data sl_operand(const struct sl_call *call)
{
    return sl_is_in_place(&call->send) ? call->receive.base : call->send.base;
}

/* This rank's block in a gather or an allgather. */
static inline struct sl_data sl_contribution(const struct sl_call *call)
{
    return sl_is_in_place(&call->send) ? sl_block_for(&call->receive, call->rank) : call->send.base;
}

static inline struct sl_data sl_scratch_like(struct sl_schedule *schedule, struct sl_data data)
{
    return sl_schedule_scratch(schedule, data.count, data.type);
}

/* out = `own` op `theirs`, or the reverse if `peer` comes before this rank. It may overwrite
 * `theirs`. */
static inline void sl_reduce_in_order(struct sl_schedule *schedule, const struct sl_call *call,
                                      struct sl_data own, int peer, struct sl_data theirs,
                                      struct sl_data out)
{
    if (peer < call->rank)
        sl_schedule_reduce(schedule, theirs, own, out);
    else
        sl_schedule_reduce(schedule, own, theirs, out);
}

/* The same, once `theirs` has been received from the peer. Returns `out`. */
static inline struct sl_data sl_fold_in(struct sl_schedule *schedule, const struct sl_call *call,
                                        struct sl_data own, int peer, struct sl_data theirs,
                                        struct sl_data out)
{
    sl_schedule_receive(schedule, theirs, peer);
    sl_schedule_wait(schedule);
    sl_reduce_in_order(schedule, call, own, peer, theirs, out);
    return out;
}

/* Writes a reduction as a series of shorter ones, which bounds its scratch memory and lets ranks
 * work on different segments at once. */
void sl_in_segments(struct sl_schedule *schedule, const struct sl_call *call,
                    sl_algorithm *algorithm);
sl_count sl_segment_bytes(const struct sl_call *call);

/* The same, in the short segments that keep every link of a chain busy. */
void sl_in_pipeline(struct sl_schedule *schedule, const struct sl_call *call,
                    sl_algorithm *algorithm);
sl_count sl_pipeline_segment_bytes(sl_count bytes);

/* Writes a collective by the algorithm that the rules choose, and then a wait. Its peer i is
 * ranks[i], or just i where that is NULL. */
void sl_write_part(struct sl_schedule *schedule, const struct sl_call *part, const int *ranks);

/* The same call, as another collective from one buffer to another. */
static inline struct sl_call sl_recast(struct sl_call call, enum sl_collective collective,
                                       struct sl_data send, struct sl_data receive)
{
    call.collective = collective;
    call.send = (struct sl_rank_blocks){.base = send};
    call.receive = (struct sl_rank_blocks){.base = receive};
    return call;
}

#endif
