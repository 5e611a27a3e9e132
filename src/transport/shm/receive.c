/* Reading the inbox and the rings that are lent out, and taking rings back from quiet senders. */
#include "base/memory.h"
#include "boot/roll.h"
#include "transport/deliver.h"
#include "transport/shm/bell.h"
#include "transport/shm/shm.h"
#include "transport/shm/tray.h"

#include <stdlib.h>

enum {
    LONGEST_TURN = 64,    /* Cells from one ring before the others are looked at. */
    CELLS_TO_DESERVE = 64 /* Inbox cells from one sender between two reviews of the rings. */
};

struct reader {
    struct sl_ring ring;
    struct sl_position read;
    struct reader *next; /* In the circle of those polled, which always has the inbox. */
    int sender;
    uint32_t cells_at_review;
    bool recalled;
};

struct source {
    struct reader *reader; /* Of the ring that this sender holds, if it does. */
    struct sl_incoming incoming;
    uint32_t inbox_cells, review; /* Cells since the review with this number. */
};

static struct reader inbox, *readers, *current;
static unsigned turn_length;
static struct source *sources;

/* The dead rank that is next to be buried has written no cell of the inbox from this one on. */
static struct {
    bool is_set;
    uint32_t cells;
} last_words;

void sl_shm_start_receiving(void)
{
    inbox = (struct reader){.ring = sl_segment_inbox(sl_host.rank), .next = &inbox};
    current = &inbox;
    last_words.is_set = false;
    readers = sl_alloc_zeroed((size_t)sl_segment.ring_count, sizeof *readers);
    sources = sl_alloc_zeroed((size_t)sl_host.size, sizeof *sources);
}

void sl_shm_stop_receiving(void)
{
    free(readers);
    free(sources);
}

SL_INLINE void move_past(struct reader *reader, uint32_t chunk_bytes)
{
    reader->read = sl_position_after(reader->read, chunk_bytes);
    atomic_store_explicit(reader->ring.read, reader->read, memory_order_release);
    sl_bell_announce(SL_EVENT_SPACE);
}

static void open_ring(int sender, int number)
{
    struct reader *reader = &readers[number];
    *reader = (struct reader){.ring = sl_segment_ring(sl_host.rank, number),
                              .read = reader->read,
                              .next = inbox.next,
                              .sender = sender,
                              .cells_at_review = reader->read.cells - CELLS_TO_DESERVE};
    inbox.next = sources[sender].reader = reader;
}

static void close_ring(struct reader *reader)
{
    struct reader *previous = &inbox;
    while (previous->next != reader)
        previous = previous->next;
    previous->next = reader->next;
    current = &inbox;
    sources[reader->sender].reader = NULL;
    sl_own_mailbox->lent_rings &= ~(UINT32_C(1) << (reader - readers));
}

static void take_notice(struct reader *reader, struct sl_cell_label label)
{
    /* First, because the next holder of a ring starts from the position that this publishes. */
    move_past(reader, 0);
    switch ((enum sl_notice)label.handler) {
    case SL_NOTICE_ENTER:
        open_ring(label.sender, label.bytes);
        break;
    case SL_NOTICE_RECALL:
        sl_shm_leave_ring(label.sender);
        break;
    case SL_NOTICE_LEAVE:
        close_ring(reader);
        break;
    }
}

/* A sender that is busy in the inbox gets the ring of one that sent far less in the meantime. */
static void review_rings(void)
{
    struct reader *quietest = NULL;
    uint32_t fewest_cells = CELLS_TO_DESERVE / 8;
    for (struct reader *reader = inbox.next; reader != &inbox; reader = reader->next) {
        uint32_t cells = reader->read.cells - reader->cells_at_review;
        reader->cells_at_review = reader->read.cells;
        if (cells < fewest_cells && !reader->recalled) {
            quietest = reader;
            fewest_cells = cells;
        }
    }
    if (quietest)
        quietest->recalled = sl_shm_recall_ring(quietest->sender);
}

/* Counts a cell towards its sender's claim to a ring. Counts start again at every review. */
static void count_inbox_cell(struct source *source)
{
    static uint32_t reviews;
    if (source->review != reviews) {
        source->review = reviews;
        source->inbox_cells = 0;
    }
    if (++source->inbox_cells == CELLS_TO_DESERVE) {
        reviews++;
        review_rings();
    }
}

SL_INLINE struct sl_cell_label next_label(const struct reader *reader)
{
    return atomic_load_explicit(&sl_ring_cell(&reader->ring, reader->read)->label,
                                memory_order_acquire);
}

/* A sender that writes to the inbox has left its ring, and what is still in that comes first. */
SL_NOINLINE static void heed_order(int sender)
{
    if (sources[sender].reader)
        current = sources[sender].reader;
    else
        count_inbox_cell(&sources[sender]);
}

