#include "sim/engine/calendar.h"

#include "base/memory.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum { WORD_BITS = 64, SHORT_RUN = 32, DIGIT_BITS = 8, DIGITS = 1 << DIGIT_BITS };

struct sim_distant_event {
    int64_t window;
    uint64_t number;
    struct sim_event event;
};

void sim_calendar_init(struct sim_calendar *calendar, int device_count)
{
    *calendar = (struct sim_calendar){
        .window = -1,
        .device_count = device_count,
        .counts = sl_alloc_zeroed((size_t)device_count, sizeof *calendar->counts),
        .turns = sl_alloc_zeroed((size_t)device_count + 1, sizeof *calendar->turns)};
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
    for (int i = 0; i < SIM_RING_WINDOWS; i++)
        free_blocks(calendar->ring[i].first);
    free_blocks(calendar->spare_blocks);
    free(calendar->heap);
    free(calendar->due);
    free(calendar->scratch);
    free(calendar->counts);
    free(calendar->turns);
}

void sim_calendar_extend(struct sim_calendar *calendar, int64_t window)
{
    struct sim_event_block *block = calendar->spare_blocks;
    if (block)
        calendar->spare_blocks = block->next;
    else
        block = sl_alloc(sizeof *block);
    block->next = NULL;

    size_t position = (uint64_t)window % SIM_RING_WINDOWS;
    struct sim_bucket *bucket = &calendar->ring[position];
    *(bucket->last ? &bucket->last->next : &bucket->first) = block;
    bucket->last = block;
    bucket->end = block->events;
    bucket->limit = block->events + SIM_BLOCK_EVENTS;
    calendar->used_buckets[position / WORD_BITS] |= UINT64_C(1) << position % WORD_BITS;
}

static bool precedes(const struct sim_distant_event *a, const struct sim_distant_event *b)
{
    return a->window != b->window ? a->window < b->window : a->number < b->number;
}

void sim_calendar_add_distant(struct sim_calendar *calendar, int64_t window, struct sim_event event)
{
    if (calendar->heap_count == calendar->heap_room) {
        calendar->heap_room = 2 * calendar->heap_room + SIM_BLOCK_EVENTS;
        calendar->heap = sl_resize(calendar->heap, calendar->heap_room, sizeof *calendar->heap);
    }
    struct sim_distant_event *heap = calendar->heap,
                             added = {window, calendar->distant_total++, event};
    size_t hole = calendar->heap_count++;
    for (; hole > 0 && precedes(&added, &heap[(hole - 1) / 2]); hole = (hole - 1) / 2)
        heap[hole] = heap[(hole - 1) / 2];
    heap[hole] = added;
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

int64_t sim_calendar_next(const struct sim_calendar *calendar)
{
    int64_t distant = calendar->heap_count ? calendar->heap[0].window : SIM_NEVER;
    for (int64_t window = calendar->window + 1; window < calendar->window + SIM_RING_WINDOWS;) {
        size_t position = (uint64_t)window % SIM_RING_WINDOWS;
        uint64_t used = calendar->used_buckets[position / WORD_BITS] >> position % WORD_BITS;
        if (used)
            return SL_MIN(distant, window + __builtin_ctzll(used));
        window += (int64_t)(WORD_BITS - position % WORD_BITS);
    }
    return distant;
}

static size_t block_count(const struct sim_bucket *bucket, const struct sim_event_block *block)
{
    return block->next ? SIM_BLOCK_EVENTS : (size_t)(bucket->end - block->events);
}

static void gather(struct sim_calendar *calendar, const struct sim_event *events, size_t count)
{
    if (calendar->due_count + count > calendar->due_room) {
        calendar->due_room = 2 * calendar->due_room + SIM_BLOCK_EVENTS;
        calendar->due = sl_resize(calendar->due, calendar->due_room, sizeof *events);
        calendar->scratch = sl_resize(calendar->scratch, calendar->due_room, sizeof *events);
    }
    memcpy(calendar->scratch + calendar->due_count, events, count * sizeof *events);
    calendar->due_count += count;
}

/* Into `scratch`. The distant events were added before any of the ring's. */
static void gather_window(struct sim_calendar *calendar)
{
    calendar->due_count = 0;
    while (calendar->heap_count && calendar->heap[0].window == calendar->window) {
        struct sim_event event = take_distant(calendar);
        gather(calendar, &event, 1);
    }
    size_t position = (uint64_t)calendar->window % SIM_RING_WINDOWS;
    struct sim_bucket *bucket = &calendar->ring[position];
    if (!bucket->first)
        return;
    for (const struct sim_event_block *block = bucket->first; block; block = block->next)
        gather(calendar, block->events, block_count(bucket, block));
    bucket->last->next = calendar->spare_blocks;
    calendar->spare_blocks = bucket->first;
    *bucket = (struct sim_bucket){0};
    calendar->used_buckets[position / WORD_BITS] &= ~(UINT64_C(1) << position % WORD_BITS);
}

static void sort_by_insertion(struct sim_event *events, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        struct sim_event event = events[i];
        size_t hole = i;
        for (; hole > 0 && events[hole - 1].key > event.key; hole--)
            events[hole] = events[hole - 1];
        events[hole] = event;
    }
}

