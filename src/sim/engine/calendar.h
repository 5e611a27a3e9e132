/* The events to come, by window of time.
 *
 * A window is no longer than the shortest link, so within one no device can affect another. Its
 * events are therefore handed out device by device, and only each device's few need sorting. Events
 * with equal keys stay in the order in which they were added. */
#ifndef SL_SIM_ENGINE_CALENDAR_H
#define SL_SIM_ENGINE_CALENDAR_H
#include "base/compiler.h"
#include "sim/base/units.h"

enum { SIM_RING_WINDOWS = 1024, SIM_BLOCK_EVENTS = 127 };

struct sim_event {
    uint64_t key; /* From the top bit down: the time within its window, and what breaks ties. */
    int32_t device;
    uint32_t value;
};

struct sim_event_block {
    struct sim_event events[SIM_BLOCK_EVENTS];
    struct sim_event_block *next;
};

struct sim_bucket {
    struct sim_event *end, *limit; /* Within the last block. */
    struct sim_event_block *first, *last;
};

/* A device that has events in the open window. */
struct sim_turn {
    int32_t device;
    uint32_t event_count;
};

struct sim_calendar {
    int64_t window; /* The one that is open. */
    struct sim_bucket ring[SIM_RING_WINDOWS];
    uint64_t used_buckets[SIM_RING_WINDOWS / 64];
    struct sim_event_block *spare_blocks;

    /* Beyond the ring. */
    struct sim_distant_event *heap;
    size_t heap_count, heap_room;
    uint64_t distant_total;

    /* The open window's events, turn by turn, and room for sorting them. */
    struct sim_event *due, *scratch;
    size_t due_count, due_room;
    uint32_t *counts; /* By device. */
    struct sim_turn *turns;
    size_t turn_count;
    int device_count;
};

/* No window is open yet. */
void sim_calendar_init(struct sim_calendar *calendar, int device_count);
void sim_calendar_destroy(struct sim_calendar *calendar);

void sim_calendar_extend(struct sim_calendar *calendar, int64_t window);
void sim_calendar_add_distant(struct sim_calendar *calendar, int64_t window,
                              struct sim_event event);

/* The window must be after the open one. */
SL_INLINE void sim_calendar_add(struct sim_calendar *calendar, int64_t window,
                                struct sim_event event)
{
    if (SL_UNLIKELY(window - calendar->window >= SIM_RING_WINDOWS)) {
        sim_calendar_add_distant(calendar, window, event);
        return;
    }
    struct sim_bucket *bucket = &calendar->ring[(uint64_t)window % SIM_RING_WINDOWS];
    if (SL_UNLIKELY(bucket->end == bucket->limit))
        sim_calendar_extend(calendar, window);
    *bucket->end++ = event;
}

/* The first window with an event, or SIM_NEVER. */
int64_t sim_calendar_next(const struct sim_calendar *calendar);

/* Moves a window's events to `due`. No earlier window may have any. */
void sim_calendar_open(struct sim_calendar *calendar, int64_t window);

/* How many of the events to come have these bits under the mask in their keys. */
int64_t sim_calendar_count(const struct sim_calendar *calendar, uint64_t mask, uint64_t bits);

#endif
