/* Each rank has a fixed number of slots in the transport's annex. A slot is one member's part of
 * one board, and is free again once every member has closed that board. */
#include "mpi/direct/board.h"

#include "base/memory.h"
#include "base/settings.h"
#include "boot/boot.h"
#include "mpi/check/mismatch.h"
#include "mpi/p2p/batch.h"
#include "mpi/p2p/unexpected.h"
#include "mpi/wait/await.h"
#include "stream/yield.h"

#include <stdlib.h>

enum { SLOTS = 8, WORLD_SLOT = 0, SHEETS_BYTES = SL_SHEETS * SL_BOARD_STEP_BYTES };

_Static_assert(SL_FIRST_ANNEX_EVENT + SLOTS <= SL_EVENT_COUNT, "each slot has its own event");

/* The annex has all sheets, then all notes, junctions and counts of users. The notes of one slot
 * number lie together, so that reading those of many ranks touches few pages. */
static struct sl_note *notes;
static struct sl_junctions *junctions;
static _Atomic int *users;
static char *sheets;

static size_t slot_index(int peer, int slot)
{
    return (size_t)slot * (size_t)sl_host.size + (size_t)sl_host.rank_of[peer];
}

size_t sl_boards_bytes_each(void)
{
    return SLOTS *
           (SHEETS_BYTES + SL_BOARD_DEPTH * sizeof *notes + sizeof *junctions + sizeof *users);
}

static bool shares_memory(const struct sl_comm *comm)
{
    for (int rank = 0; rank < comm->size; rank++)
        if (sl_host.rank_of[sl_group_peer(comm->group, rank)] == SL_NOT_SHARED)
            return false;
    return true;
}

/* With `slots` NULL, every member has WORLD_SLOT. */
static struct sl_board *new_board(struct sl_comm *comm, const int *slots)
{
    struct sl_board *board = sl_alloc(sizeof *board + (size_t)comm->size * sizeof *board->members);
    *board = (struct sl_board){.step = SL_BOARD_DEPTH,
                               .all_posted = SL_BOARD_DEPTH,
                               .rank = comm->rank,
                               .size = comm->size,
                               .comm = comm};
    for (int rank = 0; rank < comm->size; rank++) {
        int peer = sl_group_peer(comm->group, rank), slot = slots ? slots[rank] : WORLD_SLOT;
        size_t index = slot_index(peer, slot);
        board->members[rank] = (struct sl_member){&notes[index * SL_BOARD_DEPTH], &junctions[index],
                                                  sheets + index * SHEETS_BYTES, peer, slot};
    }
    int opposite = (comm->rank + comm->size / 2) % comm->size;
    board->distant_rank = sl_host.rank_of[board->members[opposite].peer];
    return board;
}

void sl_boards_start(void)
{
    size_t slot_count = SLOTS * (size_t)sl_host.size;
    sheets = sl_segment.annex;
    notes = (struct sl_note *)(sheets + slot_count * SHEETS_BYTES);
    junctions = (struct sl_junctions *)(notes + slot_count * SL_BOARD_DEPTH);
    users = (_Atomic int *)(junctions + slot_count);
    if (SL_COMM_WORLD->board)
        free(SL_COMM_WORLD->board->failure);
    free(SL_COMM_WORLD->board);
    SL_COMM_WORLD->board = NULL;
    if (sl_job.size > 1 && !sl_settings.check && shares_memory(SL_COMM_WORLD))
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
        for (size_t depth = 0; depth < SL_BOARD_DEPTH; depth++) {
            notes[index * SL_BOARD_DEPTH + depth].word = 0;
            junctions[index].step[depth] = 0;
        }
        return slot;
    }
    return SL_NO_SLOT;
}

struct sl_board *sl_board_open(struct sl_comm *comm, const int *slots)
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
    free(board->failure);
    free(board);
}

/* With no room, every step begins in sl_board_make_room. */
void sl_board_wreck(struct sl_board *board, sl_status why)
{
    if (board->failure)
        return;
    board->failure = sl_alloc(sizeof *board->failure);
    *board->failure = sl_failure_of(why);
    board->all_posted = 0;
    board->last_given = board->step;
}

SL_INLINE bool is_whole(struct sl_board *board)
{
    if (SL_LIKELY(!board->failure))
        return true;
    board->status = sl_failure_recall(board->failure);
    return false;
}

static bool has_posted(const struct sl_note *note, uint64_t step)
{
    uint64_t word = atomic_load_explicit(&note->word, memory_order_acquire);
    return (int64_t)(word - (step << SL_WORD_STEP_BIT)) >= 0;
}

static sl_signature signature_of(uint64_t word, size_t total_bytes)
{
    return (uint32_t)word | (total_bytes == SL_ANY_BYTES ? SL_SIGN_VARYING_BYTES
                                                         : sl_sign_bytes((sl_count)total_bytes));
}

