/* A board: where the members of a communicator leave data for each other, in shared memory.
 *
 * A collective is a series of steps that all members number alike. In each step every member
 * posts a note, with or without data, and reads those of the notes that it needs. A member writes
 * only its own notes, so a post needs no atomic operation, and no member waits for more than one
 * round of the scheduler. Notes are reused in turn; posting one says that the poster is done with
 * all earlier steps.
 *
 * The word that publishes a note also says which collective it is for, so the compare that ends a
 * wait is the one that shows a mismatch. A function that returns false has set the board's status,
 * and the collective ends there. */
#ifndef SL_MPI_DIRECT_BOARD_H
#define SL_MPI_DIRECT_BOARD_H
#include "base/traffic.h"
#include "mpi/check/signature.h"
#include "mpi/comm/comm.h"
#include "mpi/direct/direct.h"
#include "mpi/error/failure.h"
#include "stream/engine.h"
#include "transport/shm/bell.h"
#include "transport/shm/distance.h"

enum { SL_BOARD_DEPTH = 8, SL_NOTE_ROOM = SL_CACHE_LINE - 2 * sizeof(uint64_t) };

/* Long data goes round twice as many sheets as there are notes, so that its lines have left the
 * readers' caches by the next lap. The last sheet is for the exchanges of a pair. */
enum {
    SL_LONG_LAP = 2 * SL_BOARD_DEPTH,
    SL_LEAST_LONG_LAP_BYTES = SL_BOARD_DEPTH * SL_BOARD_STEP_BYTES,
    SL_PAIR_SHEET = SL_LONG_LAP,
    SL_SHEETS
};

/* A word has the low bits of the step, of the collective's number, and of its signature. Members
 * are never more than a few steps apart. */
enum { SL_WORD_STEP_BIT = 48, SL_WORD_NUMBER_BIT = 32 };

struct sl_note {
    _Alignas(SL_CACHE_LINE) _Atomic uint64_t word;
    uint64_t total_bytes; /* Of the poster's block, over all steps of the collective. */
    char data[SL_NOTE_ROOM];
};

/* Where two members meet to learn which came first: the latest step in which one has come. */
struct sl_junctions {
    _Alignas(SL_CACHE_LINE) _Atomic uint64_t step[SL_BOARD_DEPTH];
};

struct sl_member {
    struct sl_note *notes;
    struct sl_junctions *junctions;
    char *sheets; /* For data that a note has no room for. */
    int peer, slot;
};

struct sl_board {
    uint64_t step;
    uint64_t all_posted; /* A step that every member is known to have posted. */
    uint64_t call;       /* The word of the present collective, without its step. */
    int rank, size;
    uint64_t last_given;        /* The latest step in which this member gave data. */
    sl_status status;           /* Of a collective that has had to end. */
    struct sl_failure *failure; /* NULL until sl_board_wreck. */
    struct sl_comm *comm;
    uint64_t pair_step; /* The latest exchange of a pair: see sl_board_begin_exchange. */
    int pair_swaps, next_pair_swaps;
    int distant_rank; /* Of the host. The member that stands for all readers. */
    struct sl_distance distance;
    struct sl_member members[];
};

/* Shared memory that the boards need for each rank of the host. */
size_t sl_boards_bytes_each(void);

/* Gives the world its board, if it can have one. That needs no agreement. Under SLUICE_CHECK
 * there are no boards. */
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
    if (board->step == board->pair_step)
        return board->members[(rank + board->pair_swaps) % 2].sheets +
               (size_t)SL_PAIR_SHEET * SL_BOARD_STEP_BYTES;
    uint64_t sheet = total_bytes >= SL_LEAST_LONG_LAP_BYTES && !sl_host_is_crowded()
                         ? board->step % SL_LONG_LAP
                         : board->step % SL_BOARD_DEPTH;
    return board->members[rank].sheets + sheet * SL_BOARD_STEP_BYTES;
}

SL_INLINE void sl_board_write(struct sl_board *board, void *to, const void *from, size_t bytes)
{
    if (sl_should_bypass(&board->distance, board->distant_rank, bytes))
        sl_copy_past_caches(to, from, bytes);
    else
        sl_copy(to, from, bytes);
}

/* Returns the board, on which the collective that the communicator has just begun now follows.
 * `arguments` are parts of its signature. */
SL_INLINE struct sl_board *sl_board_sign(struct sl_comm *comm, enum sl_form form,
                                         sl_signature arguments)
{
    struct sl_board *board = comm->board;
    board->call = (uint64_t)(uint16_t)comm->collective_count << SL_WORD_NUMBER_BIT |
                  (uint32_t)(sl_sign_form(comm, form) | arguments);
    return board;
}

SL_INLINE uint64_t sl_board_word(const struct sl_board *board)
{
    return board->step << SL_WORD_STEP_BIT | board->call;
}

