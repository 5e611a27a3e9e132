/* Reductions over a hypercube: recursive doubling, and Rabenseifner's halving.
 *
 * The cube has the largest power of two of corners that the ranks can fill. The first corners
 * take two neighbouring ranks each, of which one stands in for both. Distances grow from 1, so a
 * partial result always covers a run of ranks and the operands keep their order. */
#include "mpi/coll/algorithms/patterns.h"

struct cube {
    int size;
    int pair_count;
    int root;   /* Always the stand-in of its pair. */
    int corner; /* This rank's. */
    int mate;   /* The other rank of this one's pair, or SL_PROC_NULL. */
};

static int corner_of(const struct cube *cube, int rank)
{
    return rank < 2 * cube->pair_count ? rank / 2 : rank - cube->pair_count;
}

static int stand_in(const struct cube *cube, int corner)
{
    if (corner >= cube->pair_count)
        return corner + cube->pair_count;
    return cube->root / 2 == corner ? cube->root : 2 * corner;
}

static int partner_across(const struct cube *cube, int bit)
{
    return stand_in(cube, cube->corner ^ bit);
}

static struct cube cube_of(const struct sl_call *call)
{
    struct cube cube = {.size = 1, .root = call->root};
    while (cube.size <= call->size / 2)
        cube.size *= 2;
    cube.pair_count = call->size - cube.size;
    cube.corner = corner_of(&cube, call->rank);
    cube.mate = cube.corner < cube.pair_count ? call->rank ^ 1 : SL_PROC_NULL;
    return cube;
}

static bool sits_out(const struct cube *cube, const struct sl_call *call)
{
    return stand_in(cube, cube->corner) != call->rank;
}

/* A stand-in's buffers, which all have the length of the whole. */
struct buffers {
    struct sl_data latest; /* The operand, until there is a partial result. */
    struct sl_data partial;
    struct sl_data theirs;
};

/* Takes in the mate's operand, if there is a mate. */
static struct buffers enter_cube(struct sl_schedule *schedule, const struct sl_call *call,
                                 const struct cube *cube, struct sl_data partial)
{
    struct buffers buffers = {sl_operand(call), partial,
                              sl_schedule_scratch(schedule, partial.count, partial.type)};
    if (cube->mate != SL_PROC_NULL) {
        sl_schedule_receive(schedule, buffers.theirs, cube->mate);
        sl_schedule_wait(schedule);
        sl_reduce_in_order(schedule, call, buffers.latest, cube->mate, buffers.theirs, partial);
        buffers.latest = partial;
    }
    if (call->size == 1)
        sl_schedule_copy(schedule, buffers.latest, partial);
    return buffers;
}

/* The elements that a corner answers for once it has halved across the bits below `end_bit`. */
static struct sl_data piece(struct sl_data whole, int corner, int end_bit)
{
    for (int bit = 1; bit < end_bit; bit *= 2) {
        sl_count half = whole.count / 2;
        whole = corner & bit ? sl_slice(whole, half, whole.count - half) : sl_slice(whole, 0, half);
    }
    return whole;
}

/* Leaves each corner with its piece of the result. */
static void halve(struct sl_schedule *schedule, const struct sl_call *call, const struct cube *cube,
                  struct buffers buffers)
{
    for (int bit = 1; bit < cube->size; bit *= 2) {
        int partner = partner_across(cube, bit);
        struct sl_data kept = piece(buffers.latest, cube->corner, 2 * bit);
        struct sl_data given = piece(buffers.latest, cube->corner ^ bit, 2 * bit);
        struct sl_data theirs = sl_slice(buffers.theirs, 0, kept.count);
        sl_schedule_exchange(schedule, given, partner, theirs, partner);
        sl_reduce_in_order(schedule, call, kept, partner, theirs,
                           piece(buffers.partial, cube->corner, 2 * bit));
        buffers.latest = buffers.partial;
    }
}

static void gather_pieces(struct sl_schedule *schedule, const struct cube *cube,
                          struct sl_data whole)
{
    int away_from_root = cube->corner ^ corner_of(cube, cube->root);
    for (int bit = cube->size / 2; bit > 0; bit /= 2) {
        int partner = partner_across(cube, bit);
        if (away_from_root & bit) {
            sl_schedule_wait(schedule);
            sl_schedule_send(schedule, piece(whole, cube->corner, 2 * bit), partner);
            return;
        }
        sl_schedule_receive(schedule, piece(whole, cube->corner ^ bit, 2 * bit), partner);
    }
}

static void reduce_by_halving(struct sl_schedule *schedule, const struct sl_call *call)
{
    struct cube cube = cube_of(call);
    if (sits_out(&cube, call)) {
        sl_schedule_send(schedule, sl_operand(call), cube.mate);
        return;
    }
    struct sl_data partial = call->receive.base;
    if (call->rank != call->root)
        partial = sl_schedule_scratch(schedule, partial.count, partial.type);
    halve(schedule, call, &cube, enter_cube(schedule, call, &cube, partial));
    gather_pieces(schedule, &cube, partial);
}

/* A way for the stand-ins to bring the whole result into the partial buffer of each. */
typedef void cube_allreduce(struct sl_schedule *schedule, const struct sl_call *call,
                            const struct cube *cube, struct buffers buffers);

/* Partners apply the operation to the same operands in the same order, and so get the same bits. */
static void double_up(struct sl_schedule *schedule, const struct sl_call *call,
                      const struct cube *cube, struct buffers buffers)
{
    for (int bit = 1; bit < cube->size; bit *= 2) {
        int partner = partner_across(cube, bit);
        sl_schedule_exchange(schedule, buffers.latest, partner, buffers.theirs, partner);
        sl_reduce_in_order(schedule, call, buffers.latest, partner, buffers.theirs,
                           buffers.partial);
        buffers.latest = buffers.partial;
    }
}

static void halve_and_share(struct sl_schedule *schedule, const struct sl_call *call,
                            const struct cube *cube, struct buffers buffers)
{
    halve(schedule, call, cube, buffers);
    for (int bit = cube->size / 2; bit > 0; bit /= 2) {
        int partner = partner_across(cube, bit);
        sl_schedule_exchange(schedule, piece(buffers.partial, cube->corner, 2 * bit), partner,
                             piece(buffers.partial, cube->corner ^ bit, 2 * bit), partner);
    }
}

static void allreduce_over_cube(struct sl_schedule *schedule, const struct sl_call *call,
                                cube_allreduce *method)
{
    struct cube cube = cube_of(call);
    struct sl_data result = call->receive.base;
    if (sits_out(&cube, call)) {
        sl_schedule_send(schedule, sl_operand(call), cube.mate);
        sl_schedule_wait(schedule);
        sl_schedule_receive(schedule, result, cube.mate);
        return;
    }
    method(schedule, call, &cube, enter_cube(schedule, call, &cube, result));
    if (cube.mate != SL_PROC_NULL)
        sl_schedule_send(schedule, result, cube.mate);
}

static void allreduce_by_halving(struct sl_schedule *schedule, const struct sl_call *call)
{
    allreduce_over_cube(schedule, call, halve_and_share);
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
    allreduce_over_cube(schedule, call, double_up);
}
