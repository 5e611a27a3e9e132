/* Reductions over the hypercube: recursive doubling, and Rabenseifner's halving.
 *
 * Distances grow from 1, so a partial result always covers a run of ranks, and the operands keep
 * their order. Halving therefore leaves each corner with the share that its bits name in reverse.
 */
#include "base/memory.h"
#include "mpi/coll/algorithms/cube.h"
#include "mpi/coll/algorithms/shares.h"

#include <stdlib.h>

/* A stand-in's buffers. */
struct buffers {
    struct sl_data latest; /* The operand, until there is a partial result. */
    struct sl_data partial;
    struct sl_data theirs;
    sl_count *starts; /* Of a share for each corner, or NULL for even ones. */
};

/* Takes in the mate's operand, if there is a mate. At most `most_arriving` elements come at once
 * from any other rank. */
static struct buffers enter_cube(struct sl_schedule *schedule, const struct sl_call *call,
                                 const struct sl_cube *cube, struct sl_data operand,
                                 struct sl_data partial, sl_count most_arriving)
{
    bool has_mate = cube->mate != SL_PROC_NULL;
    struct buffers buffers = {
        operand, partial,
        sl_schedule_scratch(schedule, has_mate ? partial.count : most_arriving, partial.type),
        NULL};
    if (has_mate)
        buffers.latest = sl_fold_in(schedule, call, operand, cube->mate, buffers.theirs, partial);
    if (call->size == 1)
        sl_schedule_copy(schedule, operand, partial);
    return buffers;
}

/* The first share that a corner answers for once it has halved across the bits below `end_bit`. */
static int first_share(const struct sl_cube *cube, int corner, int end_bit)
{
    int first = 0;
    for (int bit = 1; bit < end_bit; bit *= 2)
        first += corner & bit ? cube->size / (2 * bit) : 0;
    return first;
}

/* The part of `whole` that a corner answers for once it has halved across `bit`. */
static struct sl_data piece(struct sl_data whole, sl_count *starts, const struct sl_cube *cube,
                            int corner, int bit)
{
    int first = first_share(cube, corner, 2 * bit);
    return sl_shares_from(&(struct sl_shares){whole, cube->size, starts}, first,
                          first + cube->size / (2 * bit));
}

static sl_count longer_half(struct sl_data whole, const struct sl_cube *cube)
{
    return cube->size == 1 ? 0 : piece(whole, NULL, cube, 0, 1).count;
}

/* Leaves each corner with its share of the result. */
static void halve(struct sl_schedule *schedule, const struct sl_call *call,
                  const struct sl_cube *cube, struct buffers buffers)
{
    for (int bit = 1; bit < cube->size; bit *= 2) {
        int partner = sl_cube_partner(cube, bit);
        struct sl_data kept = piece(buffers.latest, buffers.starts, cube, cube->corner, bit);
        struct sl_data given = piece(buffers.latest, buffers.starts, cube, cube->corner ^ bit, bit);
        struct sl_data theirs = sl_slice(buffers.theirs, 0, kept.count);
        sl_schedule_exchange(schedule, given, partner, theirs, partner);
        sl_reduce_in_order(schedule, call, kept, partner, theirs,
                           piece(buffers.partial, buffers.starts, cube, cube->corner, bit));
        buffers.latest = buffers.partial;
    }
}

static void halve_evenly(struct sl_schedule *schedule, const struct sl_call *call,
                         const struct sl_cube *cube, struct sl_data partial)
{
    halve(schedule, call, cube,
          enter_cube(schedule, call, cube, sl_operand(call), partial, longer_half(partial, cube)));
}

static void gather_pieces(struct sl_schedule *schedule, const struct sl_cube *cube,
                          struct sl_data whole)
{
    int away_from_root = cube->corner ^ sl_cube_corner_of(cube, cube->root);
    for (int bit = cube->size / 2; bit > 0; bit /= 2) {
        int partner = sl_cube_partner(cube, bit);
        if (away_from_root & bit) {
            sl_schedule_wait(schedule);
            sl_schedule_send(schedule, piece(whole, NULL, cube, cube->corner, bit), partner);
            return;
        }
        sl_schedule_receive(schedule, piece(whole, NULL, cube, cube->corner ^ bit, bit), partner);
    }
}

static void reduce_by_halving(struct sl_schedule *schedule, const struct sl_call *call)
{
    struct sl_cube cube = sl_cube_of(call);
    if (cube.sits_out) {
        sl_schedule_send(schedule, sl_operand(call), cube.mate);
        return;
    }
    struct sl_data partial = call->receive.base;
    if (call->rank != call->root)
        partial = sl_scratch_like(schedule, partial);
    halve_evenly(schedule, call, &cube, partial);
    gather_pieces(schedule, &cube, partial);
}

