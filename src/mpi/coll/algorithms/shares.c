#include "mpi/coll/algorithms/shares.h"

#include "base/memory.h"

sl_count *sl_new_starts(int count)
{
    return sl_alloc_zeroed((size_t)count + 1, sizeof(sl_count));
}

struct sl_shares sl_operand_shares(const struct sl_call *call)
{
    struct sl_shares shares = {sl_operand(call), call->size, NULL};
    shares.whole.count = call->receive.base.count * call->size;
    if (!call->receive.counts)
        return shares;
    shares.starts = sl_new_starts(call->size);
    for (int rank = 0; rank < call->size; rank++)
        shares.starts[rank + 1] = shares.starts[rank] + call->receive.counts[rank];
    shares.whole.count = shares.starts[call->size];
    return shares;
}

void sl_deal_from_first(struct sl_schedule *schedule, const struct sl_call *call,
                        const struct sl_shares *result)
{
    if (call->rank != 0) {
        sl_schedule_receive(schedule, sl_own_result(call), 0);
        return;
    }
    for (int peer = 1; peer < call->size; peer++) {
        sl_schedule_send(schedule, sl_share(result, peer), peer);
        sl_pace(schedule, peer);
    }
    sl_schedule_copy(schedule, sl_share(result, 0), sl_own_result(call));
}

static struct sl_data block_at(const struct sl_rank_blocks *blocks, const int *order, int place)
{
    return sl_block_for(blocks, order ? order[place] : place);
}

/* The blocks from `*place` on that adjoin, as one. Moves `*place` past them. */
static struct sl_data take_run(const struct sl_rank_blocks *blocks, const int *order, int count,
                               int *place)
{
    if (!blocks->counts && !order) {
        *place = count;
        return sl_slice(blocks->base, 0, count * blocks->base.count);
    }
    struct sl_data run = block_at(blocks, order, (*place)++);
    for (; *place < count; ++*place) {
        struct sl_data next = block_at(blocks, order, *place);
        if (run.count == 0)
            run = next;
        else if (next.count == 0 || sl_data_coincide(next, sl_slice(run, run.count, 0)))
            run.count += next.count;
        else
            break;
    }
    return run;
}

/* Whether the blocks are their own packed form. If so, `bytes` gets that. */
static bool lie_packed(const struct sl_rank_blocks *blocks, const int *order, int count,
                       struct sl_data *bytes)
{
    int place = 0;
    struct sl_data run = take_run(blocks, order, count, &place);
    *bytes = (struct sl_data){run.address + (uintptr_t)run.type->true_lb, sl_data_bytes(run),
                              SL_BYTE, run.in_scratch};
    return place == count && run.type->dense;
}

struct sl_shares sl_packed_place(struct sl_schedule *schedule, const struct sl_rank_blocks *blocks,
                                 const int *order, int count)
{
    struct sl_shares place = {.count = count,
                              .starts = blocks->counts ? sl_new_starts(count) : NULL};
    for (int i = 0; place.starts && i < count; i++)
        place.starts[i + 1] = place.starts[i] + sl_data_bytes(block_at(blocks, order, i));
    sl_count bytes = place.starts ? place.starts[count] : count * sl_data_bytes(blocks->base);
    if (!lie_packed(blocks, order, count, &place.whole))
        place.whole = sl_schedule_scratch(schedule, bytes, SL_BYTE);
    return place;
}

static void copy_runs(struct sl_schedule *schedule, const struct sl_rank_blocks *blocks,
                      const int *order, const struct sl_shares *place, bool is_packing)
{
    if (lie_packed(blocks, order, place->count, &(struct sl_data){0}))
        return;
    for (int end = 0; end < place->count;) {
        int first = end;
        struct sl_data run = take_run(blocks, order, place->count, &end);
        struct sl_data packed = sl_shares_from(place, first, end);
        sl_schedule_copy(schedule, is_packing ? run : packed, is_packing ? packed : run);
    }
}

void sl_pack_blocks(struct sl_schedule *schedule, const struct sl_rank_blocks *blocks,
                    const int *order, const struct sl_shares *place)
{
    copy_runs(schedule, blocks, order, place, true);
}

void sl_unpack_blocks(struct sl_schedule *schedule, const struct sl_rank_blocks *blocks,
                      const int *order, const struct sl_shares *place)
{
    sl_schedule_wait(schedule);
    copy_runs(schedule, blocks, order, place, false);
}
