/* One-sided operations by messages, on any transport.
 *
 *     PIECE(kind, offset, bytes) + [map] + [data]  ->
 *                                                  <-  REPLY + [data], if the kind has one
 *
 * A target serves each piece as it arrives, and replies in that order, so a reply also confirms
 * every piece before it. A contiguous put or get is one piece of any length, which moves straight
 * to or from the window. Other operations are cut into pieces that the target can afford to keep
 * while they arrive, or while their replies wait. Those spend credit (stream/flow.h). Without
 * credit, an origin sends short pieces, and only one at a time that has a reply; so messages that
 * the target's program has not received can slow an operation, but never stop it.
 *
 * Notes carry locks, posts and completions. */
#ifndef SL_MPI_RMA_PROTOCOL_H
#define SL_MPI_RMA_PROTOCOL_H
#include "mpi/p2p/protocol.h"
#include "mpi/rma/window.h"

enum { SL_FREE_PIECE_BYTES = 4 * SL_KIB, SL_MOST_PIECE_BYTES = 64 * SL_KIB };

enum sl_access_kind {
    SL_PUT,
    SL_ACCUMULATE,
    SL_GET, /* This and all after it have a reply. */
    SL_FETCH,
    SL_SWAP, /* Its data is the operand, and then the value to compare with. */
    SL_CONFIRM,
    SL_UNLOCK_SHARED,
    SL_UNLOCK_EXCLUSIVE
};

struct sl_piece {
    uint32_t window;
    uint32_t map_bytes;
    sl_count offset, bytes; /* In the window. */
    uint8_t kind;           /* enum sl_access_kind */
    uint8_t op, element;    /* The indices of predefined objects. */
    uint8_t has_credit;
    uint32_t unused;
};

struct sl_reply {
    uint32_t window;
    uint32_t is_refusal; /* Of this piece, which then has no data, or of one before it. */
    sl_count refused_offset, bytes;
};

enum sl_rma_note {
    SL_NOTE_LOCK_SHARED,
    SL_NOTE_LOCK_EXCLUSIVE,
    SL_NOTE_INSIST,   /* See lock.h. */
    SL_NOTE_RELEASED, /* By a neighbour, directly. It may outlive its window, and does no harm. */
    SL_NOTE_GRANTED,
    SL_NOTE_POSTED,
    SL_NOTE_COMPLETED
};

static inline bool sl_has_reply(enum sl_access_kind kind)
{
    return kind >= SL_GET;
}

/* Its data goes straight to or from the window. */
static inline bool sl_piece_is_streamed(const struct sl_piece *piece)
{
    return piece->map_bytes == 0 && (piece->kind == SL_PUT || piece->kind == SL_GET);
}

/* The payload credit that it needs. */
static inline size_t sl_piece_cost(const struct sl_piece *piece)
{
    return sl_piece_is_streamed(piece) ? 0 : piece->map_bytes + (size_t)piece->bytes;
}

/* Installs the handlers. */
void sl_rma_start(void);

/* The window that a peer has named, and in `*sender` that peer. */
struct sl_win *sl_win_named(int peer, uint32_t index, struct sl_target **sender);

void sl_send_rma_note(const struct sl_target *target, enum sl_rma_note note);

/* What the handlers do. */
sl_handler sl_on_rma_piece, sl_on_rma_reply;
void sl_on_lock_note(struct sl_win *win, struct sl_target *sender, enum sl_rma_note note);

/* Releases this rank's own lock, for an origin that took it by message. */
void sl_release_borne_lock(struct sl_win *win, enum sl_lock_type type);

#endif
