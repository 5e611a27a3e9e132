#include "mpi/p2p/match.h"

#include "base/memory.h"
#include "base/traffic.h"

#include <stdlib.h>
#include <string.h>

enum {
    LANES = 4,
    SWEEP_STEP = 4 * LANES,
    LEAST_CAPACITY = 64,       /* A multiple of SWEEP_STEP. */
    MOST_IDLE_CAPACITY = 8192, /* A queue that is emptied out of order gives back the rest. */
    SHORT_QUEUE = 8,           /* Quicker to walk than to index. */
    HOLE = 0                   /* In the column of contexts. */
};

typedef int32_t lanes __attribute__((vector_size(LANES * sizeof(int32_t))));

/* ---- The hash table: a chain of distinct keys in each bucket, a circle for each key. ---- */

static struct sl_entry **bucket_of(const struct sl_queue *queue, struct sl_key key)
{
    uint64_t bits = (uint64_t)(uint32_t)key.source << 32 | (uint32_t)key.tag;
    bits = (bits ^ key.context * UINT64_C(0xff51afd7ed558ccd)) * UINT64_C(0x9e3779b97f4a7c15);
    return &queue->buckets[(bits >> 32) * queue->bucket_count >> 32];
}

/* Where the oldest entry with this key is linked, or would be. */
static struct sl_entry **link_of(const struct sl_queue *queue, struct sl_key key)
{
    struct sl_entry **link = bucket_of(queue, key);
    while (*link && !sl_keys_are_equal((*link)->key, key))
        link = &(*link)->next_key;
    return link;
}

static void grow_buckets(struct sl_queue *queue)
{
    struct sl_entry **old = queue->buckets;
    uint32_t old_count = queue->bucket_count;
    queue->bucket_count = SL_MAX(2 * old_count, LEAST_CAPACITY);
    queue->buckets = sl_alloc_zeroed(queue->bucket_count, sizeof(struct sl_entry *));
    for (uint32_t i = 0; i < old_count; i++) {
        for (struct sl_entry *entry = old[i], *next; entry; entry = next) {
            struct sl_entry **bucket = bucket_of(queue, entry->key);
            next = entry->next_key;
            entry->next_key = *bucket;
            *bucket = entry;
        }
    }
    free(old);
}

static void hash(struct sl_queue *queue, struct sl_entry *entry)
{
    if (queue->key_count == queue->bucket_count)
        grow_buckets(queue);
    struct sl_entry **link = link_of(queue, entry->key), *oldest = *link;
    if (oldest) {
        entry->newer = oldest;
        entry->older = oldest->older;
        entry->older->newer = oldest->older = entry;
    } else {
        *link = entry->newer = entry->older = entry;
        entry->next_key = NULL;
        queue->key_count++;
    }
}

static void unhash(struct sl_queue *queue, struct sl_entry *entry)
{
    struct sl_entry **link = link_of(queue, entry->key);
    if (entry->newer == entry) {
        *link = entry->next_key;
        queue->key_count--;
        return;
    }
    entry->newer->older = entry->older;
    entry->older->newer = entry->newer;
    if (*link == entry) {
        entry->newer->next_key = entry->next_key;
        *link = entry->newer;
    }
}

static void hash_all(struct sl_queue *queue)
{
    for (uint32_t place = SL_MAX(queue->hashed_end, queue->first); place < queue->end; place++)
        if (queue->entries[place])
            hash(queue, queue->entries[place]);
    queue->hashed_end = queue->end;
}

/* ---- The array. ---- */

static void close_holes(struct sl_queue *queue)
{
    uint32_t end = 0, hashed_end = 0;
    for (uint32_t place = queue->first; place < queue->end; place++) {
        struct sl_entry *entry = queue->entries[place];
        if (!entry)
            continue;
        hashed_end += place < queue->hashed_end;
        entry->place = end;
        queue->entries[end++] = entry;
    }
    queue->first = queue->swept_end = 0;
    queue->end = end;
    queue->hashed_end = hashed_end;
}

static void drop_columns(struct sl_queue *queue)
{
    free(queue->contexts);
    queue->contexts = queue->sources = queue->tags = NULL;
    queue->swept_end = 0;
}

void sl_queue_make_room(struct sl_queue *queue)
{
    if (queue->count < queue->capacity / 2) {
        close_holes(queue);
        return;
    }
    if (queue->capacity > UINT32_MAX / 2)
        sl_die("%u messages wait to be matched, which is the limit", queue->count);
    queue->capacity = SL_MAX(2 * queue->capacity, LEAST_CAPACITY);
    queue->entries = sl_resize(queue->entries, queue->capacity, sizeof(struct sl_entry *));
    drop_columns(queue);
}

