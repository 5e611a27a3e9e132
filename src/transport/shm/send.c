/* Writing to a rank of the host: into its inbox, where writers take turns by compare-and-swap, or
 * into a ring borrowed from it, where a message costs no atomic operation at all. Borrowing needs
 * nothing of the receiver: the sender takes a free ring, and says so in the inbox. */
#include "base/copy.h"
#include "base/memory.h"
#include "transport/loss.h"
#include "transport/shm/bell.h"
#include "transport/shm/distance.h"
#include "transport/shm/shm.h"
#include "transport/shm/tray.h"

#include <stdlib.h>

enum {
    CELLS_BEFORE_BORROWING = 8,
    CELLS_BEFORE_TRADING = 1024,
    CELLS_AHEAD = 4,
    CLAIM_TRIES = 200,
    MOST_WHOLE_BYTES = 16 * SL_KIB, /* Up to here, chunks cost more than their overlap saves. */
    /* Where nobody waits to answer, a bypass's fence delays nothing, and so pays sooner. */
    LEAST_ONE_WAY_BYPASS_BYTES = SL_LEAST_BYPASS_BYTES / 2,
    LEAST_CHUNK_BYTES = 4 * SL_KIB,
    MOST_CHUNK_BYTES = SL_TRAY_BYTES,
    CHUNKS_IN_FLIGHT = 4, /* Both cores copy at once only if a body is cut into a few. */
    MOST_PREFETCH_BYTES = 2 * SL_KIB
};
_Static_assert(MOST_WHOLE_BYTES <= MOST_CHUNK_BYTES, "a whole body goes as one chunk");

struct link {
    struct sl_ring ring; /* Its cells are NULL while this rank writes to the inbox. */
    struct sl_position written, read;
    struct sl_mailbox *mailbox;
    struct sl_distance distance;
    uint32_t inbox_cells; /* Written since this rank last held a ring. */
};

/* A cell, and the bytes of the circle or of a tray that go with it, that are this rank's to fill.
 */
struct place {
    struct sl_cell *cell;
    char *chunk;
    uint32_t chunk_bytes, tray;
    uint16_t stamp;
};

static struct link *links;

/* The receivers whose rings this rank holds, oldest first. It borrows no more than it lends, so
 * that the ranks which happen to send first do not take the whole job's rings. */
static int lenders[SL_LENT_RINGS], lender_count;

void sl_shm_start_sending(void)
{
    links = sl_alloc_zeroed((size_t)sl_host.size, sizeof *links);
    for (int rank = 0; rank < sl_host.size; rank++)
        links[rank].mailbox = &sl_segment.mailboxes[rank];
}

void sl_shm_stop_sending(void)
{
    free(links);
    links = NULL;
    lender_count = 0;
}

SL_INLINE struct place place_at(const struct sl_ring *ring, struct sl_position at, uint32_t bytes)
{
    return (struct place){sl_ring_cell(ring, at), sl_ring_chunk(ring, at), bytes, SL_NO_TRAY,
                          sl_stamp(at)};
}

/* Finds a cell with from `least` to `most` bytes beside it. */
SL_INLINE bool fit(const struct sl_ring *ring, struct sl_position written, struct sl_position read,
                   uint32_t least, uint32_t most, struct place *place)
{
    uint32_t run = most ? sl_ring_run(ring, written, read) : 0;
    if (SL_UNLIKELY(!sl_ring_has_cell(ring, written, read) || run < least))
        return false;
    *place = place_at(ring, written, SL_MIN(run, most));
    return true;
}

SL_INLINE bool reserve_in_ring(struct link *link, uint32_t least, uint32_t most,
                               struct place *place)
{
    if (!fit(&link->ring, link->written, link->read, most, most, place)) {
        link->read = atomic_load_explicit(link->ring.read, memory_order_acquire);
        if (!fit(&link->ring, link->written, link->read, least, most, place))
            return false;
    }
    link->written = sl_position_after(link->written, place->chunk_bytes);
    /* In a burst, the lines for several cells are then on their way at once. */
    struct sl_position ahead = {.cells = link->written.cells + CELLS_AHEAD};
    sl_prefetch_line_for_write((char *)sl_ring_cell(&link->ring, ahead));
    return true;
}

