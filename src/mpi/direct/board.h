/* A board: where the members of a communicator leave data for each other, in shared memory.
 *
 * A collective is a series of steps that all members number alike. In each step every member
 * posts a note, with or without data, and reads those of the notes that it needs. A member writes
 * only its own notes, so a step needs no atomic operation, and no member waits for more than one
 * round of the scheduler. Notes are reused in turn; posting one says that the poster is done with
 * all earlier steps. */
#ifndef SL_MPI_DIRECT_BOARD_H
#define SL_MPI_DIRECT_BOARD_H
#include "base/copy.h"
#include "mpi/comm/comm.h"
#include "mpi/direct/direct.h"
#include "stream/engine.h"
#include "transport/shm/bell.h"

enum { SL_BOARD_DEPTH = 8, SL_NOTE_ROOM = SL_CACHE_LINE - 2 * sizeof(uint64_t) };

struct sl_note {
    _Alignas(SL_CACHE_LINE) _Atomic uint64_t step;
    uint64_t total_bytes; /* Of the poster's block, over all steps of the collective. */
    char data[SL_NOTE_ROOM];
};

struct sl_member {
    struct sl_note *notes;
    char *sheets; /* For data that a note has no room for. */
    int peer, slot;
};

struct sl_board {
    uint64_t step;
    uint64_t all_posted; /* A step that every member is known to have posted. */
    int rank, size;
    sl_status failure; /* See sl_board_wreck. */
    struct sl_route route;
    struct sl_comm *comm;
    void *wreck_memory;
    struct sl_member members[];
};

/* Shared memory that the boards need for each rank of the host. */
size_t sl_boards_bytes_each(void);

/* Gives the world its board, if it can have one. That needs no agreement. */
void sl_boards_start(void);

SL_INLINE struct sl_note *sl_board_note(const struct sl_board *board, int rank, uint64_t step)
{
    return &board->members[rank].notes[step % SL_BOARD_DEPTH];
}

/* Where a member's data for this step is, given how much it gives in the whole collective. */
SL_INLINE char *sl_board_data(const struct sl_board *board, int rank, size_t total_bytes)
{
    if (total_bytes <= SL_NOTE_ROOM)
        return sl_board_note(board, rank, board->step)->data;
    return board->members[rank].sheets + board->step % SL_BOARD_DEPTH * SL_BOARD_STEP_BYTES;
}

SL_INLINE bool sl_board_has_posted(const struct sl_board *board, int rank, uint64_t step)
{
    return atomic_load_explicit(&sl_board_note(board, rank, step)->step, memory_order_acquire) >=
           step;
}

/* Gives the board up for good, with a failure that sl_fail has just described. From then on this
 * member's posts reach nobody, and all others seem to have posted nothing but empty notes. So the
 * collective under way runs to its end, and the fast paths need no way out. */
SL_COLD void sl_board_wreck(struct sl_board *board, sl_status why);
SL_COLD sl_status sl_board_fail(const struct sl_board *board);

/* How a collective has ended, given what it has found wrong by itself. */
SL_INLINE sl_status sl_board_outcome(const struct sl_board *board, sl_status status)
{
    return SL_UNLIKELY(board->failure != SL_OK) ? sl_board_fail(board) : status;
}

void sl_board_wait_slowly(struct sl_board *board, int rank, uint64_t step);

/* Waits for a member's note of this step. */
SL_INLINE const struct sl_note *sl_board_await(struct sl_board *board, int rank)
{
    if (!sl_board_has_posted(board, rank, board->step))
        sl_board_wait_slowly(board, rank, board->step);
    return sl_board_note(board, rank, board->step);
}

/* From the last rank down. Ranks tend to come in rising order, and each one that a sleeper waits
 * for in vain costs a wake. */
SL_INLINE void sl_board_await_all(struct sl_board *board, uint64_t step)
{
    for (int rank = board->size; rank-- > 0;)
        if (rank != board->rank && !sl_board_has_posted(board, rank, step))
            sl_board_wait_slowly(board, rank, step);
    board->all_posted = step;
}

/* Begins a step in which this member gives data, and returns where that goes. */
SL_INLINE char *sl_board_begin(struct sl_board *board, size_t total_bytes)
{
    uint64_t step = ++board->step;
    if (board->all_posted + SL_BOARD_DEPTH <= step)
        sl_board_await_all(board, step - SL_BOARD_DEPTH + 1);
    sl_board_note(board, board->rank, step)->total_bytes = total_bytes;
    return sl_board_data(board, board->rank, total_bytes);
}

SL_INLINE void sl_board_post(struct sl_board *board)
{
    atomic_store_explicit(&sl_board_note(board, board->rank, board->step)->step, board->step,
                          memory_order_release);
    sl_bell_announce(SL_FIRST_ANNEX_EVENT + board->members[board->rank].slot);
}

/* Begins a step in which this member gives nothing, and posts. Its old data stays readable. */
SL_INLINE void sl_board_pass(struct sl_board *board)
{
    board->step++;
    sl_board_post(board);
}

#endif
