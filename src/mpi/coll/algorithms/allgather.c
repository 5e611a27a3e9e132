/* Allgathers. The blocks may differ in length. */
#include "mpi/coll/algorithms/cube.h"
#include "mpi/coll/algorithms/shares.h"
#include "mpi/coll/algorithms/tree.h"

#include <stdlib.h>

static struct sl_data block_at(const struct sl_call *call, int distance)
{
    return sl_block_for(&call->receive, sl_rank_at(call, distance));
}

void sl_allgather_flat(struct sl_schedule *schedule, const struct sl_call *call)
{
    for (int distance = 1; distance < call->size; distance++) {
        sl_schedule_receive(schedule, block_at(call, -distance), sl_rank_at(call, -distance));
        sl_schedule_send(schedule, sl_contribution(call), sl_rank_at(call, distance));
        sl_pace(schedule, distance);
    }
    sl_schedule_copy(schedule, sl_contribution(call), block_at(call, 0));
}

void sl_allgather_ring(struct sl_schedule *schedule, const struct sl_call *call)
{
    sl_schedule_copy(schedule, sl_contribution(call), block_at(call, 0));
    for (int round = 0; round < call->size - 1; round++)
        sl_schedule_exchange(schedule, block_at(call, -round), sl_rank_at(call, 1),
                             block_at(call, -round - 1), sl_rank_at(call, -1));
}

/* A way to complete all ranks' packed blocks, of which each has its own. */
typedef void packed_allgather(struct sl_schedule *schedule, const struct sl_call *call,
                              const struct sl_shares *packed);

static void in_packed_form(struct sl_schedule *schedule, const struct sl_call *call,
                           packed_allgather *allgather)
{
    struct sl_shares packed = sl_packed_place(schedule, &call->receive, NULL, call->size);
    sl_schedule_copy(schedule, sl_contribution(call), sl_share(&packed, call->rank));
    allgather(schedule, call, &packed);
    sl_unpack_blocks(schedule, &call->receive, NULL, &packed);
    free(packed.starts);
}

static struct sl_data blocks_of(const struct sl_shares *packed, struct sl_subtree ranks)
{
    return sl_shares_from(packed, ranks.first, ranks.first + ranks.size);
}

static void up_and_down(struct sl_schedule *schedule, const struct sl_call *call,
                        const struct sl_shares *packed)
{
    struct sl_tree_place tree;
    sl_find_place_in_tree(call, SL_BINOMIAL_RADIX, &tree);
    for (int i = 0; i < tree.child_count; i++)
        sl_schedule_receive(schedule, blocks_of(packed, tree.children[i]), tree.children[i].leader);
    sl_schedule_wait(schedule);
    if (tree.parent != SL_PROC_NULL)
        sl_schedule_send(schedule, blocks_of(packed, tree.own), tree.parent);
    sl_schedule_wait(schedule);
    sl_send_down_tree(schedule, &tree, packed->whole);
}

void sl_allgather_binomial(struct sl_schedule *schedule, const struct sl_call *call)
{
    in_packed_form(schedule, call, up_and_down);
}

/* The blocks of the `count` corners that differ from this one only in lower bits. */
static struct sl_data blocks_near(const struct sl_shares *packed, const struct sl_cube *cube,
                                  int corner, int count)
{
    int first = corner / count * count;
    return sl_shares_from(packed, sl_cube_first_rank(cube, first),
                          sl_cube_first_rank(cube, first + count));
}

static void double_up(struct sl_schedule *schedule, const struct sl_call *call,
                      const struct sl_shares *packed)
{
    struct sl_cube cube = sl_cube_of(call);
    if (cube.sits_out) {
        sl_schedule_send(schedule, sl_share(packed, call->rank), cube.mate);
        sl_schedule_wait(schedule);
        sl_schedule_receive(schedule, packed->whole, cube.mate);
        return;
    }
    if (cube.mate != SL_PROC_NULL)
        sl_schedule_receive(schedule, sl_share(packed, cube.mate), cube.mate);
    sl_schedule_wait(schedule);
    for (int bit = 1; bit < cube.size; bit *= 2) {
        int partner = sl_cube_partner(&cube, bit);
        sl_schedule_exchange(schedule, blocks_near(packed, &cube, cube.corner, bit), partner,
                             blocks_near(packed, &cube, cube.corner ^ bit, bit), partner);
    }
    if (cube.mate != SL_PROC_NULL)
        sl_schedule_send(schedule, packed->whole, cube.mate);
}

void sl_allgather_doubling(struct sl_schedule *schedule, const struct sl_call *call)
{
    in_packed_form(schedule, call, double_up);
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
    sl_schedule_copy(schedule, sl_contribution(call), sl_slice(packed, 0, bytes_ahead(call, 1)));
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
