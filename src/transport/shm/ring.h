/* A ring: cells of one cache line, and beside them a circle of bytes for bodies that do not fit.
 *
 * A cell's first word says what it is and carries a stamp of its position, so a reader polls the
 * very line that brings the message, and nobody ever clears one. Bodies take whole lines and never
 * wrap. The reader publishes how far it has read; a writer looks only when it runs short. */
#ifndef SL_TRANSPORT_SHM_RING_H
#define SL_TRANSPORT_SHM_RING_H
#include "transport/transport.h"

#include <stdatomic.h>

/* Processors fetch lines in pairs, so words with different writers stand this far apart. */
enum { SL_APART = 2 * SL_CACHE_LINE };

enum sl_cell_kind {
    SL_CELL_INLINE, /* The head, then the whole body. */
    SL_CELL_FIRST,  /* The head and the body's length, with its first chunk. */
    SL_CELL_MORE,   /* The next chunk. */
    SL_CELL_NOTICE  /* About the rings themselves. */
};

enum sl_notice {
    SL_NOTICE_ENTER,  /* In an inbox: the sender goes on in the ring whose number is in `bytes`. */
    SL_NOTICE_RECALL, /* The receiver wants its ring back. */
    SL_NOTICE_LEAVE   /* The last cell of a sender's stay in a ring. */
};

struct sl_cell_label {
    uint16_t stamp;
    uint16_t sender;
    uint16_t bytes;  /* Of the inline body, or of the chunk. */
    uint8_t handler; /* Or an enum sl_notice. */
    uint8_t kind : 2, head_bytes : 6;
};

enum { SL_CELL_ROOM = SL_CACHE_LINE - sizeof(uint64_t) };

struct sl_cell {
    _Alignas(SL_CACHE_LINE) _Atomic struct sl_cell_label label;
    union {
        char content[SL_CELL_ROOM];
        struct {
            char head[SL_HEAD_BYTES];
            uint64_t body_bytes;
            uint32_t tray; /* That has the chunk, in place of the circle. */
        } part;
    };
};
_Static_assert(sizeof(struct sl_cell) == SL_CACHE_LINE, "a cell is one line");

/* Cells and bytes since the ring was made. Only differences count, so both may wrap. */
struct sl_position {
    _Alignas(uint64_t) uint32_t cells;
    uint32_t bytes;
};

/* One process's view of a ring. Both sizes are powers of two. */
struct sl_ring {
    struct sl_cell *cells;
    char *circle;
    _Atomic struct sl_position *read;
    uint32_t cell_count, circle_bytes;
};

static inline struct sl_cell *sl_ring_cell(const struct sl_ring *ring, struct sl_position at)
{
    return &ring->cells[at.cells & (ring->cell_count - 1)];
}

static inline char *sl_ring_chunk(const struct sl_ring *ring, struct sl_position at)
{
    return ring->circle + (at.bytes & (ring->circle_bytes - 1));
}

/* Differs from the stamp of the lap before, and from the zero of a new ring. */
static inline uint16_t sl_stamp(struct sl_position at)
{
    return (uint16_t)(at.cells + 1);
}

/* The position after a cell that has this many bytes in the circle. */
static inline struct sl_position sl_position_after(struct sl_position at, uint32_t chunk_bytes)
{
    return (struct sl_position){at.cells + 1, at.bytes + SL_ROUND_UP(chunk_bytes, SL_CACHE_LINE)};
}

/* One cell stays spare, so that a writer can always say that it leaves. */
static inline bool sl_ring_has_cell(const struct sl_ring *ring, struct sl_position written,
                                    struct sl_position read)
{
    return written.cells - read.cells < ring->cell_count - 1;
}

/* Free bytes in one run from `written` on. */
static inline uint32_t sl_ring_run(const struct sl_ring *ring, struct sl_position written,
                                   struct sl_position read)
{
    uint32_t taken = SL_MAX(written.bytes - read.bytes, written.bytes & (ring->circle_bytes - 1));
    return taken < ring->circle_bytes ? ring->circle_bytes - taken : 0;
}

#endif
