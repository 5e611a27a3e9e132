/* The direct collectives that only move data. */
#include "mpi/datatype/datatype.h"
#include "mpi/direct/board.h"

enum { LEAST_PIECE_BYTES = 8 * SL_KIB, PIECES_IN_FLIGHT = 4 };

/* Blocks of the same size and layout, one after another in a user's buffer. */
struct blocks {
    char *start;
    struct sl_datatype *type;
    size_t bytes;    /* Of data in each. */
    sl_count stride; /* From one to the next in memory. */
};

SL_INLINE struct blocks blocks_of(const void *buffer, sl_count count, struct sl_datatype *type)
{
    return (struct blocks){(char *)buffer, type, (size_t)(count * type->size),
                           count * type->extent};
}

SL_INLINE struct blocks from_block(struct blocks blocks, int index)
{
    blocks.start = sl_displace(blocks.start, index * blocks.stride);
    return blocks;
}

/* Puts part of the first block on the board. */
SL_INLINE void give(struct sl_board *board, char *to, struct blocks from, size_t offset,
                    size_t bytes)
{
    if (from.type->dense)
        sl_copy_to_reader(&board->route, to,
                          sl_displace(from.start, from.type->true_lb + (sl_count)offset), bytes);
    else
        sl_datatype_pack(from.type, from.start, (sl_count)offset, to, (sl_count)bytes);
}

/* Fills part of the first block, and drops what is beyond it. */
SL_INLINE void take(struct blocks to, const char *from, size_t offset, size_t bytes)
{
    bytes = offset < to.bytes ? SL_MIN(bytes, to.bytes - offset) : 0;
    if (to.type->dense)
        sl_copy(sl_displace(to.start, to.type->true_lb + (sl_count)offset), from, bytes);
    else
        sl_datatype_unpack(to.type, to.start, (sl_count)offset, from, (sl_count)bytes);
}

SL_COLD static sl_status fail_too_long(int rank, size_t bytes, size_t room)
{
    return sl_fail(SL_ERR_TRUNCATE, "rank %d sends %zu bytes, and the buffer has room for %zu",
                   rank, bytes, room);
}

SL_INLINE sl_status check_fit(sl_status so_far, int rank, size_t bytes, size_t room)
{
    return SL_UNLIKELY(bytes > room) ? fail_too_long(rank, bytes, room) : so_far;
}

SL_INLINE sl_status copy_own(struct blocks to, struct blocks from, int rank)
{
    if (from.type->dense)
        take(to, sl_displace(from.start, from.type->true_lb), 0, from.bytes);
    else
        sl_datatype_copy(from.type, from.start, to.type, to.start,
                         (sl_count)SL_MIN(from.bytes, to.bytes));
    return check_fit(SL_OK, rank, from.bytes, to.bytes);
}

void sl_direct_barrier(struct sl_comm *comm)
{
    struct sl_board *board = comm->board;
    sl_board_pass(board);
    sl_board_await_all(board, board->step);
}

/* Short pieces let readers copy while the root still does, but each may cost a turn on a CPU. */
static size_t broadcast_piece_bytes(size_t total_bytes)
{
    if (sl_host_is_crowded())
        return SL_BOARD_STEP_BYTES;
    size_t even = SL_ROUND_UP(total_bytes / PIECES_IN_FLIGHT, LEAST_PIECE_BYTES);
    return SL_MIN(SL_MAX(even, LEAST_PIECE_BYTES), SL_BOARD_STEP_BYTES);
}

static void give_to_all(struct sl_board *board, struct blocks data)
{
    size_t piece = broadcast_piece_bytes(data.bytes), offset = 0;
    do {
        char *place = sl_board_begin(board, data.bytes);
        give(board, place, data, offset, SL_MIN(piece, data.bytes - offset));
        sl_board_post(board);
    } while ((offset += piece) < data.bytes);
}

/* The root's length sets the steps, so members that disagree on it stay in step. */
static sl_status take_from_root(struct sl_board *board, struct blocks data, int root)
{
    size_t total_bytes, offset = 0;
    do {
        sl_board_pass(board);
        total_bytes = sl_board_await(board, root)->total_bytes;
        size_t bytes = SL_MIN(broadcast_piece_bytes(total_bytes), total_bytes - offset);
        take(data, sl_board_data(board, root, total_bytes), offset, bytes);
        offset += bytes;
    } while (offset < total_bytes);
    return check_fit(SL_OK, root, total_bytes, data.bytes);
}

sl_status sl_direct_bcast(void *buffer, sl_count count, struct sl_datatype *type, int root,
                          struct sl_comm *comm)
{
    if (comm->rank != root)
        return take_from_root(comm->board, blocks_of(buffer, count, type), root);
    give_to_all(comm->board, blocks_of(buffer, count, type));
    return SL_OK;
}

/* Takes this step's part of every other member's block. Returns the longest block's length. */
SL_INLINE size_t take_from_all(struct sl_board *board, struct blocks to, size_t offset,
                               sl_status *status)
{
    size_t longest = 0;
    sl_board_await_all(board, board->step);
    for (int rank = 0; rank < board->size; rank++) {
        if (rank == board->rank)
            continue;
        size_t total_bytes = sl_board_note(board, rank, board->step)->total_bytes;
        if (offset < total_bytes)
            take(from_block(to, rank), sl_board_data(board, rank, total_bytes), offset,
                 SL_MIN(total_bytes - offset, SL_BOARD_STEP_BYTES));
        *status = check_fit(*status, rank, total_bytes, to.bytes);
        longest = SL_MAX(longest, total_bytes);
    }
    return longest;
}

