/* The direct collectives that only move data. */
#include "mpi/check/mismatch.h"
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
        sl_board_write(board, to, sl_displace(from.start, from.type->true_lb + (sl_count)offset),
                       bytes);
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

SL_INLINE sl_status check_fit(const struct sl_board *board, sl_status so_far, int rank,
                              size_t bytes, size_t room)
{
    return SL_UNLIKELY(bytes != room) ? sl_fail_length(board->comm, (uint32_t)board->call, rank,
                                                       (sl_count)bytes, (sl_count)room)
                                      : so_far;
}

SL_INLINE sl_status copy_own(const struct sl_board *board, struct blocks to, struct blocks from)
{
    if (from.type->dense)
        take(to, sl_displace(from.start, from.type->true_lb), 0, from.bytes);
    else
        sl_datatype_copy(from.type, from.start, to.type, to.start,
                         (sl_count)SL_MIN(from.bytes, to.bytes));
    return check_fit(board, SL_OK, board->rank, from.bytes, to.bytes);
}

/* Ends a step in which this member gives the first block's bytes from `offset` on, or `most`. */
SL_INLINE void give_piece(struct sl_board *board, struct blocks from, size_t offset, size_t most,
                          int reader)
{
    size_t bytes = offset < from.bytes ? SL_MIN(most, from.bytes - offset) : 0;
    if (bytes > 0)
        give(board, sl_board_data(board, board->rank, from.bytes), from, offset, bytes);
    sl_board_post(board);
    sl_board_count(board, reader, bytes);
}

sl_status sl_direct_barrier(struct sl_comm *comm)
{
    struct sl_board *board = sl_board_sign(comm, SL_FORM_BARRIER, 0);
    if (!sl_board_begin(board, 0))
        return board->status;
    sl_board_post(board);
    return sl_board_await_all(board, SL_ANY_BYTES) ? SL_OK : board->status;
}

/* Short pieces let readers copy while the root still does, but each may cost a turn on a CPU. */
static size_t broadcast_piece_bytes(size_t total_bytes)
{
    if (sl_host_is_crowded())
        return SL_BOARD_STEP_BYTES;
    size_t even = SL_ROUND_UP(total_bytes / PIECES_IN_FLIGHT, LEAST_PIECE_BYTES);
    return SL_MIN(SL_MAX(even, LEAST_PIECE_BYTES), SL_BOARD_STEP_BYTES);
}

static sl_status give_to_all(struct sl_board *board, struct blocks data)
{
    size_t piece = broadcast_piece_bytes(data.bytes), offset = 0;
    do {
        if (!sl_board_begin(board, data.bytes))
            return board->status;
        give_piece(board, data, offset, piece, SL_EVERYONE);
    } while ((offset += piece) < data.bytes);
    return SL_OK;
}

SL_INLINE bool await_root(struct sl_board *board, int root)
{
    return sl_board_pass(board) && sl_board_await(board, root, SL_ANY_BYTES);
}

/* The root's length sets the steps, so members that disagree on it stay in step. */
static sl_status take_from_root(struct sl_board *board, struct blocks data, int root)
{
    size_t total_bytes, offset = 0;
    do {
        if (!await_root(board, root))
            return board->status;
        total_bytes = sl_board_note(board, root, board->step)->total_bytes;
        size_t bytes = SL_MIN(broadcast_piece_bytes(total_bytes), total_bytes - offset);
        take(data, sl_board_data(board, root, total_bytes), offset, bytes);
        offset += bytes;
    } while (offset < total_bytes);
    return check_fit(board, SL_OK, root, total_bytes, data.bytes);
}

sl_status sl_direct_bcast(void *buffer, sl_count count, struct sl_datatype *type, int root,
                          struct sl_comm *comm)
{
    struct sl_board *board = sl_board_sign(comm, SL_FORM_BCAST, sl_sign_root(root));
    return comm->rank == root ? give_to_all(board, blocks_of(buffer, count, type))
                              : take_from_root(board, blocks_of(buffer, count, type), root);
}

/* The length of the fewest even pieces of at most `most`. A pair's sheets change hands in each
 * step, so a short last piece would leave the next call's first to write in the other's cache. */
