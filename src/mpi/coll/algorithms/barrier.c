/* Barriers. */
#include "mpi/coll/algorithms/patterns.h"

void sl_barrier_dissemination(struct sl_schedule *schedule, const struct sl_call *call)
{
    for (int distance = 1; distance < call->size; distance *= 2)
        sl_schedule_exchange(schedule, sl_no_data(), sl_rank_at(call, distance), sl_no_data(),
                             sl_rank_at(call, -distance));
}

void sl_barrier_flat(struct sl_schedule *schedule, const struct sl_call *call)
{
    struct sl_rank_blocks nothing = {.base = sl_no_data()};
    struct sl_call signal = {
        .rank = call->rank, .size = call->size, .root = 0, .send = nothing, .receive = nothing};
    sl_gather_flat(schedule, &signal);
    sl_schedule_wait(schedule);
    sl_scatter_flat(schedule, &signal);
}