sl_status sl_direct_allgather(const void *send_buffer, sl_count send_count,
                              struct sl_datatype *send_type, void *receive_buffer,
                              sl_count receive_count, struct sl_datatype *receive_type,
                              struct sl_comm *comm)
{
    struct sl_board *board = comm->board;
    struct blocks to = blocks_of(receive_buffer, receive_count, receive_type);
    struct blocks own = from_block(to, board->rank);
    struct blocks from =
        send_buffer == SL_IN_PLACE ? own : blocks_of(send_buffer, send_count, send_type);
    sl_status status = SL_OK;
    size_t offset = 0, longest;
    do {
        char *place = sl_board_begin(board, from.bytes);
        if (offset < from.bytes)
            give(board, place, from, offset, SL_MIN(from.bytes - offset, SL_BOARD_STEP_BYTES));
        sl_board_post(board);
        if (offset == 0 && send_buffer != SL_IN_PLACE)
            status = copy_own(own, from, board->rank);
        longest = take_from_all(board, to, offset, &status);
    } while ((offset += SL_BOARD_STEP_BYTES) < SL_MAX(longest, from.bytes));
    return status;
}

sl_status sl_direct_gather(const void *send_buffer, sl_count send_count,
                           struct sl_datatype *send_type, void *receive_buffer,
                           sl_count receive_count, struct sl_datatype *receive_type, int root,
                           struct sl_comm *comm)
{
    struct sl_board *board = comm->board;
    if (board->rank != root) {
        struct blocks from = blocks_of(send_buffer, send_count, send_type);
        give(board, sl_board_begin(board, from.bytes), from, 0, from.bytes);
        sl_board_post(board);
        return SL_OK;
    }
    struct blocks to = blocks_of(receive_buffer, receive_count, receive_type);
    sl_status status = SL_OK;
    sl_board_pass(board);
    if (send_buffer != SL_IN_PLACE)
        status =
            copy_own(from_block(to, root), blocks_of(send_buffer, send_count, send_type), root);
    take_from_all(board, to, 0, &status);
    return status;
}

/* Posts a block for each other member, in rank order. */
SL_INLINE void give_to_each(struct sl_board *board, struct blocks from)
{
    size_t others = (size_t)board->size - 1;
    sl_board_begin(board, from.bytes);
    char *place = sl_board_data(board, board->rank, others * from.bytes);
    for (int rank = 0; rank < board->size; rank++) {
        if (rank != board->rank) {
            give(board, place, from_block(from, rank), 0, from.bytes);
            place += from.bytes;
        }
    }
    sl_board_post(board);
}

/* Takes this member's block from what `rank` has posted with give_to_each. */
SL_INLINE sl_status take_own_share(struct sl_board *board, struct blocks to, int rank,
                                   sl_status so_far)
{
    size_t bytes = sl_board_note(board, rank, board->step)->total_bytes;
    size_t others = (size_t)board->size - 1, index = (size_t)(board->rank - (board->rank > rank));
    take(to, sl_board_data(board, rank, others * bytes) + index * bytes, 0, bytes);
    return check_fit(so_far, rank, bytes, to.bytes);
}

sl_status sl_direct_scatter(const void *send_buffer, sl_count send_count,
                            struct sl_datatype *send_type, void *receive_buffer,
                            sl_count receive_count, struct sl_datatype *receive_type, int root,
                            struct sl_comm *comm)
{
    struct sl_board *board = comm->board;
    if (board->rank != root) {
        sl_board_pass(board);
        sl_board_await(board, root);
        return take_own_share(board, blocks_of(receive_buffer, receive_count, receive_type), root,
                              SL_OK);
    }
    struct blocks from = blocks_of(send_buffer, send_count, send_type);
    give_to_each(board, from);
    if (receive_buffer == SL_IN_PLACE)
        return SL_OK;
    return copy_own(blocks_of(receive_buffer, receive_count, receive_type), from_block(from, root),
                    root);
}

sl_status sl_direct_alltoall(const void *send_buffer, sl_count send_count,
                             struct sl_datatype *send_type, void *receive_buffer,
                             sl_count receive_count, struct sl_datatype *receive_type,
                             struct sl_comm *comm)
{
    struct sl_board *board = comm->board;
    struct blocks to = blocks_of(receive_buffer, receive_count, receive_type);
    struct blocks from =
        send_buffer == SL_IN_PLACE ? to : blocks_of(send_buffer, send_count, send_type);
    sl_status status = SL_OK;
    give_to_each(board, from);
    if (send_buffer != SL_IN_PLACE)
        status = copy_own(from_block(to, board->rank), from_block(from, board->rank), board->rank);
    sl_board_await_all(board, board->step);
    for (int rank = 0; rank < board->size; rank++)
        if (rank != board->rank)
            status = take_own_share(board, from_block(to, rank), rank, status);
    return status;
}