static bool try_claim(struct sl_mailbox *mailbox)
{
    for (int tries = 0; tries < CLAIM_TRIES; tries++, sl_cpu_relax()) {
        int claimant = atomic_load_explicit(&mailbox->inbox_claimant, memory_order_relaxed);
        if ((claimant == 0 || sl_has_failed(sl_host.peer_of[claimant - 1])) &&
            atomic_compare_exchange_weak(&mailbox->inbox_claimant, &claimant, sl_host.rank + 1))
            return true;
    }
    return false;
}

/* In a job that survives failures, the reader must be able to pass a cell whose writer has died. So
 * a cell says whose and how long it is before it counts as taken, which needs a lock for those few
 * stores. Wherever its holder dies among them, the next can simply take the lock over. */
static bool reserve_by_name(int rank, uint32_t least, uint32_t most, struct place *place)
{
    struct sl_ring inbox = sl_segment_inbox(rank);
    struct sl_mailbox *mailbox = links[rank].mailbox;
    if (!try_claim(mailbox))
        return false;
    struct sl_position written = mailbox->inbox_written;
    bool fits = fit(&inbox, written, *inbox.read, least, most, place);
    if (fits) {
        struct sl_cell_label name = {.stamp = (uint16_t)(place->stamp - 1),
                                     .sender = (uint16_t)sl_host.rank,
                                     .bytes = (uint16_t)place->chunk_bytes};
        atomic_store_explicit(&place->cell->label, name, memory_order_relaxed);
        atomic_store_explicit(&mailbox->inbox_written,
                              sl_position_after(written, place->chunk_bytes), memory_order_release);
    }
    atomic_store_explicit(&mailbox->inbox_claimant, 0, memory_order_release);
    return fits;
}

static bool reserve_in_inbox(int rank, uint32_t least, uint32_t most, struct place *place)
{
    if (SL_UNLIKELY(sl_roll))
        return reserve_by_name(rank, least, most, place);
    struct sl_ring inbox = sl_segment_inbox(rank);
    struct sl_mailbox *mailbox = links[rank].mailbox;
    struct sl_position read = atomic_load_explicit(&mailbox->inbox_read, memory_order_acquire);
    for (bool is_fresh = false;;) {
        /* Loaded second, what is written cannot be behind what is read. */
        struct sl_position written =
            atomic_load_explicit(&mailbox->inbox_written, memory_order_relaxed);
        if (fit(&inbox, written, read, is_fresh ? least : most, most, place)) {
            struct sl_position after = sl_position_after(written, place->chunk_bytes);
            if (atomic_compare_exchange_weak(&mailbox->inbox_written, &written, after))
                return true;
        } else if (is_fresh) {
            return false;
        } else {
            read = atomic_load_explicit(inbox.read, memory_order_acquire);
            atomic_store_explicit(&mailbox->inbox_read, read, memory_order_release);
            is_fresh = true;
        }
    }
}

SL_INLINE void publish(const struct link *link, const struct place *place,
                       struct sl_cell_label label)
{
    label.stamp = place->stamp;
    label.sender = (uint16_t)sl_host.rank;
    atomic_store_explicit(&place->cell->label, label, memory_order_release);
    sl_bell_ring(link->mailbox);
}

static void publish_notice(const struct link *link, const struct place *place,
                           enum sl_notice notice, int number)
{
    publish(link, place,
            (struct sl_cell_label){
                .kind = SL_CELL_NOTICE, .handler = (uint8_t)notice, .bytes = (uint16_t)number});
}

/* Returns the number of a ring that is now this rank's, or -1. */
static int claim_ring(struct link *link)
{
    if (sl_segment.rings_are_static)
        return sl_host.rank;
    if (++link->inbox_cells <= CELLS_BEFORE_BORROWING)
        return -1;
    if (lender_count == SL_LENT_RINGS) {
        if (link->inbox_cells % CELLS_BEFORE_TRADING != 0)
            return -1;
        sl_shm_leave_ring(lenders[0]);
    }
    int number = __builtin_ctz(~link->mailbox->lent_rings);
    if (number >= sl_segment.ring_count)
        return -1;
    uint32_t bit = UINT32_C(1) << number;
    return atomic_fetch_or(&link->mailbox->lent_rings, bit) & bit ? -1 : number;
}

