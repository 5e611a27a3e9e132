/* Each rank has a fixed number of slots in the transport's annex. A slot is one member's part of
 * one board, and is free again once every member has closed that board. */
#include "mpi/direct/board.h"

#include "base/memory.h"
#include "boot/boot.h"
#include "mpi/wait/await.h"

#include <stdlib.h>

enum { SLOTS = 8, WORLD_SLOT = 0, SHEETS_BYTES = SL_BOARD_DEPTH * SL_BOARD_STEP_BYTES };

_Static_assert(SL_FIRST_ANNEX_EVENT + SLOTS <= SL_EVENT_COUNT, "each slot has its own event");

/* The annex has all sheets, then all notes, then all counts of users. The notes of one slot number
 * lie together, so that reading those of many ranks touches few pages. */
static struct sl_note *notes;
static _Atomic int *users;
static char *sheets;

static size_t slot_index(int peer, int slot)
{
    return (size_t)slot * (size_t)sl_host.size + (size_t)sl_host.rank_of[peer];
}

size_t sl_boards_bytes_each(void)
{
    return SLOTS * (SHEETS_BYTES + SL_BOARD_DEPTH * sizeof *notes + sizeof *users);
}

static bool shares_memory(const struct sl_comm *comm)
{
    for (int rank = 0; rank < comm->size; rank++)
        if (sl_host.rank_of[sl_group_peer(comm->group, rank)] == SL_NOT_SHARED)
            return false;
    return true;
}

/* With `slots` NULL, every member has WORLD_SLOT. */
static struct sl_board *new_board(const struct sl_comm *comm, const int *slots)
{
    struct sl_board *board = sl_alloc(sizeof *board + (size_t)comm->size * sizeof *board->members);
    *board =
        (struct sl_board){.rank = comm->rank, .size = comm->size, .comm = (struct sl_comm *)comm};
    for (int rank = 0; rank < comm->size; rank++) {
        int peer = sl_group_peer(comm->group, rank), slot = slots ? slots[rank] : WORLD_SLOT;
        size_t index = slot_index(peer, slot);
        board->members[rank] = (struct sl_member){&notes[index * SL_BOARD_DEPTH],
                                                  sheets + index * SHEETS_BYTES, peer, slot};
    }
    return board;
}

void sl_boards_start(void)
{
    size_t slot_count = SLOTS * (size_t)sl_host.size;
    sheets = sl_segment.annex;
    notes = (struct sl_note *)(sheets + slot_count * SHEETS_BYTES);
    users = (_Atomic int *)(notes + slot_count * SL_BOARD_DEPTH);
    if (SL_COMM_WORLD->board)
        free(SL_COMM_WORLD->board->wreck_memory);
    free(SL_COMM_WORLD->board);
    SL_COMM_WORLD->board = NULL;
    if (sl_job.size > 1 && shares_memory(SL_COMM_WORLD))
        SL_COMM_WORLD->board = new_board(SL_COMM_WORLD, NULL);
}

int sl_board_reserve(const struct sl_comm *comm)
{
    if (!shares_memory(comm))
        return SL_NO_SLOT;
    for (int slot = WORLD_SLOT + 1; slot < SLOTS; slot++) {
        size_t index = slot_index(sl_job.rank, slot);
        if (users[index] > 0)
            continue;
        users[index] = comm->size;
        for (size_t depth = 0; depth < SL_BOARD_DEPTH; depth++)
            notes[index * SL_BOARD_DEPTH + depth].step = 0;
        return slot;
    }
    return SL_NO_SLOT;
}

struct sl_board *sl_board_open(const struct sl_comm *comm, const int *slots)
{
    for (int rank = 0; rank < comm->size; rank++) {
        if (slots[rank] != SL_NO_SLOT)
            continue;
        if (slots[comm->rank] != SL_NO_SLOT)
            users[slot_index(sl_job.rank, slots[comm->rank])] = 0;
        return NULL;
    }
    return new_board(comm, slots);
}

void sl_board_close(struct sl_board *board)
{
    for (int rank = 0; rank < board->size; rank++)
        users[slot_index(board->members[rank].peer, board->members[rank].slot)]--;
    free(board->wreck_memory);
    free(board);
}

/* Private stand-ins for this member's part of a board, and for everyone else's. */
struct sl_wreck {
    struct sl_note own_notes[SL_BOARD_DEPTH], other_notes[SL_BOARD_DEPTH];
    char own_sheets[SHEETS_BYTES], other_sheets[SHEETS_BYTES];
    char text[SL_FAILURE_TEXT_BYTES];
};

static struct sl_wreck *wreck_of(const struct sl_board *board)
{
    char *memory = board->wreck_memory;
    return (struct sl_wreck *)(memory + -(uintptr_t)memory % SL_CACHE_LINE);
}

void sl_board_wreck(struct sl_board *board, sl_status why)
{
    if (board->failure != SL_OK)
        return;
    board->failure = why;
    board->wreck_memory = sl_alloc_zeroed(1, sizeof(struct sl_wreck) + SL_CACHE_LINE);
    struct sl_wreck *wreck = wreck_of(board);
    snprintf(wreck->text, sizeof wreck->text, "%s", sl_failure_text());
    for (int depth = 0; depth < SL_BOARD_DEPTH; depth++)
        wreck->other_notes[depth].step = UINT64_MAX;
    for (int rank = 0; rank < board->size; rank++) {
        bool is_own = rank == board->rank;
        board->members[rank].notes = is_own ? wreck->own_notes : wreck->other_notes;
        board->members[rank].sheets = is_own ? wreck->own_sheets : wreck->other_sheets;
    }
}

sl_status sl_board_fail(const struct sl_board *board)
{
    return sl_fail(board->failure, "%s", wreck_of(board)->text);
}

struct awaited_note {
    struct sl_board *board;
    int rank;
    uint64_t step;
};

static bool has_posted(void *argument)
{
    const struct awaited_note *note = argument;
    return sl_board_has_posted(note->board, note->rank, note->step);
}

static void visit_needs(void *argument, struct sl_need_visitor *visitor)
{
    const struct awaited_note *note = argument;
    visitor->visit(visitor, (struct sl_need){.kind = SL_NEED_COLLECTIVE,
                                             .peer = note->board->members[note->rank].peer,
                                             .comm = note->board->comm});
}

static bool give_up(void *note, sl_status why)
{
    sl_board_wreck(((struct awaited_note *)note)->board, why);
    return true;
}

void sl_board_wait_slowly(struct sl_board *board, int rank, uint64_t step)
{
    static const struct sl_await_class class = {has_posted, visit_needs, give_up, false};
    struct awaited_note note = {board, rank, step};
    struct sl_await await;
    struct sl_waiter waiter = {0};
    sl_await_begin(&await, &class, &note);
    do {
        sl_engine_step(&waiter);
        if (SL_UNLIKELY(sl_waiter_is_armed(&waiter)))
            sl_bell_watch(sl_host.rank_of[board->members[rank].peer],
                          SL_FIRST_ANNEX_EVENT + board->members[rank].slot);
    } while (!sl_board_has_posted(board, rank, step));
    sl_await_end(&await);
}
