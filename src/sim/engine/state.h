/* The inside of a run, which only the engine's own files see. */
#ifndef SL_SIM_ENGINE_STATE_H
#define SL_SIM_ENGINE_STATE_H
#include "sim/engine/agenda.h"
#include "sim/engine/port.h"
#include "sim/engine/run.h"

/* Those that fall on the same picosecond happen in this order. The first three carry a packet. */
enum sim_event_kind {
    SIM_CONTROL_SIGNAL,
    SIM_ROUTING_SIGNAL,
    SIM_ARRIVAL,
    SIM_CREDIT,
    SIM_START,
    SIM_TIMER,
    SIM_PORT_TIMER,
    SIM_INPUT_FREE,
    SIM_OUTPUT_FREE
};

/* A window keeps apart the events that can often be handled in any order, and need no sorting. */
enum sim_pile_kind { SIM_ORDERED, SIM_CREDITS, SIM_DELIVERIES, SIM_PILE_KINDS };

struct sim_pile {
    struct sim_cursor cursor;
    struct sim_event *events;
};

/* Below the time, an event's key has its kind, its slot, its pile and its lane. No two devices can
 * make events with the same key, so their order never depends on which was simulated first. */
enum {
    SIM_KEY_KIND_SHIFT = 32,
    SIM_KEY_KIND_MASK = 15,
    SIM_KEY_SLOT_SHIFT = 16,
    SIM_KEY_PILE_SHIFT = 8
};
enum { SIM_KEY_BITS = 64, SIM_MOST_ROUND_BITS = 28, SIM_MOST_SPLIT_BITS = 4 };

enum { SIM_CHUNK_BITS = 15, SIM_CHUNK_PACKETS = 1 << SIM_CHUNK_BITS };

/* With input queues: the packets of a lane that wait for the one before them to have left. */
struct sim_input {
    struct sim_list packets;
    bool is_busy;
};

/* Devices that only long links join to the rest, such as a dragonfly's group. Within a round, which
 * is no longer than those links, no district can affect another. So each goes through all of a
 * round's windows at once, while its ports and packets are in the cache.
 *
 * A network without such parts has one district for each process, and rounds of one window. */
struct sim_district {
    int *devices;
    int device_count;
    int owner; /* A rank. */
    struct sim_calendar calendar;
};

struct sim_network {
    /* The event that is being handled. */
    int64_t now_ps;
    struct sim_place place;
    int first_port;
    struct sim_calendar *calendar; /* The district's. */
    uint64_t now_key;
    const struct sim_packet *just_sent; /* Within sim_send, so the workload has yet to be told. */
    int64_t round, round_ps, window_end_ps;
    struct sim_pile *open_piles; /* The window's, by kind. */

    struct sim_setup setup;
    int node_count, vc_count, lane_count, queue_count;
    int window_bits, round_bits; /* Their lengths are 2 to these powers. */
    int split_bits;              /* Their difference. */
    int time_shift;              /* Of the time in a key. */
    uint64_t time_factor;        /* The same: to multiply takes fewer instructions. */
    bool has_switch_parts;

    /* Only those of this process's devices are used. */
    char *ports; /* Each with its channels. */
    int port_bytes;
    struct sim_input *inputs; /* By port, and then by lane. */
    uint64_t *randoms;        /* By device. */

    /* Packets lie in chunks, so that they never move. */
    struct sim_packet **chunks;
    uint32_t chunk_count, used_packets;
    uint32_t *spares,
        spare_count; /* Not a list through the packets, which may be out of the cache. */
    int shortest_queued_bytes;

    struct sim_district *districts;
    int district_count;
    int *districts_of; /* By device. */
    struct sim_event_block *spare_blocks;
    struct sim_pile piles[1 << SIM_MOST_SPLIT_BITS][SIM_PILE_KINDS]; /* By window of the round. */
    int64_t first_credit_number; /* Of its pile. They are counted from 1 over the whole run. */
    struct sim_agenda agenda;
    int64_t last_window; /* The latest that was opened. */

    /* What the device has made for itself within the open window: in order from `soon_next` to
     * `soon_end`, which has SIM_END_KEY. */
    struct sim_event *soon, *soon_next, *soon_end, *soon_limit;

    int rank;
    struct sim_parcel *outgoing, *incoming; /* By rank. NULL in a process that is alone. */

    struct sim_result result;
};

SL_INLINE struct sim_packet *sim_packet_at(const struct sim_network *network, uint32_t number)
{
    return &network->chunks[number >> SIM_CHUNK_BITS][number % SIM_CHUNK_PACKETS];
}

SL_INLINE struct sim_port *sim_port_at(const struct sim_network *network, int port)
{
    return (struct sim_port *)(network->ports + (size_t)(unsigned)(port * network->port_bytes));
}

SL_INLINE int64_t sim_time_for(float ps_per_byte, int64_t bytes)
{
    return (int64_t)((double)ps_per_byte * (double)bytes + 0.5);
}

SL_INLINE struct sim_district *sim_district_of(const struct sim_network *network, int device)
{
    return &network->districts[network->districts_of[device]];
}

SL_INLINE bool sim_is_mine(const struct sim_network *network, int device)
{
    return sim_district_of(network, device)->owner == network->rank;
}

SL_INLINE enum sim_event_kind sim_kind_of(struct sim_event event)
{
    return event.key >> SIM_KEY_KIND_SHIFT & SIM_KEY_KIND_MASK;
}

SL_INLINE bool sim_carries_packet(struct sim_event event)
{
    return sim_kind_of(event) <= SIM_ARRIVAL;
}

/* Slots are shuffled by the time, so that no port always wins a tie. This is its own inverse. */
SL_INLINE int sim_shuffle_slot(int slot, int64_t at_ps)
{
    return slot ^ (int)((uint64_t)at_ps * UINT64_C(0xd6e8feb86659fd93) >> 48);
}

/* Ports are found with 32-bit arithmetic. */
_Static_assert((sizeof(struct sim_port) + SIM_MOST_QUEUES * sizeof(struct sim_channel)) *
                       SIM_MOST_ENGINE_PORTS <=
                   INT32_MAX,
               "the ports fit in 2 GiB");

/* state.c */
sl_status sim_network_create(const struct sim_setup *setup, struct sim_network **out);
void sim_network_free(struct sim_network *network);
uint32_t sim_take_unused_packet(struct sim_network *network);

SL_INLINE uint32_t sim_packet_add(struct sim_network *network, const struct sim_packet *packet)
{
    uint32_t number = SL_LIKELY(network->spare_count) ? network->spares[--network->spare_count]
                                                      : sim_take_unused_packet(network);
    *sim_packet_at(network, number) = *packet;
    return number;
}

SL_INLINE void sim_packet_remove(struct sim_network *network, uint32_t number)
{
    network->spares[network->spare_count++] = number;
}

/* district.c: also sets the lengths of windows and rounds. */
void sim_make_districts(struct sim_network *network, int rank_count);
void sim_free_districts(struct sim_network *network);

/* round.c */
void sim_run_round(struct sim_network *network);
int64_t sim_time_reached(const struct sim_network *network);
/* Once the result has its end. */
void sim_close_last_round(struct sim_network *network);

/* parallel.c: swaps events, and agrees on `last_window`. Returns the next round in which any
 * process has an event. */
int64_t sim_synchronise(struct sim_network *network);

/* deadlock.c: fails, naming a cycle, if some packets can never move again. */
sl_status sim_check_for_deadlock(struct sim_network *network);

#endif