static bool borrow_ring(int rank)
{
    struct link *link = &links[rank];
    int number = claim_ring(link);
    if (number < 0)
        return false;
    struct place place;
    if (!reserve_in_inbox(rank, 0, 0, &place)) {
        if (!sl_segment.rings_are_static)
            link->mailbox->lent_rings &= ~(UINT32_C(1) << number);
        return false;
    }
    if (!sl_segment.rings_are_static)
        lenders[lender_count++] = rank;
    link->ring = sl_segment_ring(rank, number);
    link->written = link->read = atomic_load_explicit(link->ring.read, memory_order_acquire);
    publish_notice(link, &place, SL_NOTICE_ENTER, number);
    return true;
}

void sl_shm_leave_ring(int receiver)
{
    struct link *link = &links[receiver];
    /* A recall may cross with this rank's leaving of its own accord. */
    if (!link->ring.cells)
        return;
    int kept = 0;
    for (int i = 0; i < lender_count; i++)
        if (lenders[i] != receiver)
            lenders[kept++] = lenders[i];
    lender_count = kept;
    struct place spare = place_at(&link->ring, link->written, 0);
    publish_notice(link, &spare, SL_NOTICE_LEAVE, 0);
    link->ring.cells = NULL;
    link->inbox_cells = 0;
}

static bool reserve(int rank, uint32_t least, uint32_t most, struct place *place)
{
    struct link *link = &links[rank];
    if (link->ring.cells || borrow_ring(rank))
        return reserve_in_ring(link, least, most, place);
    return reserve_in_inbox(rank, least, most, place);
}

/* For from `least` to `most` bytes that are written with ordinary stores. */
SL_INLINE bool reserve_cached(int rank, uint32_t least, uint32_t most, struct place *place)
{
    uint32_t tray = sl_tray_take();
    if (tray == SL_NO_TRAY)
        return reserve(rank, least, most, place);
    if (!reserve(rank, 0, 0, place)) {
        sl_tray_keep(tray);
        return false;
    }
    *place = (struct place){place->cell, sl_tray_memory(tray), most, tray, place->stamp};
    return true;
}

bool sl_shm_recall_ring(int sender)
{
    struct place place;
    if (!reserve(sender, 0, 0, &place))
        return false;
    publish_notice(&links[sender], &place, SL_NOTICE_RECALL, 0);
    return true;
}

SL_INLINE void write_inline(const struct link *link, const struct place *place, uint8_t handler,
                            const void *head, size_t head_bytes, const void *body,
                            size_t body_bytes)
{
    sl_copy_short(place->cell->content, head, head_bytes);
    sl_copy_short(place->cell->content + head_bytes, body, body_bytes);
    publish(link, place,
            (struct sl_cell_label){.kind = SL_CELL_INLINE,
                                   .handler = handler,
                                   .head_bytes = head_bytes,
                                   .bytes = (uint16_t)body_bytes});
}

/* The chunk is in place already. */
SL_INLINE void write_first(const struct link *link, const struct place *place, uint8_t handler,
                           const void *head, size_t head_bytes, size_t body_bytes)
{
    sl_copy_short(place->cell->part.head, head, head_bytes);
    place->cell->part.body_bytes = body_bytes;
    place->cell->part.tray = place->tray;
    publish(link, place,
            (struct sl_cell_label){
                .kind = SL_CELL_FIRST, .handler = handler, .bytes = (uint16_t)place->chunk_bytes});
}

static void write_more(const struct link *link, const struct place *place)
{
    place->cell->part.tray = place->tray;
    publish(link, place,
            (struct sl_cell_label){.kind = SL_CELL_MORE, .bytes = (uint16_t)place->chunk_bytes});
}

/* The next body is likely to be as long as the last. Its lines are in the reader's cache from the
 * lap before; taking them now keeps that wait out of the next message's latency. */
static void prepare_for_next(const struct link *link, size_t bytes)
{
    if (link->ring.cells)
        sl_prefetch_for_write(sl_ring_chunk(&link->ring, link->written),
                              SL_MIN(bytes, MOST_PREFETCH_BYTES));
}

/* A rank that waits for an answer polls the cell that will bring it, so taking that line costs a
 * trip between the cores. Begun now, the trip overlaps the way up to the program and back down. Any
 * earlier, and the poll would have the line again before it is written. */
SL_HOT void sl_shm_prepare_to_answer(int rank)
{
    const struct link *link = &links[rank];
    if (link->ring.cells)
        sl_prefetch_line_for_write((char *)sl_ring_cell(&link->ring, link->written));
}

