/* All-to-all exchanges. */
#include "mpi/coll/algorithms/patterns.h"

/* An exchange in place sets aside this much at a time, or one block if that is more. */
enum { SET_ASIDE_BYTES = 256 * SL_KIB };

/* Exchanges with the peers from `first` places away up to `end`. An empty block needs no message,
 * so a sparse exchange costs only what it moves. */
static void exchange_window(struct sl_schedule *schedule, const struct sl_call *call, int first,
                            int end)
{
    for (int distance = first; distance < end; distance++) {
        int source = sl_rank_at(call, -distance);
        if (sl_block_bytes(&call->receive, source) > 0)
            sl_schedule_receive(schedule, sl_block_for(&call->receive, source), source);
    }
    for (int distance = first; distance < end; distance++) {
        int dest = sl_rank_at(call, distance);
        if (sl_block_bytes(&call->send, dest) > 0)
            sl_schedule_send(schedule, sl_block_for(&call->send, dest), dest);
    }
}

/* In round r, the ranks that add up to r swap blocks. Ranks may wait at different rounds, but all
 * go in order, so both partners have always begun the earliest swap that is not over. */
static void swap_in_place(struct sl_schedule *schedule, const struct sl_call *call, int window)
{
    size_t mark = schedule->scratch_taken_bytes;
    sl_count aside_bytes = 0;
    int aside_count = 0;
    for (int round = 0; round < call->size; round++) {
        int partner = (round + call->size - call->rank) % call->size;
        struct sl_data block = sl_block_for(&call->receive, partner);
        sl_count bytes = sl_data_bytes(block);
        if (partner == call->rank || bytes == 0)
            continue;
        if (aside_bytes + bytes > SET_ASIDE_BYTES || aside_count == window) {
            sl_schedule_recycle_scratch(schedule, mark);
            aside_bytes = aside_count = 0;
        }
        struct sl_data aside = sl_schedule_scratch(schedule, bytes, SL_BYTE);
        aside_bytes += bytes;
        aside_count++;
        sl_schedule_copy(schedule, block, aside);
        sl_schedule_receive(schedule, block, partner);
        sl_schedule_send(schedule, aside, partner);
    }
}

static void exchange_all(struct sl_schedule *schedule, const struct sl_call *call, int window)
{
    if (sl_is_in_place(&call->send)) {
        swap_in_place(schedule, call, window);
        return;
    }
    for (int first = 1; first < call->size; first += window) {
        sl_schedule_wait(schedule);
        exchange_window(schedule, call, first, SL_MIN(first + window, call->size));
    }
    sl_schedule_copy(schedule, sl_block_for(&call->send, call->rank),
                     sl_block_for(&call->receive, call->rank));
}

void sl_alltoall_flat(struct sl_schedule *schedule, const struct sl_call *call)
{
    exchange_all(schedule, call, SL_PEERS_IN_FLIGHT);
}

void sl_alltoall_pairwise(struct sl_schedule *schedule, const struct sl_call *call)
{
    exchange_all(schedule, call, 1);
}

/* `count` blocks from block `first` on, where `block` is the first of all. */
static struct sl_data span(struct sl_data block, int first, int count)
{
    return sl_slice(block, first * block.count, count * block.count);
}

/* Returns the first of `count` packed blocks. */
static struct sl_data scratch_blocks(struct sl_schedule *schedule, int count, sl_count block_bytes)
{
    return sl_slice(sl_schedule_scratch(schedule, count * block_bytes, SL_BYTE), 0, block_bytes);
}

/* Passes on, to the rank `hop` places away, the blocks whose place has that bit set. */
static void hop_blocks(struct sl_schedule *schedule, const struct sl_call *call, int hop,
                       struct sl_data held, struct sl_data outgoing, struct sl_data incoming)
{
    int moved = 0;
    for (int first = hop; first < call->size; first += 2 * hop) {
        int count = SL_MIN(hop, call->size - first);
        sl_schedule_copy(schedule, span(held, first, count), span(outgoing, moved, count));
        moved += count;
    }
    sl_schedule_exchange(schedule, span(outgoing, 0, moved), sl_rank_at(call, hop),
                         span(incoming, 0, moved), sl_rank_at(call, -hop));
    for (int first = hop; first < call->size; first += 2 * hop) {
        int count = SL_MIN(hop, call->size - first);
        sl_schedule_copy(schedule, span(incoming, first / (2 * hop) * hop, count),
                         span(held, first, count));
    }
}

/* Place d holds a block that travels d ranks on: first this rank's own, and in the end the one
 * that was sent to it. */
void sl_alltoall_bruck(struct sl_schedule *schedule, const struct sl_call *call)
{
    struct sl_data sent = sl_is_in_place(&call->send) ? call->receive.base : call->send.base;
    sl_count block_bytes = sl_data_bytes(sent);
    struct sl_data held = scratch_blocks(schedule, call->size, block_bytes);
    struct sl_data outgoing = scratch_blocks(schedule, call->size / 2, block_bytes);
    struct sl_data incoming = scratch_blocks(schedule, call->size / 2, block_bytes);

    int later_count = call->size - call->rank;
    sl_schedule_copy(schedule, span(sent, call->rank, later_count), span(held, 0, later_count));
    sl_schedule_copy(schedule, span(sent, 0, call->rank), span(held, later_count, call->rank));
    for (int hop = 1; hop < call->size; hop *= 2)
        hop_blocks(schedule, call, hop, held, outgoing, incoming);
    for (int distance = 0; distance < call->size; distance++)
        sl_schedule_copy(schedule, span(held, distance, 1),
                         sl_block_for(&call->receive, sl_rank_at(call, -distance)));
}
