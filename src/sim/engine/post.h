/* Making events. */
#ifndef SL_SIM_ENGINE_POST_H
#define SL_SIM_ENGINE_POST_H
#include "sim/engine/state.h"

SL_INLINE struct sim_event sim_event_for(const struct sim_network *network, int64_t at_ps,
                                         enum sim_event_kind kind, int device, int slot, int lane,
                                         uint32_t value)
{
    uint64_t time = (uint64_t)at_ps * network->time_factor;
    return (struct sim_event){time | (uint64_t)kind << SIM_KEY_KIND_SHIFT |
                                  (uint64_t)sim_shuffle_slot(slot, at_ps) << SIM_KEY_SLOT_SHIFT |
                                  (uint64_t)lane,
                              device, value};
}

SL_INLINE size_t sim_pile_count(const struct sim_pile *pile)
{
    return (size_t)(pile->cursor.end - pile->events);
}

/* Makes room for so many more. */
void sim_pile_reserve(struct sim_pile *pile, size_t count);

/* For an event of the round. */
SL_INLINE struct sim_pile *sim_pile_for(struct sim_network *network, struct sim_event event)
{
    size_t window = event.key >> network->time_shift >> network->window_bits;
    return &network->piles[window][(uint8_t)(event.key >> SIM_KEY_PILE_SHIFT)];
}

/* Does all that sim_post does, and makes room. */
void sim_post_slowly(struct sim_network *network, struct sim_calendar *calendar, int64_t round,
                     struct sim_event event);

/* A pile if the time is within this round, and otherwise the calendar's bucket. Which it will be is
 * too hard to predict for a branch. */
SL_INLINE struct sim_cursor *sim_cursor_for(struct sim_network *network,
                                            struct sim_calendar *calendar, int64_t at_ps,
                                            enum sim_pile_kind kind)
{
    int64_t round = at_ps >> network->round_bits;
    size_t window =
        (size_t)((at_ps - network->round_ps) >> network->window_bits) % SL_COUNT_OF(network->piles);
    uintptr_t pile = (uintptr_t)&network->piles[window][kind].cursor;
    uintptr_t bucket = (uintptr_t)sim_calendar_cursor(calendar, round);
    return (struct sim_cursor *)(bucket ^
                                 ((bucket ^ pile) & -(uintptr_t)(round == network->round)));
}

/* For a later window. */
SL_INLINE void sim_post(struct sim_network *network, struct sim_calendar *calendar, int64_t at_ps,
                        enum sim_pile_kind kind, struct sim_event event)
{
    int64_t round = at_ps >> network->round_bits;
    event.key |= (uint64_t)kind << SIM_KEY_PILE_SHIFT;
    if (SL_LIKELY(sim_calendar_reaches(calendar, round))) {
        struct sim_cursor *cursor = sim_cursor_for(network, calendar, at_ps, kind);
        if (SL_LIKELY(cursor->end != cursor->limit)) {
            sim_cursor_put(cursor, event);
            return;
        }
    }
    sim_post_slowly(network, calendar, round, event);
}

/* For the other end of a port's link, no sooner than its latency allows. */
SL_INLINE void sim_post_across(struct sim_network *network, const struct sim_port *port,
                               int64_t at_ps, enum sim_event_kind kind, int lane, uint32_t value)
{
    int pile = kind == SIM_CREDIT    ? port->credit_pile
               : kind == SIM_ARRIVAL ? port->arrival_pile
                                     : SIM_ORDERED;
    sim_post(network, port->to_calendar, at_ps, pile,
             sim_event_for(network, at_ps, kind, port->to_device, port->to_slot, lane, value));
}

void sim_extend_soon(struct sim_network *network);

SL_INLINE void sim_post_soon(struct sim_network *network, struct sim_event event)
{
    struct sim_event *hole = network->soon_end++;
    hole[1].key = SIM_END_KEY;
    for (; hole > network->soon_next && hole[-1].key > event.key; hole--)
        *hole = hole[-1];
    *hole = event;
    if (SL_UNLIKELY(network->soon_end == network->soon_limit))
        sim_extend_soon(network);
}

/* For the device itself, now or later. */
SL_INLINE void sim_post_here(struct sim_network *network, int64_t at_ps, enum sim_event_kind kind,
                             int slot, int lane, uint32_t value)
{
    struct sim_event event =
        sim_event_for(network, at_ps, kind, network->place.device, slot, lane, value);
    if (at_ps < network->window_end_ps)
        sim_post_soon(network, event);
    else
        sim_post(network, network->calendar, at_ps, SIM_ORDERED, event);
}

#endif
