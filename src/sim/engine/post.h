/* Making events. */
#ifndef SL_SIM_ENGINE_POST_H
#define SL_SIM_ENGINE_POST_H
#include "sim/engine/state.h"

SL_INLINE struct sim_event sim_event_for(const struct sim_network *network, int64_t at_ps,
                                         enum sim_event_kind kind, int device, int slot, int lane,
                                         uint32_t value)
{
    uint64_t time = (uint64_t)at_ps << (SIM_KEY_BITS - network->window_bits);
    return (struct sim_event){time | (uint64_t)kind << SIM_KEY_KIND_SHIFT |
                                  (uint64_t)sim_shuffle_slot(slot, at_ps) << SIM_KEY_SLOT_SHIFT |
                                  (uint64_t)lane,
                              device, value};
}

/* For the other end of a port's link, no sooner than its latency allows. */
SL_INLINE void sim_post_across(struct sim_network *network, const struct sim_port *port,
                               int64_t at_ps, enum sim_event_kind kind, int lane, uint32_t value)
{
    struct sim_event event =
        sim_event_for(network, at_ps, kind, port->to_device, port->to_slot, lane, value);
    if (sim_is_mine(network, port->to_device))
        sim_calendar_add(&network->calendar, at_ps >> network->window_bits, event);
    else
        sim_post_abroad(network, at_ps >> network->window_bits, event);
}

void sim_post_soon(struct sim_network *network, struct sim_event event);

/* For the device itself, now or later. */
SL_INLINE void sim_post_here(struct sim_network *network, int64_t at_ps, enum sim_event_kind kind,
                             int slot, int lane, uint32_t value)
{
    struct sim_event event =
        sim_event_for(network, at_ps, kind, network->place.device, slot, lane, value);
    int64_t window = at_ps >> network->window_bits;
    if (window == network->calendar.window)
        sim_post_soon(network, event);
    else
        sim_calendar_add(&network->calendar, window, event);
}

#endif
