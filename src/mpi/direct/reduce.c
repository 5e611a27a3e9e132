/* The direct reductions. Operands are always combined in rank order, so the bits of a result do
 * not depend on who computes it. */
#include "mpi/datatype/datatype.h"
#include "mpi/direct/board.h"
#include "mpi/op/op.h"

enum {
    EVERYONE = -1,
    /* Up to here, what a rank reads of the others is cheaper than a second step. */
    MOST_REDUNDANT_BYTES = 8 * SL_KIB,
    MOST_CROWDED_REDUNDANT_BYTES = 32 * SL_KIB
};

/* The pointers move on as the pieces are done. */
struct reduction {
    struct sl_board *board;
    const struct sl_op *op;
    struct sl_datatype *type;
    const char *in;
    char *out; /* NULL on a rank that gets no result. */
    size_t total_bytes;
};

SL_INLINE struct reduction reduction_of(const void *send_buffer, void *receive_buffer,
                                        sl_count count, struct sl_datatype *type,
                                        const struct sl_op *op, struct sl_comm *comm, int root)
{
    char *out = root == EVERYONE || root == comm->rank ? receive_buffer : NULL;
    const char *in = send_buffer == SL_IN_PLACE ? out : send_buffer;
    return (struct reduction){comm->board, op, type, in, out, (size_t)(count * type->size)};
}

/* Combines, in rank order, a range of what the members have given in this step. This member's own
 * part is at `own`. The result may lie on the first or second operand. */
SL_INLINE void combine(const struct reduction *reduction, const char *own, size_t offset,
                       sl_count count, char *result)
{
    const struct sl_board *board = reduction->board;
    const char *left = NULL;
    for (int rank = 0; rank < board->size; rank++) {
        const char *data =
            rank == board->rank ? own : sl_board_data(board, rank, reduction->total_bytes);
        if (rank > 0)
            sl_op_apply(reduction->op, reduction->type, left, data + offset, result, count);
        left = rank > 0 ? result : data + offset;
    }
}

/* One step: all give their piece, and whoever wants the result computes all of it. */
SL_INLINE void reduce_whole(const struct reduction *reduction, sl_count count, int root)
{
    struct sl_board *board = reduction->board;
    char *place = sl_board_begin(board, reduction->total_bytes);
    bool is_overwritten_early = reduction->in == reduction->out && board->rank > 1;
    if (board->rank != root || is_overwritten_early)
        sl_copy_to_reader(&board->route, place, reduction->in,
                          (size_t)(count * reduction->type->size));
    sl_board_post(board);
    if (reduction->out) {
        sl_board_await_all(board, board->step);
        combine(reduction, is_overwritten_early ? place : reduction->in, 0, count, reduction->out);
    }
}

/* Where a member's slice of a piece starts, in bytes. */
static size_t slice_start(const struct reduction *reduction, sl_count count, int rank)
{
    return (size_t)(count * rank / reduction->board->size * reduction->type->size);
}

/* Two steps: all give their piece, then each combines one slice. A result overwrites the first
 * operand that is on the board. Those lines are in the combiner's cache by then, and go back to
 * their owner's when it reads the result, so neither has to fetch a line merely to write to it. */
static void reduce_by_slices(const struct reduction *reduction, sl_count count)
{
    struct sl_board *board = reduction->board;
    size_t bytes = (size_t)(count * reduction->type->size);
    size_t start = slice_start(reduction, count, board->rank);
    size_t end = slice_start(reduction, count, board->rank + 1);

    char *place = sl_board_begin(board, reduction->total_bytes);
    sl_copy_to_reader(&board->route, place, reduction->in, start);
    sl_copy_to_reader(&board->route, place + end, reduction->in + end, bytes - end);
    sl_board_post(board);
    sl_board_await_all(board, board->step);

    char *first_result = sl_board_data(board, 1, reduction->total_bytes);
    char *other_results = sl_board_data(board, 0, reduction->total_bytes);
    char *own_result = board->rank == 0 ? first_result : other_results + start;
    combine(reduction, reduction->in, start, (sl_count)(end - start) / reduction->type->size,
            own_result);
    sl_board_pass(board);
    if (!reduction->out)
        return;

    size_t split = slice_start(reduction, count, 1);
    sl_board_await_all(board, board->step);
    sl_copy(reduction->out, first_result, split);
    sl_copy(reduction->out + split, other_results + split, bytes - split);
}

static bool is_better_whole(const struct reduction *reduction, int root)
{
    size_t others = (size_t)reduction->board->size - 1;
    size_t most = sl_host_is_crowded() ? MOST_CROWDED_REDUNDANT_BYTES : MOST_REDUNDANT_BYTES;
    return others * reduction->total_bytes <= most || (others == 1 && root != EVERYONE);
}

SL_NOINLINE static void reduce_in_pieces(struct reduction reduction, sl_count count, int root)
{
    bool whole = is_better_whole(&reduction, root);
    sl_count most = SL_BOARD_STEP_BYTES / reduction.type->size;
    for (sl_count piece; count > 0; count -= piece) {
        piece = SL_MIN(count, most);
        if (whole)
            reduce_whole(&reduction, piece, root);
        else
            reduce_by_slices(&reduction, piece);
        reduction.in += piece * reduction.type->size;
        if (reduction.out)
            reduction.out += piece * reduction.type->size;
    }
}

SL_INLINE void reduce(struct reduction reduction, sl_count count, int root)
{
    if (reduction.total_bytes == 0)
        return;
    if (reduction.total_bytes <= SL_NOTE_ROOM)
        reduce_whole(&reduction, count, root);
    else
        reduce_in_pieces(reduction, count, root);
}

void sl_direct_allreduce(const void *send_buffer, void *receive_buffer, sl_count count,
                         struct sl_datatype *type, const struct sl_op *op, struct sl_comm *comm)
{
    reduce(reduction_of(send_buffer, receive_buffer, count, type, op, comm, EVERYONE), count,
           EVERYONE);
}

void sl_direct_reduce(const void *send_buffer, void *receive_buffer, sl_count count,
                      struct sl_datatype *type, const struct sl_op *op, int root,
                      struct sl_comm *comm)
{
    reduce(reduction_of(send_buffer, receive_buffer, count, type, op, comm, root), count, root);
}
