/* Matching: finding the oldest entry of a queue whose key agrees with another key.
 *
 * A queue is an array in order of arrival, with holes. Most searches end at its first entry, so
 * that is tried first, and the two indexes cover an entry only once a search has had to pass it:
 * a hash table for exact keys, and columns of keys that vector compares sweep for wildcards. */
#ifndef SL_MPI_P2P_MATCH_H
#define SL_MPI_P2P_MATCH_H
#include "mpi/types.h"

struct sl_key {
    uint64_t context;
    int32_t source; /* A rank in the communicator, or SL_ANY_SOURCE. */
    int32_t tag;    /* Or SL_ANY_TAG. */
};

struct sl_entry {
    struct sl_key key;
    uint32_t place;
    struct sl_entry *newer, *older; /* In a circle of the hashed entries with this key. */
    struct sl_entry *next_key;      /* In the bucket, for the oldest of such a circle. */
    uint64_t number;                /* Orders the entries of struct sl_posted. */
};

/* It starts zeroed. */
struct sl_queue {
    struct sl_entry **entries;
    uint32_t first, end, count, capacity; /* entries[first] is never a hole. */
    uint32_t hashed_end, swept_end;       /* Each index covers the places below these. */
    struct sl_entry **buckets;
    uint32_t bucket_count, key_count;
    int32_t *contexts, *sources, *tags;
    struct sl_depths *depths; /* If set, counts the removals that are not the plain, oldest one. */
};

static inline bool sl_key_is_exact(struct sl_key key)
{
    return (key.source | key.tag) >= 0;
}

static inline bool sl_keys_are_equal(struct sl_key a, struct sl_key b)
{
    return a.context == b.context && a.source == b.source && a.tag == b.tag;
}

/* Either may have wildcards. */
static inline bool sl_keys_agree(struct sl_key a, struct sl_key b)
{
    return a.context == b.context &&
           (SL_LIKELY(a.source == b.source) || (a.source | b.source) < 0) &&
           (SL_LIKELY(a.tag == b.tag) || (a.tag | b.tag) < 0);
}

void sl_queue_make_room(struct sl_queue *queue);
void sl_queue_remove_slowly(struct sl_queue *queue, struct sl_entry *entry);
struct sl_entry *sl_queue_look_up(struct sl_queue *queue, struct sl_key key);

/* As sl_queue_remove, for an entry that no search has found. */
void sl_queue_withdraw(struct sl_queue *queue, struct sl_entry *entry);

/* Frees the queue's own memory, and leaves it empty. */
void sl_queue_clear(struct sl_queue *queue);

SL_INLINE void sl_queue_append(struct sl_queue *queue, struct sl_entry *entry)
{
    if (SL_UNLIKELY(queue->end == queue->capacity))
        sl_queue_make_room(queue);
    entry->place = queue->end++;
    queue->entries[entry->place] = entry;
    queue->count++;
}

SL_INLINE void sl_queue_remove(struct sl_queue *queue, struct sl_entry *entry)
{
    bool is_plain = entry->place == queue->first && queue->end - queue->first == queue->count &&
                    !(queue->hashed_end | queue->swept_end);
    if (SL_UNLIKELY(!is_plain))
        sl_queue_remove_slowly(queue, entry);
    else if (--queue->count == 0)
        queue->first = queue->end = 0;
    else
        queue->first++;
}

/* The oldest entry with exactly this key, or NULL. */
SL_INLINE struct sl_entry *sl_queue_find_exact(struct sl_queue *queue, struct sl_key key)
{
    if (queue->count == 0)
        return NULL;
    struct sl_entry *oldest = queue->entries[queue->first];
    return sl_keys_are_equal(oldest->key, key) ? oldest : sl_queue_look_up(queue, key);
}

/* The oldest entry that agrees with the key, where either may have wildcards, or NULL. */
struct sl_entry *sl_queue_sweep(struct sl_queue *queue, struct sl_key key);

/* In a queue of exact keys: the oldest that a receive with this key would match, or NULL. */
SL_INLINE struct sl_entry *sl_queue_find(struct sl_queue *queue, struct sl_key key)
{
    if (queue->count == 0)
        return NULL;
    return sl_key_is_exact(key) ? sl_queue_find_exact(queue, key) : sl_queue_sweep(queue, key);
}

/* As sl_queue_find_exact, and `newer` and `older` then link all the entries with this key. */
struct sl_entry *sl_queue_circle(struct sl_queue *queue, struct sl_key key);

/* Posted receives. Wildcards stand apart, so that an exact receive stays O(1) at any depth. */
struct sl_posted {
    struct sl_queue exact, wild;
    uint64_t postings;
};

SL_INLINE struct sl_queue *sl_posted_queue(struct sl_posted *posted, const struct sl_entry *entry)
{
    return sl_key_is_exact(entry->key) ? &posted->exact : &posted->wild;
}

SL_INLINE void sl_posted_add(struct sl_posted *posted, struct sl_entry *entry)
{
    entry->number = posted->postings++;
    sl_queue_append(sl_posted_queue(posted, entry), entry);
}

/* Removes and returns the oldest receive that a message with this key matches, or NULL. */
SL_INLINE struct sl_entry *sl_posted_take(struct sl_posted *posted, struct sl_key key)
{
    struct sl_entry *exact = sl_queue_find_exact(&posted->exact, key);
    if (posted->wild.count) {
        struct sl_entry *wild = sl_queue_sweep(&posted->wild, key);
        if (wild && (!exact || wild->number < exact->number)) {
            sl_queue_remove(&posted->wild, wild);
            return wild;
        }
    }
    if (exact)
        sl_queue_remove(&posted->exact, exact);
    return exact;
}

#endif