void sl_queue_clear(struct sl_queue *queue)
{
    drop_columns(queue);
    free(queue->entries);
    free(queue->buckets);
    *queue = (struct sl_queue){.depths = queue->depths};
}

void sl_queue_withdraw(struct sl_queue *queue, struct sl_entry *entry)
{
    queue->entries[entry->place] = NULL;
    if (entry->place < queue->hashed_end)
        unhash(queue, entry);
    if (entry->place < queue->swept_end)
        queue->contexts[entry->place] = HOLE;
    if (--queue->count > 0)
        while (!queue->entries[queue->first])
            queue->first++;
    else if (queue->capacity > MOST_IDLE_CAPACITY)
        sl_queue_clear(queue);
    else
        queue->first = queue->end = queue->hashed_end = queue->swept_end = 0;
}

/* Holes ahead of the entry count in its depth, as far as the queue's length allows. */
void sl_queue_remove_slowly(struct sl_queue *queue, struct sl_entry *entry)
{
    if (queue->depths)
        sl_depths_add(queue->depths, SL_MIN(entry->place - queue->first + 1, queue->count), 1);
    sl_queue_withdraw(queue, entry);
}

/* ---- Searches. ---- */

static struct sl_entry *walk(const struct sl_queue *queue, uint32_t from, uint32_t to,
                             struct sl_key key)
{
    for (uint32_t place = from; place < to; place++)
        if (queue->entries[place] && sl_keys_agree(queue->entries[place]->key, key))
            return queue->entries[place];
    return NULL;
}

struct sl_entry *sl_queue_look_up(struct sl_queue *queue, struct sl_key key)
{
    if (queue->end - queue->first <= SHORT_QUEUE)
        return walk(queue, queue->first, queue->end, key);
    return sl_queue_circle(queue, key);
}

struct sl_entry *sl_queue_circle(struct sl_queue *queue, struct sl_key key)
{
    if (queue->count == 0)
        return NULL;
    hash_all(queue);
    return *link_of(queue, key);
}

/* Contexts are cut to fit a lane, so a hit is confirmed against the entry itself. */
static int32_t context_lane(uint64_t context)
{
    return (int32_t)(context * UINT64_C(0x9e3779b97f4a7c15) >> 32) | 1;
}

static void fill_columns(struct sl_queue *queue)
{
    if (!queue->contexts) {
        queue->contexts = sl_alloc_zeroed(3 * (size_t)queue->capacity, sizeof *queue->contexts);
        queue->sources = queue->contexts + queue->capacity;
        queue->tags = queue->sources + queue->capacity;
    }
    for (uint32_t place = SL_MAX(queue->swept_end, queue->first); place < queue->end; place++) {
        const struct sl_entry *entry = queue->entries[place];
        queue->contexts[place] = entry ? context_lane(entry->key.context) : HOLE;
        queue->sources[place] = entry ? entry->key.source : 0;
        queue->tags[place] = entry ? entry->key.tag : 0;
    }
    queue->swept_end = queue->end;
}

SL_INLINE lanes load_lanes(const int32_t *column)
{
    lanes values;
    memcpy(&values, column, sizeof values);
    return values;
}

/* A lane is negative where it agrees. So is a wildcard, which saves a compare. */
SL_INLINE bool step_may_agree(const struct sl_queue *queue, uint32_t from, int32_t context,
                              struct sl_key key)
{
    lanes hits = {0};
#pragma GCC unroll 4
    for (uint32_t place = from; place < from + SWEEP_STEP; place += LANES) {
        lanes sources = load_lanes(queue->sources + place), tags = load_lanes(queue->tags + place);
        hits |= (load_lanes(queue->contexts + place) == context) &
                ((sources == key.source) | sources | key.source) &
                ((tags == key.tag) | tags | key.tag);
    }
    return (hits[0] | hits[1] | hits[2] | hits[3]) < 0;
}

struct sl_entry *sl_queue_sweep(struct sl_queue *queue, struct sl_key key)
{
    uint32_t short_end = SL_MIN(queue->first + SHORT_QUEUE, queue->end);
    struct sl_entry *found = walk(queue, queue->first, short_end, key);
    if (found || short_end == queue->end)
        return found;

    if ((queue->end - queue->first) / 2 > queue->count)
        close_holes(queue);
    fill_columns(queue);
    int32_t context = context_lane(key.context);
    for (uint32_t from = queue->first / SWEEP_STEP * SWEEP_STEP; from < queue->end && !found;
         from += SWEEP_STEP)
        if (step_may_agree(queue, from, context, key))
            found =
                walk(queue, SL_MAX(from, queue->first), SL_MIN(from + SWEEP_STEP, queue->end), key);
    return found;
}
