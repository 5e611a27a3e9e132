#include "sim/engine/post.h"

#include "base/memory.h"

void sim_post_soon(struct sim_network *network, struct sim_event event)
{
    if (SL_UNLIKELY(network->soon_count == network->soon_room)) {
        network->soon_room = 2 * network->soon_room + SIM_MOST_QUEUES;
        network->soon = sl_resize(network->soon, network->soon_room, sizeof event);
    }
    size_t hole = network->soon_count++;
    for (; hole > 0 && network->soon[hole - 1].key <= event.key; hole--)
        network->soon[hole] = network->soon[hole - 1];
    network->soon[hole] = event;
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
    const struct sim_port *output = &network->ports[port];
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
