/* The direct reductions. Operands are always combined in rank order, so the bits of a result do
 * not depend on who computes it. */
#include "base/settings.h"
#include "mpi/datatype/datatype.h"
#include "mpi/direct/board.h"
#include "mpi/op/op.h"

enum {
    /* Up to here, what a rank reads of the others is cheaper than a second step. */
    MOST_REDUNDANT_BYTES = 8 * SL_KIB,
    SUBTREE_BYTES = 2 * SL_KIB
};

/* The pointers move on as the pieces are done. */
struct reduction {
    struct sl_board *board;
    const struct sl_op *op;
    struct sl_datatype *type;
    const char *in;
    char *out; /* NULL on a rank that gets no result, and perhaps where there is no data. */
    size_t total_bytes;
};

SL_INLINE struct reduction reduction_of(const void *send_buffer, void *receive_buffer,
                                        sl_count count, struct sl_datatype *type,
                                        const struct sl_op *op, struct sl_comm *comm, int root)
{
    char *out = root == SL_EVERYONE || root == comm->rank ? receive_buffer : NULL;
    const char *in = send_buffer == SL_IN_PLACE ? out : send_buffer;
    struct sl_board *board = sl_board_sign(
        comm, root == SL_EVERYONE ? SL_FORM_ALLREDUCE : SL_FORM_REDUCE,
        sl_sign_predefined_op(op, type) | (root == SL_EVERYONE ? 0 : sl_sign_root(root)));
    return (struct reduction){board, op, type, in, out, (size_t)(count * type->size)};
}

/* In place, the first result would overwrite the operand of any rank but the first two. */
SL_INLINE bool needs_own_copy(const struct reduction *reduction)
{
    return reduction->in == reduction->out && reduction->board->rank > 1;
}

SL_INLINE const char *operand(const struct reduction *reduction, int rank, size_t offset)
{
    const char *data = rank == reduction->board->rank && !needs_own_copy(reduction)
                           ? reduction->in
                           : sl_board_data(reduction->board, rank, reduction->total_bytes);
    return data + offset;
}

/* Combines the operands of `size` ranks from `first` on, and returns where the result is. */
static const char *combine_subtree(const struct reduction *reduction, int first, int size,
                                   size_t offset, sl_count count, char *out)
{
    if (size == 1)
        return operand(reduction, first, offset);
    _Alignas(SL_CACHE_LINE) char spare[SUBTREE_BYTES];
    int lower_size = size - size / 2;
    const char *left = combine_subtree(reduction, first, lower_size, offset, count, out);
    const char *right =
        combine_subtree(reduction, first + lower_size, size / 2, offset, count, spare);
    sl_op_apply(reduction->op, reduction->type, left, right, out, count);
    return out;
}

/* In the order of the schedules' binomial tree. */
SL_NOINLINE static void combine_reproducibly(struct reduction reduction, size_t offset,
                                             sl_count count, char *out)
{
    sl_count size = reduction.type->size, most = SUBTREE_BYTES / size;
    for (sl_count done = 0; done < count; done += most)
        combine_subtree(&reduction, 0, reduction.board->size, offset + (size_t)(done * size),
                        SL_MIN(most, count - done), out + done * size);
}

/* Combines a range of what all have posted in this step. */
SL_INLINE void combine(const struct reduction *reduction, size_t offset, sl_count count, char *out)
{
    if (reduction->board->size > 2 && sl_settings.reproducible) {
        combine_reproducibly(*reduction, offset, count, out);
        return;
    }
    const char *left = operand(reduction, 0, offset);
    for (int rank = 1; rank < reduction->board->size; rank++) {
        sl_op_apply(reduction->op, reduction->type, left, operand(reduction, rank, offset), out,
                    count);
        left = out;
    }
}

SL_INLINE bool begin_step(const struct reduction *reduction, int root)
{
    return root == SL_EVERYONE ? sl_board_begin_exchange(reduction->board, reduction->total_bytes)
                               : sl_board_begin(reduction->board, reduction->total_bytes);
}