SL_NOINLINE static bool send_whole(int rank, uint8_t handler, const void *head, size_t head_bytes,
                                   const void *body, size_t body_bytes)
{
    struct link *link = &links[rank];
    struct place place;
    if (head_bytes + body_bytes <= SL_CELL_ROOM) {
        if (!reserve(rank, 0, 0, &place))
            return false;
        write_inline(link, &place, handler, head, head_bytes, body, body_bytes);
        return true;
    }
    if (body_bytes > MOST_WHOLE_BYTES ||
        !reserve_cached(rank, (uint32_t)body_bytes, (uint32_t)body_bytes, &place))
        return false;
    bool is_one_way = place.tray == SL_NO_TRAY;
    bool bypasses = is_one_way && body_bytes >= LEAST_ONE_WAY_BYPASS_BYTES &&
                    sl_distance_review(&link->distance, rank);
    if (bypasses)
        sl_copy_past_caches(place.chunk, body, body_bytes);
    else
        sl_copy(place.chunk, body, body_bytes);
    write_first(link, &place, handler, head, head_bytes, body_bytes);
    if (is_one_way && !bypasses)
        prepare_for_next(link, body_bytes);
    return true;
}

SL_HOT bool sl_shm_try_send(int rank, uint8_t handler, const void *head, size_t head_bytes,
                            const void *body, size_t body_bytes)
{
    struct link *link = &links[rank];
    struct place place;
    if (head_bytes + body_bytes > SL_CELL_ROOM || SL_UNLIKELY(!link->ring.cells))
        return send_whole(rank, handler, head, head_bytes, body, body_bytes);
    if (!reserve_in_ring(link, 0, 0, &place))
        return false;
    write_inline(link, &place, handler, head, head_bytes, body, body_bytes);
    return true;
}

static bool push_inline(int rank, struct sl_outgoing *message)
{
    struct place place;
    if (!reserve(rank, 0, 0, &place))
        return false;
    struct sl_body *body = &message->body;
    char gathered[SL_CELL_ROOM];
    if (body->move)
        body->move(body, 0, gathered, body->bytes);
    write_inline(&links[rank], &place, message->handler, message->head, message->head_bytes,
                 body->move ? gathered : body->start, body->bytes);
    return true;
}

static uint32_t chunk_limit(size_t body_bytes)
{
    size_t even = SL_ROUND_UP(body_bytes / CHUNKS_IN_FLIGHT, LEAST_CHUNK_BYTES);
    size_t most = SL_MIN(MOST_CHUNK_BYTES, sl_segment.ring_circle_bytes / CHUNKS_IN_FLIGHT);
    return (uint32_t)SL_MIN(even, most);
}

SL_NOINLINE static void fill_past_caches(const struct place *place, struct sl_body *body,
                                         size_t offset)
{
    _Alignas(SL_CACHE_LINE) char aside[MOST_CHUNK_BYTES];
    if (body->move)
        body->move(body, offset, aside, place->chunk_bytes);
    sl_copy_past_caches(place->chunk, body->move ? aside : body->start + offset,
                        place->chunk_bytes);
}

bool sl_shm_push(int rank, struct sl_outgoing *message)
{
    struct sl_body *body = &message->body;
    if (message->head_bytes + body->bytes <= SL_CELL_ROOM)
        return push_inline(rank, message);

    struct link *link = &links[rank];
    uint32_t limit = chunk_limit(body->bytes);
    while (message->pushed_bytes < body->bytes) {
        size_t offset = message->pushed_bytes;
        uint32_t most = (uint32_t)SL_MIN(body->bytes - offset, limit);
        bool bypasses = sl_should_bypass(&link->distance, rank, most);
        struct place place;
        if (bypasses ? !reserve(rank, 1, most, &place) : !reserve_cached(rank, 1, most, &place))
            return false;
        if (bypasses && place.chunk_bytes >= SL_LEAST_BYPASS_BYTES)
            fill_past_caches(&place, body, offset);
        else
            sl_body_read(body, offset, place.chunk, place.chunk_bytes);
        message->pushed_bytes += place.chunk_bytes;
        if (offset == 0)
            write_first(link, &place, message->handler, message->head, message->head_bytes,
                        body->bytes);
        else
            write_more(link, &place);
    }
    return true;
}
