#include "sim/engine/calendar.h"

#include "base/memory.h"

#include <stdlib.h>

enum { WORD_BITS = 64 };

struct sim_distant_event {
    int64_t round;
    uint64_t number;
    struct sim_event event;
};

void sim_calendar_init(struct sim_calendar *calendar, struct sim_event_block **spare_blocks)
{
    calendar->round = -1;
    calendar->next_round = SIM_NEVER;
    calendar->spare_blocks = spare_blocks;
}

static void free_blocks(struct sim_event_block *block)
{
    for (struct sim_event_block *next; block; block = next) {
        next = block->next;
        free(block);
    }
}

void sim_calendar_destroy(struct sim_calendar *calendar)
{
    for (int i = 0; i < SIM_RING_ROUNDS; i++)
        free_blocks(calendar->ring[i].first);
    free_blocks(*calendar->spare_blocks);
    *calendar->spare_blocks = NULL;
    free(calendar->heap);
}

SL_NOINLINE static void extend(struct sim_calendar *calendar, int64_t round)
{
    struct sim_event_block *block = *calendar->spare_blocks;
    if (block)
        *calendar->spare_blocks = block->next;
    else
        block = sl_alloc(sizeof *block);
    block->next = NULL;

    size_t position = (uint64_t)round % SIM_RING_ROUNDS;
    struct sim_bucket *bucket = &calendar->ring[position];
    *(bucket->last ? &bucket->last->next : &bucket->first) = block;
    bucket->last = block;
    bucket->cursor.end = block->events;
    bucket->cursor.limit = block->events + SIM_BLOCK_EVENTS;
    calendar->used_buckets[position / WORD_BITS] |= UINT64_C(1) << position % WORD_BITS;
}

static bool precedes(const struct sim_distant_event *a, const struct sim_distant_event *b)
{
    return a->round != b->round ? a->round < b->round : a->number < b->number;
}

SL_NOINLINE static void add_distant(struct sim_calendar *calendar, int64_t round,
                                    struct sim_event event)
{
    if (calendar->heap_count == calendar->heap_room) {
        calendar->heap_room = 2 * calendar->heap_room + SIM_BLOCK_EVENTS;
        calendar->heap = sl_resize(calendar->heap, calendar->heap_room, sizeof *calendar->heap);
    }
    struct sim_distant_event *heap = calendar->heap,
                             added = {round, calendar->distant_total++, event};
    size_t hole = calendar->heap_count++;
    for (; hole > 0 && precedes(&added, &heap[(hole - 1) / 2]); hole = (hole - 1) / 2)
        heap[hole] = heap[(hole - 1) / 2];
    heap[hole] = added;
}

SL_HOT void sim_calendar_add(struct sim_calendar *calendar, int64_t round, struct sim_event event)
{
    calendar->next_round = SL_MIN(calendar->next_round, round);
    if (!sim_calendar_reaches(calendar, round)) {
        add_distant(calendar, round, event);
        return;
    }
    struct sim_cursor *cursor = sim_calendar_cursor(calendar, round);
    if (cursor->end == cursor->limit)
        extend(calendar, round);
    sim_cursor_put(cursor, event);
}

static struct sim_event take_distant(struct sim_calendar *calendar)
{
    struct sim_distant_event *heap = calendar->heap;
    struct sim_event first = heap[0].event;
    size_t last = --calendar->heap_count, hole = 0;
    for (size_t child; (child = 2 * hole + 1) < last; hole = child) {
        child += child + 1 < last && precedes(&heap[child + 1], &heap[child]);
        if (!precedes(&heap[child], &heap[last]))
            break;
        heap[hole] = heap[child];
    }
    heap[hole] = heap[last];
    return first;
}

static int64_t find_next_round(const struct sim_calendar *calendar)
{
    int64_t distant = calendar->heap_count ? calendar->heap[0].round : SIM_NEVER;
    for (int64_t round = calendar->round + 1; round < calendar->round + SIM_RING_ROUNDS;) {
        size_t position = (uint64_t)round % SIM_RING_ROUNDS;
        uint64_t used = calendar->used_buckets[position / WORD_BITS] >> position % WORD_BITS;
        if (used)
            return SL_MIN(distant, round + __builtin_ctzll(used));
        round += (int64_t)(WORD_BITS - position % WORD_BITS);
    }
    return distant;
}

static size_t block_count(const struct sim_bucket *bucket, const struct sim_event_block *block)
{
    return block->next ? SIM_BLOCK_EVENTS : (size_t)(bucket->cursor.end - block->events);
}

/* The distant events were added before any of the ring's. */
void sim_calendar_open(struct sim_calendar *calendar,
                       void (*take)(void *context, const struct sim_event *events, size_t count),
                       void *context)
{
    calendar->round = calendar->next_round;
    while (calendar->heap_count && calendar->heap[0].round == calendar->round) {
        struct sim_event event = take_distant(calendar);
        take(context, &event, 1);
    }
    size_t position = (uint64_t)calendar->round % SIM_RING_ROUNDS;
    struct sim_bucket *bucket = &calendar->ring[position];
    for (struct sim_event_block *block = bucket->first, *next; block; block = next) {
        next = block->next;
        for (size_t at = 0; next && at < sizeof *next; at += SL_CACHE_LINE)
            __builtin_prefetch((char *)next + at);
        take(context, block->events, block_count(bucket, block));
        block->next = *calendar->spare_blocks;
        *calendar->spare_blocks = block;
    }
    *bucket = (struct sim_bucket){0};
    calendar->used_buckets[position / WORD_BITS] &= ~(UINT64_C(1) << position % WORD_BITS);
    calendar->next_round = find_next_round(calendar);
}

int64_t sim_calendar_count(const struct sim_calendar *calendar, uint64_t mask, uint64_t bits)
{
    int64_t count = 0;
    for (size_t i = 0; i < calendar->heap_count; i++)
        count += (calendar->heap[i].event.key & mask) == bits;
    for (const struct sim_bucket *bucket = calendar->ring;
         bucket < calendar->ring + SIM_RING_ROUNDS; bucket++)
        for (const struct sim_event_block *block = bucket->first; block; block = block->next)
            for (size_t i = 0; i < block_count(bucket, block); i++)
                count += (block->events[i].key & mask) == bits;
    return count;
}