/* Makes `current` the reader whose cell is next. The one that had the last is the likeliest. */
SL_INLINE bool find_cell(struct sl_cell_label *label)
{
    if (SL_UNLIKELY(turn_length == LONGEST_TURN)) {
        turn_length = 0;
        current = current->next;
    }
    struct reader *reader = current;
    while ((*label = next_label(reader)).stamp != sl_stamp(reader->read)) {
        reader = reader->next;
        if (reader == current)
            return false;
    }
    current = reader;
    turn_length++;
    if (SL_UNLIKELY(reader == &inbox)) {
        heed_order(label->sender);
        *label = next_label(current);
    }
    if (SL_LIKELY(label->kind == SL_CELL_INLINE))
        sl_shm_prepare_to_answer(label->sender);
    return true;
}

SL_INLINE struct sl_arrival arrival_of(struct sl_cell_label label)
{
    const struct sl_cell *cell = sl_ring_cell(&current->ring, current->read);
    struct sl_arrival arrival = {.peer = sl_host.peer_of[label.sender],
                                 .handler = label.handler,
                                 .head = cell->content,
                                 .body = cell->content + label.head_bytes,
                                 .body_bytes = label.bytes};
    if (SL_LIKELY(label.kind == SL_CELL_INLINE))
        return arrival;
    if (label.kind != SL_CELL_FIRST || cell->part.body_bytes != label.bytes)
        arrival.handler = SL_HANDLER_LIMIT;
    if (label.kind == SL_CELL_NOTICE)
        return arrival;
    arrival.tray = cell->part.tray;
    arrival.space_bytes = arrival.tray ? 0 : label.bytes;
    arrival.body =
        arrival.tray ? sl_tray_memory(arrival.tray) : sl_ring_chunk(&current->ring, current->read);
    return arrival;
}

SL_HOT bool sl_shm_peek(struct sl_arrival *arrival)
{
    struct sl_cell_label label;
    if (!find_cell(&label))
        return false;
    *arrival = arrival_of(label);
    return true;
}

SL_HOT void sl_transport_skip(const struct sl_arrival *arrival)
{
    if (arrival->tray) {
        sl_shm_prepare_to_answer(sl_host.rank_of[arrival->peer]);
        sl_tray_keep(arrival->tray);
    }
    move_past(current, arrival->space_bytes);
}

SL_NOINLINE static void take_part(struct sl_cell_label label)
{
    if (label.kind == SL_CELL_NOTICE) {
        take_notice(current, label);
        return;
    }
    const struct sl_cell *cell = sl_ring_cell(&current->ring, current->read);
    struct sl_incoming *incoming = &sources[label.sender].incoming;
    if (label.kind == SL_CELL_FIRST)
        sl_deliver_head(incoming, sl_host.peer_of[label.sender], label.handler, cell->part.head,
                        cell->part.body_bytes);
    struct sl_arrival chunk = arrival_of(label);
    sl_deliver_chunk(incoming, chunk.body, chunk.body_bytes);
    sl_transport_skip(&chunk);
}

SL_HOT bool sl_shm_poll(void)
{
    struct sl_cell_label label;
    if (!find_cell(&label))
        return false;
    struct sl_arrival whole = arrival_of(label);
    if (whole.handler == SL_HANDLER_LIMIT) {
        take_part(label);
        return true;
    }
    sl_deliver_whole(whole.peer, whole.handler, whole.head, whole.body, whole.body_bytes);
    sl_transport_skip(&whole);
    return true;
}

static bool has_cell(const struct reader *reader)
{
    return next_label(reader).stamp == sl_stamp(reader->read);
}

/* The inbox's next cell has been taken. The roll is read first, so that its writer is known to have
 * died before the label was read. */
static void pass_cell_if_abandoned(void)
{
    int dead_count = sl_roll_count();
    struct sl_cell_label label = next_label(&inbox);
    if (label.stamp != sl_stamp(inbox.read) &&
        sl_roll_has(sl_host.peer_of[label.sender], dead_count))
        move_past(&inbox, label.bytes);
}

bool sl_shm_try_bury(int rank)
{
    struct sl_position written = sl_own_mailbox->inbox_written;
    if (!last_words.is_set)
        last_words.cells = written.cells;
    last_words.is_set = true;
    if ((int32_t)(last_words.cells - inbox.read.cells) > 0) {
        pass_cell_if_abandoned();
        return false;
    }
    struct reader *ring = sources[rank].reader;
    if (ring && has_cell(ring))
        return false;
    if (!sl_segment.rings_are_static) {
        if (ring)
            close_ring(ring);
        sl_shm_leave_ring(rank);
    }
    last_words.is_set = false;
    return true;
}
