/* Allgathers. The blocks may differ in length. */
#include "mpi/coll/algorithms/patterns.h"

static struct sl_data block_at(const struct sl_call *call, int distance)
{
    return sl_block_for(&call->receive, sl_rank_at(call, distance));
}

static struct sl_data contribution(const struct sl_call *call)
{
    return sl_is_in_place(&call->send) ? block_at(call, 0) : call->send.base;
}

void sl_allgather_flat(struct sl_schedule *schedule, const struct sl_call *call)
{
    for (int distance = 1; distance < call->size; distance++) {
        sl_schedule_receive(schedule, block_at(call, -distance), sl_rank_at(call, -distance));
        sl_schedule_send(schedule, contribution(call), sl_rank_at(call, distance));
        sl_pace(schedule, distance);
    }
    sl_schedule_copy(schedule, contribution(call), block_at(call, 0));
}

void sl_allgather_ring(struct sl_schedule *schedule, const struct sl_call *call)
{
    sl_schedule_copy(schedule, contribution(call), block_at(call, 0));
    for (int round = 0; round < call->size - 1; round++)
        sl_schedule_exchange(schedule, block_at(call, -round), sl_rank_at(call, 1),
                             block_at(call, -round - 1), sl_rank_at(call, -1));
}

/* The bytes in this rank's block and those after it, `count` in all. */
static sl_count bytes_ahead(const struct sl_call *call, int count)
{
    if (!call->receive.counts)
        return count * sl_data_bytes(call->receive.base);
    sl_count bytes = 0;
    for (int distance = 0; distance < count; distance++)
        bytes += sl_data_bytes(block_at(call, distance));
    return bytes;
}

/* `packed` holds every block, from this rank's on. Blocks that adjoin are copied together. */
static void unpack_rotated(struct sl_schedule *schedule, const struct sl_call *call,
                           struct sl_data packed)
{
    sl_count offset = 0;
    for (int distance = 0; distance < call->size;) {
        struct sl_data run = block_at(call, distance++);
        while (distance < call->size &&
               sl_data_coincide(block_at(call, distance), sl_slice(run, run.count, 0)))
            run.count += block_at(call, distance++).count;
        sl_schedule_copy(schedule, sl_slice(packed, offset, sl_data_bytes(run)), run);
        offset += sl_data_bytes(run);
    }
}

/* Each round doubles the blocks that a rank holds, with those of the rank just past them. */
void sl_allgather_bruck(struct sl_schedule *schedule, const struct sl_call *call)
{
    struct sl_data packed = sl_schedule_scratch(schedule, bytes_ahead(call, call->size), SL_BYTE);
    sl_schedule_copy(schedule, contribution(call), sl_slice(packed, 0, bytes_ahead(call, 1)));
    for (int held = 1; held < call->size; held *= 2) {
        int moved = SL_MIN(held, call->size - held);
        sl_count held_bytes = bytes_ahead(call, held);
        sl_count arriving_bytes = bytes_ahead(call, held + moved) - held_bytes;
        sl_schedule_exchange(schedule, sl_slice(packed, 0, bytes_ahead(call, moved)),
                             sl_rank_at(call, -held), sl_slice(packed, held_bytes, arriving_bytes),
                             sl_rank_at(call, held));
    }
    unpack_rotated(schedule, call, packed);
}
