#include "sim/engine/post.h"

#include "base/memory.h"

#include <stdlib.h>

enum { LEAST_SOON_ROOM = 256 };

void sim_pile_reserve(struct sim_pile *pile, size_t count)
{
    if ((size_t)(pile->cursor.limit - pile->cursor.end) >= count)
        return;
    size_t used = sim_pile_count(pile), room = 2 * (used + count);
    pile->events = sl_resize(pile->events, room, sizeof *pile->events);
    pile->cursor = (struct sim_cursor){pile->events + used, pile->events + room};
}

SL_NOINLINE void sim_post_slowly(struct sim_network *network, struct sim_calendar *calendar,
                                 int64_t round, struct sim_event event)
{
    if (round != network->round) {
        sim_calendar_add(calendar, round, event);
    } else {
        struct sim_pile *pile = sim_pile_for(network, event);
        sim_pile_reserve(pile, 1);
        sim_cursor_put(&pile->cursor, event);
    }
}

void sim_extend_soon(struct sim_network *network)
{
    size_t count = (size_t)(network->soon_end - network->soon_next),
           room = 2 * count + LEAST_SOON_ROOM;
    struct sim_event *soon = sl_alloc_zeroed(room + 1, sizeof *soon);
    for (size_t i = 0; i < count; i++)
        soon[i] = network->soon_next[i];
    soon[count].key = SIM_END_KEY;
    free(network->soon);
    network->soon = network->soon_next = soon;
    network->soon_end = soon + count;
    network->soon_limit = soon + room;
}

void sim_set_timer(struct sim_network *network, int64_t at_ps, uint32_t token)
{
    sim_post_here(network, SL_MAX(at_ps, network->now_ps), SIM_TIMER, 0, 0, token);
}

void sim_set_port_timer(struct sim_network *network, int port, int64_t at_ps, uint32_t token)
{
    sim_post_here(network, SL_MAX(at_ps, network->now_ps), SIM_PORT_TIMER,
                  port - network->first_port, 0, token);
}

static void post_signal(struct sim_network *network, int port, enum sim_event_kind kind,
                        const struct sim_packet *signal)
{
    const struct sim_port *output = sim_port_at(network, port);
    sim_post_across(network, output, network->now_ps + output->latency_ps, kind, 0,
                    sim_packet_add(network, signal));
}

void sim_signal_routing(struct sim_network *network, int port, const struct sim_packet *signal)
{
    post_signal(network, port, SIM_ROUTING_SIGNAL, signal);
}

void sim_signal_control(struct sim_network *network, int port, const struct sim_packet *signal)
{
    post_signal(network, port, SIM_CONTROL_SIGNAL, signal);
}
