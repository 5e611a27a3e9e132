#include "sim/engine/agenda.h"

#include "base/memory.h"

#include <stdlib.h>
#include <string.h>

enum { KEY_BITS = 64, MOST_DIGIT_BITS = 8, SHORT_RUN = 64, FEW_EVENTS = 16 };

void sim_agenda_init(struct sim_agenda *agenda, int device_count)
{
    *agenda = (struct sim_agenda){
        .counts = sl_alloc_zeroed((size_t)device_count, sizeof *agenda->counts),
        .turns = sl_alloc_zeroed((size_t)device_count + 1, sizeof *agenda->turns)};
}

void sim_agenda_destroy(struct sim_agenda *agenda)
{
    free(agenda->turns);
    free(agenda->due);
    free(agenda->scratch);
    free(agenda->counts);
}

static void make_room(struct sim_agenda *agenda, size_t count)
{
    if (count <= agenda->room)
        return;
    agenda->room = 2 * count;
    free(agenda->due);
    agenda->due = sl_alloc_zeroed(2 * agenda->room + SIM_AGENDA_MARGIN, sizeof *agenda->due);
    agenda->scratch = sl_resize(agenda->scratch, agenda->room, sizeof *agenda->scratch);
}

SL_INLINE void sort_by_insertion(struct sim_event *events, size_t count)
{
    for (struct sim_event *next = events + 1; next < events + count; next++) {
        if (SL_LIKELY(next[-1].key <= next->key))
            continue;
        struct sim_event event = *next, *hole = next;
        for (; hole > events && hole[-1].key > event.key; hole--)
            *hole = hole[-1];
        *hole = event;
    }
}

static void sort_by_merging(struct sim_event *events, size_t count, struct sim_event *scratch)
{
    if (count <= SHORT_RUN) {
        sort_by_insertion(events, count);
        return;
    }
    size_t half = count / 2;
    sort_by_merging(events, half, scratch);
    sort_by_merging(events + half, count - half, scratch);
    if (events[half - 1].key <= events[half].key)
        return;
    memcpy(scratch, events, half * sizeof *events);
    for (size_t left = 0, right = half, out = 0; left < half; out++)
        events[out] = right < count && events[right].key < scratch[left].key ? events[right++]
                                                                             : scratch[left++];
}

/* Sorts by the first bits in which the keys differ. That takes no branches, and leaves little to
 * the insertion sort, whose every move is a mispredicted one. */
static void sort_roughly(const struct sim_event *events, size_t count, int same_bits,
                         struct sim_event *sorted)
{
    int bits = SL_MIN(KEY_BITS - 1 - __builtin_clzll(count), MOST_DIGIT_BITS);
    int shift = KEY_BITS - same_bits - bits;
    uint32_t mask = (1U << bits) - 1, starts[1 << MOST_DIGIT_BITS] = {0};
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++)
        starts[events[i].key >> shift & mask]++;
#pragma GCC unroll 4
    for (uint32_t digit = 0, total = 0; digit <= mask; digit++) {
        uint32_t size = starts[digit];
        starts[digit] = total;
        total += size;
    }
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++)
        sorted[starts[events[i].key >> shift & mask]++] = events[i];
}

/* Counts each device's events, and lists those that have any. Where that costs little they are in
 * order, so that their state is read in order too, and nodes and switches do not alternate. */
static size_t list_devices(struct sim_agenda *agenda, const struct sim_event *events, size_t count,
                           const int *devices, int device_count)
{
    uint32_t *counts = agenda->counts;
    struct sim_turn *turns = agenda->turns;
    size_t listed = 0;
    if (2 * count < (size_t)device_count) {
        for (size_t i = 0; i < count; i++) {
            turns[listed].device = events[i].device;
            listed += counts[events[i].device]++ == 0;
        }
        return listed;
    }
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++)
        counts[events[i].device]++;
    for (int i = 0; i < device_count; i++) {
        turns[listed].device = devices[i];
        listed += counts[devices[i]] != 0;
    }
    return listed;
}

static void group_by_device(struct sim_agenda *agenda, const struct sim_event *events, size_t count)
{
    struct sim_event *due = agenda->due;
    uint32_t *counts = agenda->counts, start = 0;
    for (struct sim_turn *turn = agenda->turns, *end = turn + agenda->turn_count; turn < end;
         turn++) {
        turn->event_count = counts[turn->device];
        counts[turn->device] = start;
        start += turn->event_count;
        due[start++].key = SIM_END_KEY;
    }
#pragma GCC unroll 4
    for (size_t i = 0; i < count; i++)
        due[counts[events[i].device]++] = events[i];
}

void sim_agenda_fill(struct sim_agenda *agenda, const struct sim_event *unsorted, size_t count,
                     int same_bits, const int *devices, int device_count)
{
    make_room(agenda, count);
    agenda->turn_count = list_devices(agenda, unsorted, count, devices, device_count);
    if (count > FEW_EVENTS)
        sort_roughly(unsorted, count, same_bits, agenda->scratch);
    group_by_device(agenda, count > FEW_EVENTS ? agenda->scratch : unsorted, count);
    struct sim_event *events = agenda->due;
    for (struct sim_turn *turn = agenda->turns, *end = turn + agenda->turn_count; turn < end;
         turn++) {
        if (turn->event_count <= SHORT_RUN)
            sort_by_insertion(events, turn->event_count);
        else
            sort_by_merging(events, turn->event_count, agenda->scratch);
        events += turn->event_count + 1;
        agenda->counts[turn->device] = 0;
    }
}