/* One step: all give their piece, and whoever wants the result computes all of it. A member that
 * `looks` at the others' notes for no result does so to stop with them, should their lengths
 * differ.
 */
SL_INLINE bool reduce_whole(const struct reduction *reduction, sl_count count, int root, bool looks)
{
    struct sl_board *board = reduction->board;
    if (!begin_step(reduction, root))
        return false;
    if (count > 0 && (board->rank != root || needs_own_copy(reduction)))
        sl_board_write(board, sl_board_data(board, board->rank, reduction->total_bytes),
                       reduction->in, (size_t)(count * reduction->type->size));
    sl_board_post(board);
    sl_board_count(board, root, (size_t)(count * reduction->type->size));
    bool wants_result = root == SL_EVERYONE || root == board->rank;
    if ((wants_result || looks) && !sl_board_await_exchange(board, reduction->total_bytes))
        return false;
    if (wants_result && count > 0)
        combine(reduction, 0, count, reduction->out);
    return true;
}

/* Where a member's slice of a piece starts, in bytes. */
static size_t slice_start(const struct reduction *reduction, sl_count count, int rank)
{
    return (size_t)(count * rank / reduction->board->size * reduction->type->size);
}

/* Each member gets its slice of this one's piece, and the root this one's slice of the result. */
static void count_slices(const struct reduction *reduction, sl_count count, int root)
{
    const struct sl_board *board = reduction->board;
    for (int rank = 0; rank < board->size; rank++) {
        size_t bytes =
            slice_start(reduction, count, rank + 1) - slice_start(reduction, count, rank);
        sl_board_count(board, rank == board->rank ? root : rank, bytes);
    }
}

/* Two steps: all give their piece, then each combines one slice and gives the result. */
static bool reduce_by_slices(const struct reduction *reduction, sl_count count, int root)
{
    struct sl_board *board = reduction->board;
    size_t bytes = (size_t)(count * reduction->type->size);
    size_t start = slice_start(reduction, count, board->rank);
    size_t end = slice_start(reduction, count, board->rank + 1);
    sl_count own_count = (sl_count)(end - start) / reduction->type->size;

    if (!begin_step(reduction, root))
        return false;
    char *place = sl_board_data(board, board->rank, reduction->total_bytes);
    size_t given = needs_own_copy(reduction) ? end : start;
    sl_board_write(board, place, reduction->in, given);
    sl_board_write(board, place + end, reduction->in + end, bytes - end);
    sl_board_post(board);
    count_slices(reduction, count, root);
    if (!sl_board_await_exchange(board, reduction->total_bytes))
        return false;

    /* Nobody else reads this member's own slice of its sheet, so that is free to work in. */
    char *result = reduction->out ? reduction->out + start : place + start;
    combine(reduction, start, own_count, result);
    if (!begin_step(reduction, root))
        return false;
    place = sl_board_data(board, board->rank, reduction->total_bytes);
    if (board->rank != root)
        sl_board_write(board, place + start, result, end - start);
    sl_board_post(board);
    if (!reduction->out)
        return true;

    if (!sl_board_await_exchange(board, reduction->total_bytes))
        return false;
    for (int rank = 0; rank < board->size; rank++) {
        start = slice_start(reduction, count, rank);
        if (rank != board->rank)
            sl_copy(reduction->out + start,
                    sl_board_data(board, rank, reduction->total_bytes) + start,
                    slice_start(reduction, count, rank + 1) - start);
    }
    return true;
}

/* Takes this member's operand up the tree of `size` ranks from `first` on. Of two halves, the one
 * that is ready first leaves its result on its lowest rank's sheet, and the other goes on with
 * both. Returns the tree's result, or NULL if that is left to another member. */
