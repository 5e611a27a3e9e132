/* Prefix reductions. Data flows only towards higher ranks. */
#include "mpi/coll/algorithms/patterns.h"

/* Scans among the ranks from `first` on. After the round at each distance, a rank's result covers
 * twice that many ranks. */
static void scan_from(struct sl_schedule *schedule, const struct sl_call *call, int first,
                      struct sl_data latest, struct sl_data theirs)
{
    struct sl_data result = call->receive.base;
    for (int distance = 1; distance < call->size - first; distance *= 2) {
        bool receives = call->rank - distance >= first;
        if (receives)
            sl_schedule_receive(schedule, theirs, call->rank - distance);
        if (call->rank + distance < call->size)
            sl_schedule_send(schedule, latest, call->rank + distance);
        sl_schedule_wait(schedule);
        if (receives) {
            sl_schedule_reduce(schedule, theirs, latest, result);
            latest = result;
        }
    }
    sl_schedule_copy(schedule, latest, result);
}

static struct sl_data scratch_vector(struct sl_schedule *schedule, const struct sl_call *call)
{
    return sl_scratch_like(schedule, call->receive.base);
}

static void send_on(struct sl_schedule *schedule, const struct sl_call *call, struct sl_data data)
{
    if (call->rank + 1 < call->size)
        sl_schedule_send(schedule, data, call->rank + 1);
}

/* Also waits for what was sent before. */
static struct sl_data receive_from_previous(struct sl_schedule *schedule,
                                            const struct sl_call *call)
{
    struct sl_data theirs = scratch_vector(schedule, call);
    sl_schedule_receive(schedule, theirs, call->rank - 1);
    sl_schedule_wait(schedule);
    return theirs;
}

static void scan_segment(struct sl_schedule *schedule, const struct sl_call *call)
{
    scan_from(schedule, call, 0, sl_operand(call), scratch_vector(schedule, call));
}

/* Moves every operand up one rank, and scans those. */
static void exscan_segment(struct sl_schedule *schedule, const struct sl_call *call)
{
    send_on(schedule, call, sl_operand(call));
    if (call->rank == 0)
        return;
    struct sl_data shifted = receive_from_previous(schedule, call);
    scan_from(schedule, call, 1, shifted, scratch_vector(schedule, call));
}

void sl_scan_doubling(struct sl_schedule *schedule, const struct sl_call *call)
{
    sl_in_segments(schedule, call, scan_segment);
}

void sl_exscan_doubling(struct sl_schedule *schedule, const struct sl_call *call)
{
    sl_in_segments(schedule, call, exscan_segment);
}

static void scan_link(struct sl_schedule *schedule, const struct sl_call *call)
{
    struct sl_data result = call->receive.base;
    if (call->rank == 0)
        sl_schedule_copy(schedule, sl_operand(call), result);
    else
        sl_schedule_reduce(schedule, receive_from_previous(schedule, call), sl_operand(call),
                           result);
    send_on(schedule, call, result);
}

static void exscan_link(struct sl_schedule *schedule, const struct sl_call *call)
{
    if (call->rank == 0) {
        send_on(schedule, call, sl_operand(call));
        return;
    }
    struct sl_data prefix = receive_from_previous(schedule, call);
    if (call->rank + 1 < call->size) {
        struct sl_data onward = scratch_vector(schedule, call);
        sl_schedule_reduce(schedule, prefix, sl_operand(call), onward);
        send_on(schedule, call, onward);
    }
    sl_schedule_copy(schedule, prefix, call->receive.base);
}

void sl_scan_pipeline(struct sl_schedule *schedule, const struct sl_call *call)
{
    sl_in_pipeline(schedule, call, scan_link);
}

void sl_exscan_pipeline(struct sl_schedule *schedule, const struct sl_call *call)
{
    sl_in_pipeline(schedule, call, exscan_link);
}