/* Gives the board up for good, with a failure that sl_fail has just described. This member posts
 * nothing more, and the collective under way and all later ones end with that failure. */
SL_COLD void sl_board_wreck(struct sl_board *board, sl_status why);

/* In place of a length that all notes of a step must have. */
#define SL_ANY_BYTES SIZE_MAX

enum { SL_BOARD_SPIN_SHARE = 64 };

bool sl_board_await_slowly(struct sl_board *board, int rank, size_t total_bytes);

/* Waits for a member's note of this step, which must be for the same call. */
SL_INLINE bool sl_board_await(struct sl_board *board, int rank, size_t total_bytes)
{
    const struct sl_note *note = sl_board_note(board, rank, board->step);
    uint64_t word = sl_board_word(board);
    /* Members that are in step come within a microsecond, which is too soon to run the engine. */
    uint32_t spins = sl_engine_spin_limit / SL_BOARD_SPIN_SHARE;
    for (; atomic_load_explicit(&note->word, memory_order_acquire) != word; spins--) {
        if (spins == 0)
            return sl_board_await_slowly(board, rank, total_bytes);
        sl_cpu_relax();
    }
    return total_bytes == SL_ANY_BYTES || SL_LIKELY(note->total_bytes == total_bytes) ||
           sl_board_await_slowly(board, rank, total_bytes);
}

/* From the last rank down. Ranks tend to come in rising order, and each one that a sleeper waits
 * for in vain costs a wake. */
SL_INLINE bool sl_board_await_all(struct sl_board *board, size_t total_bytes)
{
    for (int rank = board->size; rank-- > 0;)
        if (rank != board->rank && SL_UNLIKELY(!sl_board_await(board, rank, total_bytes)))
            return false;
    board->all_posted = board->step;
    /* Takes the next note's line from its readers while the program is on its way there. */
    sl_prefetch_line_for_write((char *)sl_board_note(board, board->rank, board->step + 1));
    return true;
}

/* Waits until all are done with the note that this member's next step will reuse. */
bool sl_board_make_room(struct sl_board *board);

SL_INLINE bool sl_board_has_room(const struct sl_board *board)
{
    return board->all_posted + SL_BOARD_DEPTH > board->step + 1;
}

/* Begins a step in which this member gives data, which goes to sl_board_data. */
SL_INLINE bool sl_board_begin(struct sl_board *board, size_t total_bytes)
{
    if (!sl_board_has_room(board) && SL_UNLIKELY(!sl_board_make_room(board)))
        return false;
    board->last_given = ++board->step;
    sl_board_note(board, board->rank, board->step)->total_bytes = total_bytes;
    return true;
}

/* Begins a step in which all give data, and all await it with sl_board_await_exchange. In a pair,
 * each then writes where it has read the time before, which is in its own cache and which nobody
 * else can still be reading. */
SL_INLINE bool sl_board_begin_exchange(struct sl_board *board, size_t total_bytes)
{
    if (!sl_board_begin(board, total_bytes))
        return false;
    if (total_bytes > SL_NOTE_ROOM && board->size == 2) {
        board->pair_step = board->step;
        board->pair_swaps = board->next_pair_swaps;
    }
    return true;
}

/* Both of a pair see both lengths, so they agree on swapping even where those differ. */
SL_INLINE bool sl_board_await_exchange(struct sl_board *board, size_t total_bytes)
{
    if (!sl_board_await_all(board, total_bytes))
        return false;
    if (board->step == board->pair_step &&
        sl_board_note(board, 1 - board->rank, board->step)->total_bytes > SL_NOTE_ROOM)
        board->next_pair_swaps = 1 - board->pair_swaps;
    return true;
}

SL_INLINE void sl_board_post(struct sl_board *board)
{
    atomic_store_explicit(&sl_board_note(board, board->rank, board->step)->word,
                          sl_board_word(board), memory_order_release);
    sl_bell_announce(SL_FIRST_ANNEX_EVENT + board->members[board->rank].slot);
}

/* Begins a step in which nobody looks at this member's note, and posts. It waits only to spare an
 * earlier note that somebody does look at. */
SL_INLINE bool sl_board_pass(struct sl_board *board)
{
    if (board->last_given + SL_BOARD_DEPTH > board->step && !sl_board_has_room(board) &&
        SL_UNLIKELY(!sl_board_make_room(board)))
        return false;
    board->step++;
    sl_board_post(board);
    return true;
}

enum { SL_EVERYONE = -1 };

/* Counts what a member is to read of this one's, or what each of the others is. It comes after the
 * post, where it delays nobody. */
SL_INLINE void sl_board_count(const struct sl_board *board, int reader, size_t bytes)
{
    int end = reader == SL_EVERYONE ? board->size : reader + 1;
    for (int rank = SL_MAX(reader, 0); rank < end; rank++)
        if (rank != board->rank)
            sl_traffic_count_direct(board->members[rank].peer, bytes);
}

#endif
