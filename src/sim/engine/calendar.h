/* The events to come, by round of time. Those of one round stay in the order in which they were
 * added. */
#ifndef SL_SIM_ENGINE_CALENDAR_H
#define SL_SIM_ENGINE_CALENDAR_H
#include "base/compiler.h"
#include "sim/base/units.h"

#include <stdbool.h>

enum { SIM_RING_ROUNDS = 1024, SIM_BLOCK_EVENTS = 127, SIM_WRITE_AHEAD_EVENTS = 8 };

struct sim_event {
    uint64_t key; /* From the top bit down: the time within its round, and what breaks ties. */
    int32_t device;
    uint32_t value;
};

struct sim_event_block {
    struct sim_event_block *next;
    _Alignas(16) struct sim_event events[SIM_BLOCK_EVENTS];
};

/* Room for events. */
struct sim_cursor {
    struct sim_event *end, *limit;
};

struct sim_bucket {
    struct sim_cursor cursor; /* Within the last block. */
    struct sim_event_block *first, *last;
};

struct sim_calendar {
    int64_t round;      /* The one that was opened last. An empty calendar may be turned back. */
    int64_t next_round; /* The first with an event, or SIM_NEVER. */
    struct sim_event_block **spare_blocks;
    uint64_t used_buckets[SIM_RING_ROUNDS / 64];

    /* Beyond the ring. */
    struct sim_distant_event *heap;
    size_t heap_count, heap_room;
    uint64_t distant_total;

    struct sim_bucket ring[SIM_RING_ROUNDS];
};

/* The calendar must be all zero. Calendars share a list of spare blocks, so that the block that one
 * takes is still in the cache. That starts as NULL, and destroying any of them empties it. */
void sim_calendar_init(struct sim_calendar *calendar, struct sim_event_block **spare_blocks);
void sim_calendar_destroy(struct sim_calendar *calendar);

/* There must be room. Waiting for a line to be written would hold up all that follows. */
SL_INLINE void sim_cursor_put(struct sim_cursor *cursor, struct sim_event event)
{
    __builtin_prefetch((void *)((uintptr_t)cursor->end + SIM_WRITE_AHEAD_EVENTS * sizeof event), 1);
    *cursor->end++ = event;
}

/* An event may be put here if it has room, and the round is within the ring. */
SL_INLINE struct sim_cursor *sim_calendar_cursor(struct sim_calendar *calendar, int64_t round)
{
    return &calendar->ring[(uint64_t)round % SIM_RING_ROUNDS].cursor;
}

SL_INLINE bool sim_calendar_reaches(const struct sim_calendar *calendar, int64_t round)
{
    return round - calendar->round < SIM_RING_ROUNDS;
}

/* The round must be after the open one. */
void sim_calendar_add(struct sim_calendar *calendar, int64_t round, struct sim_event event);

/* Opens `next_round`, and hands over its events, a block at most at a time. */
void sim_calendar_open(struct sim_calendar *calendar,
                       void (*take)(void *context, const struct sim_event *events, size_t count),
                       void *context);

/* How many of the events to come have these bits under the mask in their keys. */
int64_t sim_calendar_count(const struct sim_calendar *calendar, uint64_t mask, uint64_t bits);

#endif
