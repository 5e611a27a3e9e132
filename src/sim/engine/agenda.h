/* The events of one window, in the order in which they are handled.
 *
 * A window is no longer than the shortest link, so within one no device can affect another. Its
 * events are therefore handed out device by device, and only each device's few need sorting. Events
 * with equal keys keep their order. */
#ifndef SL_SIM_ENGINE_AGENDA_H
#define SL_SIM_ENGINE_AGENDA_H
#include "sim/engine/calendar.h"

/* Above every event's key. */
#define SIM_END_KEY UINT64_MAX

/* So many events may be read beyond the last, though they mean nothing. */
enum { SIM_AGENDA_MARGIN = 12 };

/* A device that has events in the window. */
struct sim_turn {
    int32_t device;
    uint32_t event_count;
};

struct sim_agenda {
    struct sim_turn *turns;
    size_t turn_count;
    struct sim_event *due; /* Turn by turn, each followed by one with SIM_END_KEY. */

    /* Room for sorting. */
    struct sim_event *scratch;
    size_t room;
    uint32_t *counts; /* By device. */
};

void sim_agenda_init(struct sim_agenda *agenda, int device_count);
void sim_agenda_destroy(struct sim_agenda *agenda);

/* The events must all be for these devices, and agree in the top `same_bits` of their keys. */
void sim_agenda_fill(struct sim_agenda *agenda, const struct sim_event *unsorted, size_t count,
                     int same_bits, const int *devices, int device_count);

#endif