SL_INLINE size_t even_piece_bytes(size_t bytes, size_t most)
{
    if (SL_LIKELY(bytes <= most))
        return bytes;
    size_t pieces = (bytes - 1) / most + 1;
    return SL_MIN(SL_ROUND_UP((bytes - 1) / pieces + 1, SL_CACHE_LINE), most);
}

/* Takes this step's part of every other member's block. Returns the longest block's length. */
SL_INLINE size_t take_from_all(struct sl_board *board, struct blocks to, size_t piece,
                               sl_status *status)
{
    size_t longest = 0;
    for (int rank = 0; rank < board->size; rank++) {
        if (rank == board->rank)
            continue;
        size_t total_bytes = sl_board_note(board, rank, board->step)->total_bytes;
        size_t most = even_piece_bytes(total_bytes, SL_BOARD_STEP_BYTES), offset = piece * most;
        if (offset < total_bytes)
            take(from_block(to, rank), sl_board_data(board, rank, total_bytes), offset,
                 SL_MIN(total_bytes - offset, most));
        *status = check_fit(board, *status, rank, total_bytes, to.bytes);
        longest = SL_MAX(longest, total_bytes);
    }
    return longest;
}

sl_status sl_direct_allgather(const void *send_buffer, sl_count send_count,
                              struct sl_datatype *send_type, void *receive_buffer,
                              sl_count receive_count, struct sl_datatype *receive_type,
                              struct sl_comm *comm)
{
    struct sl_board *board = sl_board_sign(comm, SL_FORM_ALLGATHER, 0);
    struct blocks to = blocks_of(receive_buffer, receive_count, receive_type);
    struct blocks own = from_block(to, board->rank);
    struct blocks from =
        send_buffer == SL_IN_PLACE ? own : blocks_of(send_buffer, send_count, send_type);
    sl_status status = SL_OK;
    size_t most = even_piece_bytes(from.bytes, SL_BOARD_STEP_BYTES), piece = 0, longest;
    do {
        if (!sl_board_begin_exchange(board, from.bytes))
            return board->status;
        give_piece(board, from, piece * most, most, SL_EVERYONE);
        if (piece == 0 && send_buffer != SL_IN_PLACE)
            status = copy_own(board, own, from);
        if (!sl_board_await_exchange(board, SL_ANY_BYTES))
            return board->status;
        longest = take_from_all(board, to, piece, &status);
    } while (++piece * SL_BOARD_STEP_BYTES < SL_MAX(longest, from.bytes));
    return status;
}

sl_status sl_direct_gather(const void *send_buffer, sl_count send_count,
                           struct sl_datatype *send_type, void *receive_buffer,
                           sl_count receive_count, struct sl_datatype *receive_type, int root,
                           struct sl_comm *comm)
{
    struct sl_board *board = sl_board_sign(comm, SL_FORM_GATHER, sl_sign_root(root));
    if (board->rank != root) {
        struct blocks from = blocks_of(send_buffer, send_count, send_type);
        if (!sl_board_begin(board, from.bytes))
            return board->status;
        give_piece(board, from, 0, from.bytes, root);
        return SL_OK;
    }
    struct blocks to = blocks_of(receive_buffer, receive_count, receive_type);
    sl_status status = SL_OK;
    if (!sl_board_pass(board))
        return board->status;
    if (send_buffer != SL_IN_PLACE)
        status =
            copy_own(board, from_block(to, root), blocks_of(send_buffer, send_count, send_type));
    if (!sl_board_await_all(board, SL_ANY_BYTES))
        return board->status;
    take_from_all(board, to, 0, &status);
    return status;
}

/* How much of each block goes in one step. */
SL_INLINE size_t share_bytes(const struct sl_board *board, size_t block_bytes)
{
    size_t others = (size_t)board->size - 1;
    return SL_LIKELY(others * block_bytes <= SL_BOARD_STEP_BYTES)
               ? block_bytes
               : even_piece_bytes(block_bytes, SL_BOARD_STEP_BYTES / others);
}