static const char *climb(const struct reduction *reduction, int first, int size, sl_count count)
{
    if (size == 1)
        return reduction->in;
    struct sl_board *board = reduction->board;
    int middle = first + size - size / 2;
    bool is_lower = board->rank < middle;
    const char *own = is_lower ? climb(reduction, first, middle - first, count)
                               : climb(reduction, middle, size / 2, count);
    if (!own)
        return NULL;
    char *lower = sl_board_data(board, first, reduction->total_bytes);
    char *upper = sl_board_data(board, middle, reduction->total_bytes);
    _Atomic uint64_t *junction =
        &board->members[middle].junctions->step[board->step % SL_BOARD_DEPTH];
    if (*junction != board->step) {
        if (own == reduction->in)
            sl_copy(is_lower ? lower : upper, own, (size_t)(count * reduction->type->size));
        if (atomic_exchange(junction, board->step) != board->step)
            return NULL;
    }
    sl_op_apply(reduction->op, reduction->type, is_lower ? own : lower, is_lower ? upper : own,
                lower, count);
    return lower;
}

/* One step, and so one turn on a crowded CPU, with no work done twice. A member posts only when it
 * has climbed, so the result is whole once all have posted. The tree is the reproducible one. */
static bool reduce_on_arrival(const struct reduction *reduction, sl_count count, int root,
                              bool looks)
{
    struct sl_board *board = reduction->board;
    size_t bytes = (size_t)(count * reduction->type->size);
    if (!sl_board_begin(board, reduction->total_bytes))
        return false;
    climb(reduction, 0, board->size, count);
    sl_board_post(board);
    /* Who reads whom changes with each call, so the traffic counts as if it were spread evenly. */
    count_slices(reduction, count, root);
    if ((reduction->out || looks) && !sl_board_await_all(board, reduction->total_bytes))
        return false;
    if (reduction->out)
        sl_copy(reduction->out, sl_board_data(board, 0, reduction->total_bytes), bytes);
    return true;
}

static bool is_better_whole(const struct reduction *reduction, int root)
{
    size_t others = (size_t)reduction->board->size - 1;
    return others * reduction->total_bytes <= MOST_REDUNDANT_BYTES ||
           (others == 1 && root != SL_EVERYONE);
}

static bool reduce_piece(const struct reduction *reduction, sl_count count, int root, bool looks)
{
    if (is_better_whole(reduction, root))
        return reduce_whole(reduction, count, root, looks);
    return sl_host_is_crowded() ? reduce_on_arrival(reduction, count, root, looks)
                                : reduce_by_slices(reduction, count, root);
}

SL_NOINLINE static bool reduce_in_pieces(struct reduction reduction, sl_count count, int root)
{
    sl_count most = SL_BOARD_STEP_BYTES / reduction.type->size;
    for (sl_count done = 0, piece; done < count; done += piece) {
        piece = SL_MIN(count - done, most);
        if (!reduce_piece(&reduction, piece, root, done == 0 && piece < count))
            return false;
        reduction.in += piece * reduction.type->size;
        if (reduction.out)
            reduction.out += piece * reduction.type->size;
    }
    return true;
}

/* Even one of no data takes a step, since another member's may have some. */
SL_INLINE sl_status reduce(struct reduction reduction, sl_count count, int root)
{
    bool is_done = reduction.total_bytes <= SL_NOTE_ROOM
                       ? reduce_whole(&reduction, count, root, false)
                       : reduce_in_pieces(reduction, count, root);
    return SL_LIKELY(is_done) ? SL_OK : reduction.board->status;
}

sl_status sl_direct_allreduce(const void *send_buffer, void *receive_buffer, sl_count count,
                              struct sl_datatype *type, const struct sl_op *op,
                              struct sl_comm *comm)
{
    return reduce(reduction_of(send_buffer, receive_buffer, count, type, op, comm, SL_EVERYONE),
                  count, SL_EVERYONE);
}

sl_status sl_direct_reduce(const void *send_buffer, void *receive_buffer, sl_count count,
                           struct sl_datatype *type, const struct sl_op *op, int root,
                           struct sl_comm *comm)
{
    return reduce(reduction_of(send_buffer, receive_buffer, count, type, op, comm, root), count,
                  root);
}
