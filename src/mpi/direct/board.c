/* Each rank has a fixed number of slots in the transport's annex. A slot is one member's part of
 * one board, and is free again once every member has closed that board. */
#include "mpi/direct/board.h"

#include "base/memory.h"
#include "boot/boot.h"
#include "mpi/p2p/stall.h"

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
    *board = (struct sl_board){.rank = comm->rank, .size = comm->size};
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
    free(board);
}

void sl_board_wait_slowly(const struct sl_board *board, int rank, uint64_t step)
{
    sl_awaited.peer = &board->members[rank].peer;
    struct sl_waiter waiter = {0};
    do {
        sl_engine_step(&waiter);
        if (SL_UNLIKELY(sl_waiter_is_armed(&waiter)))
            sl_bell_watch(sl_host.rank_of[board->members[rank].peer],
                          SL_FIRST_ANNEX_EVENT + board->members[rank].slot);
    } while (!sl_board_has_posted(board, rank, step));
    sl_awaited.peer = NULL;
}
