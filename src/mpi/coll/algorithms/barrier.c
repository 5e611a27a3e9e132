/* Barriers. Most are another collective with no data, whose empty messages are still sent. */
#include "mpi/coll/algorithms/patterns.h"

void sl_barrier_dissemination(struct sl_schedule *schedule, const struct sl_call *call)
{
    for (int distance = 1; distance < call->size; distance *= 2)
        sl_schedule_exchange(schedule, sl_no_data(), sl_rank_at(call, distance), sl_no_data(),
                             sl_rank_at(call, -distance));
}

static void signal_by(sl_algorithm *algorithm, struct sl_schedule *schedule,
                      const struct sl_call *call)
{
    struct sl_call signal = sl_recast(*call, SL_BARRIER, sl_no_data(), sl_no_data());
    algorithm(schedule, &signal);
    sl_schedule_wait(schedule);
}

void sl_barrier_flat(struct sl_schedule *schedule, const struct sl_call *call)
{
    signal_by(sl_gather_flat, schedule, call);
    signal_by(sl_bcast_flat, schedule, call);
}

void sl_barrier_knomial(struct sl_schedule *schedule, const struct sl_call *call)
{
    signal_by(sl_gather_knomial, schedule, call);
    signal_by(sl_bcast_knomial, schedule, call);
}

void sl_barrier_doubling(struct sl_schedule *schedule, const struct sl_call *call)
{
    signal_by(sl_allreduce_doubling, schedule, call);
}