/* A message for this collective shows a member that runs a schedule, and so makes another call, or
 * one of another length. */
static const struct sl_unexpected *find_stray(const struct sl_comm *comm)
{
    int tag = (int)((comm->collective_count - 1) % SL_FIRST_PERSISTENT_TAG);
    return sl_unexpected_find((struct sl_key){comm->context + 1, SL_ANY_SOURCE, tag});
}

/* Ends that member's wait too. */
static SL_COLD sl_status answer_stray(const struct sl_board *board, struct sl_key key,
                                      sl_signature theirs)
{
    const struct sl_note *own = sl_board_note(board, board->rank, board->step);
    size_t bytes = board->last_given == board->step ? own->total_bytes : SL_ANY_BYTES;
    struct sl_batch answer = {.signature = signature_of(board->call, bytes)};
    sl_batch_send(&answer, NULL, 0, SL_BYTE, key.source, key.tag, board->comm);
    sl_batch_wait(&answer);
    return sl_fail_mismatch(board->comm, answer.signature, key.source, theirs);
}

struct awaited_note {
    struct sl_board *board;
    int rank;
    uint64_t step;
};

static bool is_over(void *argument)
{
    const struct awaited_note *note = argument;
    return has_posted(sl_board_note(note->board, note->rank, note->step), note->step) ||
           note->board->failure;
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

/* On a crowded host most waits are over after one yield. A rank comes back from it with cold
 * caches, so it first tries one without the engine, which would touch many more pages. */
static bool try_bare_yield(void)
{
    int64_t now_ns = sl_now_ns();
    if (sl_yields_are_dear(now_ns))
        return false;
    sl_yield_timed(now_ns);
    return true;
}

SL_INLINE bool wait_for_step(struct sl_board *board, int rank, uint64_t step)
{
    static const struct sl_await_class class = {is_over, visit_needs, give_up, false};
    struct awaited_note note = {board, rank, step};
    const struct sl_unexpected *stray = NULL;
    if (sl_host_is_crowded() && try_bare_yield() && is_over(&note))
        return is_whole(board);
    struct sl_await await;
    sl_await_begin(&await, &class, &note);
    for (struct sl_waiter waiter = {0}; !stray && !is_over(&note);) {
        sl_engine_step(&waiter);
        if (SL_UNLIKELY(sl_waiter_is_armed(&waiter))) {
            sl_bell_watch(sl_host.rank_of[board->members[rank].peer],
                          SL_FIRST_ANNEX_EVENT + board->members[rank].slot);
            stray = find_stray(board->comm);
        }
    }
    sl_await_end(&await);
    if (SL_UNLIKELY(stray))
        board->status = answer_stray(board, stray->entry.key, stray->signature);
    return !stray && is_whole(board);
}

bool sl_board_make_room(struct sl_board *board)
{
    uint64_t step = board->step + 2 - SL_BOARD_DEPTH;
    if (!is_whole(board))
        return false;
    for (int rank = board->size; rank-- > 0;)
        if (rank != board->rank && !has_posted(sl_board_note(board, rank, step), step) &&
            !wait_for_step(board, rank, step))
            return false;
    board->all_posted = step;
    return true;
}

static SL_COLD sl_status judge(const struct sl_board *board, size_t total_bytes, int rank,
                               uint64_t word, size_t their_bytes)
{
    sl_signature own = signature_of(board->call, total_bytes);
    sl_signature theirs =
        signature_of(word, total_bytes == SL_ANY_BYTES ? total_bytes : their_bytes);
    if (word >> SL_WORD_NUMBER_BIT != sl_board_word(board) >> SL_WORD_NUMBER_BIT)
        return sl_fail_order(board->comm, own, rank, theirs);
    if (!sl_signatures_agree(own, theirs))
        return sl_fail_mismatch(board->comm, own, rank, theirs);
    if (total_bytes != SL_ANY_BYTES && their_bytes != total_bytes)
        return sl_fail_length(board->comm, own, rank, (sl_count)their_bytes, (sl_count)total_bytes);
    return SL_OK;
}

bool sl_board_await_slowly(struct sl_board *board, int rank, size_t total_bytes)
{
    if (!wait_for_step(board, rank, board->step))
        return false;
    const struct sl_note *note = sl_board_note(board, rank, board->step);
    uint64_t word = atomic_load_explicit(&note->word, memory_order_relaxed);
    if (SL_LIKELY(word == sl_board_word(board) &&
                  (total_bytes == SL_ANY_BYTES || note->total_bytes == total_bytes)))
        return true;
    board->status = judge(board, total_bytes, rank, word, note->total_bytes);
    return board->status == SL_OK;
}