static void sort_by_key(struct sim_event *events, size_t count, struct sim_event *scratch)
{
    if (count <= SHORT_RUN) {
        sort_by_insertion(events, count);
        return;
    }
    size_t half = count / 2;
    sort_by_key(events, half, scratch);
    sort_by_key(events + half, count - half, scratch);
    if (events[half - 1].key <= events[half].key)
        return;
    memcpy(scratch, events, half * sizeof *events);
    for (size_t left = 0, right = half, out = 0; left < half; out++)
        events[out] = right < count && events[right].key < scratch[left].key ? events[right++]
                                                                             : scratch[left++];
}

/* Sorts `scratch` by the keys' top bits. That takes no branches, and leaves little to the insertion
 * sort, whose every move is a mispredicted one. */
static void sort_roughly(struct sim_calendar *calendar)
{
    struct sim_event *events = calendar->scratch, *sorted = calendar->due;
    size_t count = calendar->due_count;
    uint32_t starts[DIGITS + 1] = {0};
    for (size_t i = 0; i < count; i++)
        starts[(events[i].key >> (WORD_BITS - DIGIT_BITS)) + 1]++;
    for (int digit = 1; digit < DIGITS; digit++)
        starts[digit] += starts[digit - 1];
    for (size_t i = 0; i < count; i++)
        sorted[starts[events[i].key >> (WORD_BITS - DIGIT_BITS)]++] = events[i];
    calendar->scratch = sorted;
    calendar->due = events;
}

/* Counts each device's events, and lists those that have any. Where that costs little they are in
 * order, so that their state is read in order too, and nodes and switches do not alternate. */
static size_t list_devices(struct sim_calendar *calendar)
{
    const struct sim_event *events = calendar->scratch;
    uint32_t *counts = calendar->counts;
    struct sim_turn *turns = calendar->turns;
    size_t listed = 0, count = calendar->due_count;
    if (4 * count < (size_t)calendar->device_count) {
        for (size_t i = 0; i < count; i++) {
            turns[listed].device = events[i].device;
            listed += counts[events[i].device]++ == 0;
        }
        return listed;
    }
    for (size_t i = 0; i < count; i++)
        counts[events[i].device]++;
    for (int device = 0, end = calendar->device_count; device < end; device++) {
        turns[listed].device = device;
        listed += counts[device] != 0;
    }
    return listed;
}

/* From `scratch` to `due`. */
static void group_by_device(struct sim_calendar *calendar)
{
    const struct sim_event *events = calendar->scratch;
    struct sim_turn *turns = calendar->turns;
    uint32_t *counts = calendar->counts, start = 0;
    size_t turn_count = calendar->turn_count = list_devices(calendar);
    for (size_t i = 0; i < turn_count; i++) {
        turns[i].event_count = counts[turns[i].device];
        counts[turns[i].device] = start;
        start += turns[i].event_count;
    }
    for (size_t i = 0; i < start; i++)
        calendar->due[counts[events[i].device]++] = events[i];
}

void sim_calendar_open(struct sim_calendar *calendar, int64_t window)
{
    calendar->window = window;
    gather_window(calendar);
    if (calendar->due_count > DIGITS)
        sort_roughly(calendar);
    group_by_device(calendar);
    struct sim_event *events = calendar->due;
    for (size_t i = 0; i < calendar->turn_count; i++) {
        struct sim_turn turn = calendar->turns[i];
        sort_by_key(events, turn.event_count, calendar->scratch);
        events += turn.event_count;
        calendar->counts[turn.device] = 0;
    }
}

int64_t sim_calendar_count(const struct sim_calendar *calendar, uint64_t mask, uint64_t bits)
{
    int64_t count = 0;
    for (size_t i = 0; i < calendar->heap_count; i++)
        count += (calendar->heap[i].event.key & mask) == bits;
    for (const struct sim_bucket *bucket = calendar->ring;
         bucket < calendar->ring + SIM_RING_WINDOWS; bucket++)
        for (const struct sim_event_block *block = bucket->first; block; block = block->next)
            for (size_t i = 0; i < block_count(bucket, block); i++)
                count += (block->events[i].key & mask) == bits;
    return count;
}