/* A way for the stand-ins to bring the whole result into the receive buffer of each. */
typedef void cube_allreduce(struct sl_schedule *schedule, const struct sl_call *call,
                            const struct sl_cube *cube);

/* Partners apply the operation to the same operands in the same order, and so get the same bits. */
static void double_up(struct sl_schedule *schedule, const struct sl_call *call,
                      const struct sl_cube *cube)
{
    struct sl_data result = call->receive.base;
    struct buffers buffers =
        enter_cube(schedule, call, cube, sl_operand(call), result, result.count);
    for (int bit = 1; bit < cube->size; bit *= 2) {
        int partner = sl_cube_partner(cube, bit);
        sl_schedule_exchange(schedule, buffers.latest, partner, buffers.theirs, partner);
        sl_reduce_in_order(schedule, call, buffers.latest, partner, buffers.theirs, result);
        buffers.latest = result;
    }
}

static void halve_and_share(struct sl_schedule *schedule, const struct sl_call *call,
                            const struct sl_cube *cube)
{
    struct sl_data result = call->receive.base;
    halve_evenly(schedule, call, cube, result);
    for (int bit = cube->size / 2; bit > 0; bit /= 2) {
        int partner = sl_cube_partner(cube, bit);
        sl_schedule_exchange(schedule, piece(result, NULL, cube, cube->corner, bit), partner,
                             piece(result, NULL, cube, cube->corner ^ bit, bit), partner);
    }
}

static void allreduce_over_cube(struct sl_schedule *schedule, const struct sl_call *call,
                                cube_allreduce *method)
{
    struct sl_cube cube = sl_cube_of(call);
    if (cube.sits_out) {
        sl_schedule_send(schedule, sl_operand(call), cube.mate);
        sl_schedule_wait(schedule);
        sl_schedule_receive(schedule, call->receive.base, cube.mate);
        return;
    }
    method(schedule, call, &cube);
    if (cube.mate != SL_PROC_NULL)
        sl_schedule_send(schedule, call->receive.base, cube.mate);
}

static void allreduce_by_halving(struct sl_schedule *schedule, const struct sl_call *call)
{
    allreduce_over_cube(schedule, call, halve_and_share);
}

static void allreduce_by_doubling(struct sl_schedule *schedule, const struct sl_call *call)
{
    allreduce_over_cube(schedule, call, double_up);
}

void sl_reduce_halving(struct sl_schedule *schedule, const struct sl_call *call)
{
    sl_in_segments(schedule, call, reduce_by_halving);
}

void sl_allreduce_halving(struct sl_schedule *schedule, const struct sl_call *call)
{
    sl_in_segments(schedule, call, allreduce_by_halving);
}

void sl_allreduce_doubling(struct sl_schedule *schedule, const struct sl_call *call)
{
    sl_in_segments(schedule, call, allreduce_by_doubling);
}

/* Halves by the blocks of whole corners. Returns where the partial result is. */
static struct sl_data halve_by_blocks(struct sl_schedule *schedule, const struct sl_call *call,
                                      const struct sl_cube *cube, const struct sl_shares *operand)
{
    struct buffers buffers =
        enter_cube(schedule, call, cube, operand->whole, sl_scratch_like(schedule, operand->whole),
                   operand->whole.count);
    buffers.starts = sl_alloc(((size_t)cube->size + 1) * sizeof *buffers.starts);
    for (int corner = 0; corner <= cube->size; corner++)
        buffers.starts[corner] = sl_share_start(operand, sl_cube_first_rank(cube, corner));
    halve(schedule, call, cube, buffers);
    free(buffers.starts);
    return buffers.partial;
}

static void scatter_by_halving(struct sl_schedule *schedule, const struct sl_call *call)
{
    struct sl_cube cube = sl_cube_of(call);
    struct sl_shares blocks = sl_operand_shares(call);
    int mirror = first_share(&cube, cube.corner, cube.size);
    int holder = sl_cube_stand_in(&cube, mirror);
    if (cube.sits_out)
        sl_schedule_send(schedule, blocks.whole, cube.mate);
    else
        blocks.whole = halve_by_blocks(schedule, call, &cube, &blocks);
    sl_schedule_wait(schedule);

    if (holder == call->rank)
        sl_schedule_copy(schedule, sl_share(&blocks, call->rank), sl_own_result(call));
    else
        sl_schedule_receive(schedule, sl_own_result(call), holder);
    int end = cube.sits_out ? 0 : sl_cube_first_rank(&cube, mirror + 1);
    for (int rank = sl_cube_first_rank(&cube, mirror); rank < end; rank++)
        if (rank != call->rank)
            sl_schedule_send(schedule, sl_share(&blocks, rank), rank);
    free(blocks.starts);
}

void sl_reduce_scatter_halving(struct sl_schedule *schedule, const struct sl_call *call)
{
    sl_in_segments_of_blocks(schedule, call, scatter_by_halving);
}