/* Ends a step by posting a piece of each other member's block, in rank order. */
SL_INLINE void give_to_each(struct sl_board *board, struct blocks from, size_t offset)
{
    size_t others = (size_t)board->size - 1;
    size_t bytes = SL_MIN(share_bytes(board, from.bytes), from.bytes - offset);
    char *place = sl_board_data(board, board->rank, others * from.bytes);
    for (int rank = 0; rank < board->size; rank++) {
        if (rank != board->rank) {
            give(board, place, from_block(from, rank), offset, bytes);
            place += bytes;
        }
    }
    sl_board_post(board);
    sl_board_count(board, SL_EVERYONE, bytes);
}

/* Takes this member's piece from what `rank` has posted with give_to_each, and returns its length.
 */
SL_INLINE size_t take_own_share(struct sl_board *board, struct blocks to, int rank, size_t offset)
{
    size_t block_bytes = sl_board_note(board, rank, board->step)->total_bytes;
    size_t bytes = SL_MIN(share_bytes(board, block_bytes), block_bytes - offset);
    size_t others = (size_t)board->size - 1, index = (size_t)(board->rank - (board->rank > rank));
    take(to, sl_board_data(board, rank, others * block_bytes) + index * bytes, offset, bytes);
    return bytes;
}

/* The root's length sets the steps, as in a broadcast. */
static sl_status take_share_from_root(struct sl_board *board, struct blocks to, int root)
{
    size_t block_bytes, offset = 0;
    do {
        if (!await_root(board, root))
            return board->status;
        block_bytes = sl_board_note(board, root, board->step)->total_bytes;
    } while ((offset += take_own_share(board, to, root, offset)) < block_bytes);
    return check_fit(board, SL_OK, root, block_bytes, to.bytes);
}

sl_status sl_direct_scatter(const void *send_buffer, sl_count send_count,
                            struct sl_datatype *send_type, void *receive_buffer,
                            sl_count receive_count, struct sl_datatype *receive_type, int root,
                            struct sl_comm *comm)
{
    struct sl_board *board = sl_board_sign(comm, SL_FORM_SCATTER, sl_sign_root(root));
    if (board->rank != root)
        return take_share_from_root(board, blocks_of(receive_buffer, receive_count, receive_type),
                                    root);
    struct blocks from = blocks_of(send_buffer, send_count, send_type);
    size_t offset = 0;
    do {
        if (!sl_board_begin(board, from.bytes))
            return board->status;
        give_to_each(board, from, offset);
    } while ((offset += share_bytes(board, from.bytes)) < from.bytes);
    if (receive_buffer == SL_IN_PLACE)
        return SL_OK;
    return copy_own(board, blocks_of(receive_buffer, receive_count, receive_type),
                    from_block(from, root));
}

/* Members that send different lengths all see that in the first step, and stop after it. */
sl_status sl_direct_alltoall(const void *send_buffer, sl_count send_count,
                             struct sl_datatype *send_type, void *receive_buffer,
                             sl_count receive_count, struct sl_datatype *receive_type,
                             struct sl_comm *comm)
{
    struct sl_board *board = sl_board_sign(comm, SL_FORM_ALLTOALL, 0);
    struct blocks to = blocks_of(receive_buffer, receive_count, receive_type);
    struct blocks from =
        send_buffer == SL_IN_PLACE ? to : blocks_of(send_buffer, send_count, send_type);
    sl_status status = SL_OK;
    bool all_agree = true;
    size_t offset = 0;
    do {
        if (!sl_board_begin_exchange(board, from.bytes))
            return board->status;
        give_to_each(board, from, offset);
        if (offset == 0 && send_buffer != SL_IN_PLACE)
            status = copy_own(board, from_block(to, board->rank), from_block(from, board->rank));
        if (!sl_board_await_exchange(board, SL_ANY_BYTES))
            return board->status;
        for (int rank = 0; rank < board->size; rank++) {
            if (rank == board->rank)
                continue;
            size_t block_bytes = sl_board_note(board, rank, board->step)->total_bytes;
            take_own_share(board, from_block(to, rank), rank, offset);
            status = check_fit(board, status, rank, block_bytes, to.bytes);
            all_agree &= block_bytes == from.bytes;
        }
    } while (all_agree && (offset += share_bytes(board, from.bytes)) < from.bytes);
    return status;
}
