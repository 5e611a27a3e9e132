/* Taking each district through a round, window by window. */
#include "sim/engine/device.h"

/* A district's visit begins with nothing in the cache. A packet is fetched when its event is dealt,
 * and if there is an event for every few ports, so are all the ports. */
enum { PORTS_PER_EVENT = 4 };

static int64_t end_of_window(const struct sim_network *network, int64_t window)
{
    return SL_MIN((window + 1) << network->window_bits, network->setup.end_ps);
}

int64_t sim_time_reached(const struct sim_network *network)
{
    return end_of_window(network, network->last_window);
}

static int64_t counted_in_flight(const struct sim_network *network)
{
    const struct sim_counts *counts = &network->result.counts;
    return counts->injected - counts->delivered - counts->dropped;
}

/* Districts are at different times, so the packets in flight are integrated by parts: each change
 * is booked with its time, and at the end all that are left are taken away. */
static void book_change(struct sim_network *network, int64_t packets, int64_t at_ps)
{
    at_ps = SL_MAX(SL_MIN(at_ps, network->setup.drain_ps), network->setup.warm_ps);
    network->result.counts.packet_ns -= packets * (at_ps / SIM_NS);
}

void sim_close_last_round(struct sim_network *network)
{
    book_change(network, -counted_in_flight(network), network->result.end_ps);
}

static void deal(void *context, const struct sim_event *events, size_t count)
{
    struct sim_network *network = context;
    bool fetches = network->split_bits > 0;
    for (size_t i = 0; i < count; i++) {
        struct sim_event event = events[i];
        struct sim_pile *pile = sim_pile_for(network, event);
        if (SL_UNLIKELY(pile->cursor.end == pile->cursor.limit))
            sim_pile_reserve(pile, 1);
        *pile->cursor.end++ = event;
        if (fetches)
            sim_prefetch_packet(network, event.value);
    }
}

static size_t count_events(const struct sim_pile *piles)
{
    return sim_pile_count(&piles[SIM_ORDERED]) + sim_pile_count(&piles[SIM_CREDITS]) +
           sim_pile_count(&piles[SIM_DELIVERIES]);
}

SL_INLINE void prefetch_queue_ends(const struct sim_network *network, int device)
{
    const int *first_port = network->setup.topology->first_port;
    for (int port = first_port[device]; port < first_port[device + 1]; port++) {
        const struct sim_port *output = sim_port_at(network, port);
        for (uint32_t rest = output->waiting; rest; rest &= rest - 1) {
            const struct sim_list *list = &output->channels[__builtin_ctz(rest)].queue.packets;
            sim_prefetch_packet(network, list->first);
            sim_prefetch_packet(network, list->last);
        }
    }
}

/* Inline, since GCC drops the call of a function that only prefetches. */
SL_INLINE void prefetch_district(const struct sim_network *network,
                                 const struct sim_district *district)
{
    size_t events = 0;
    for (int i = 0; i < 1 << network->split_bits; i++)
        events += count_events(network->piles[i]);
    if (events * PORTS_PER_EVENT <
        (size_t)(network->setup.topology->port_count / network->district_count))
        return;
    for (int i = 0; i < district->device_count; i++)
        sim_prefetch_ports(network, district->devices[i]);
    for (int i = 0; i < district->device_count; i++)
        prefetch_queue_ends(network, district->devices[i]);
}

static void run_window(struct sim_network *network, const struct sim_district *district, int index)
{
    struct sim_pile *piles = network->open_piles = network->piles[index];
    int64_t window = (network->round << network->split_bits) + index,
            before = counted_in_flight(network);
    network->window_end_ps = (window + 1) << network->window_bits;
    sim_handle_window(network, district);
    book_change(network, counted_in_flight(network) - before, end_of_window(network, window));
    network->last_window = SL_MAX(network->last_window, window);
    network->first_credit_number += (int64_t)sim_pile_count(&piles[SIM_CREDITS]);
    for (int kind = 0; kind < SIM_PILE_KINDS; kind++)
        piles[kind].cursor.end = piles[kind].events;
}

static void visit(struct sim_network *network, struct sim_district *district)
{
    network->calendar = &district->calendar;
    sim_calendar_open(network->calendar, deal, network);
    if (network->split_bits > 0)
        prefetch_district(network, district);
    for (int i = 0; i < 1 << network->split_bits; i++)
        if (count_events(network->piles[i]))
            run_window(network, district, i);
}

void sim_run_round(struct sim_network *network)
{
    network->round_ps = network->round << network->round_bits;
    for (int i = 0; i < network->district_count; i++)
        if (network->districts[i].calendar.next_round == network->round)
            visit(network, &network->districts[i]);
}
