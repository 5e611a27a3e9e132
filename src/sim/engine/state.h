/* The inside of a run, which only the engine's own files see. */
#ifndef SL_SIM_ENGINE_STATE_H
#define SL_SIM_ENGINE_STATE_H
#include "sim/engine/calendar.h"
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

/* Below the time, an event's key has its kind, its slot and its lane. No two devices can make
 * events with the same key, so their order never depends on which was simulated first. */
enum { SIM_KEY_KIND_SHIFT = 32, SIM_KEY_KIND_MASK = 15, SIM_KEY_SLOT_SHIFT = 16 };
enum { SIM_KEY_BITS = 64, SIM_MOST_WINDOW_BITS = 28 };

enum { SIM_CHUNK_BITS = 15, SIM_CHUNK_PACKETS = 1 << SIM_CHUNK_BITS };

/* With input queues: the packets of a lane that wait for the one before them to have left. */
struct sim_input {
    struct sim_list packets;
    bool is_busy;
};

struct sim_network {
    /* The event that is being handled. */
    int64_t now_ps;
    struct sim_place place;
    int first_port;

    struct sim_setup setup;
    int node_count, vc_count, lane_count, queue_count;
    int window_bits;
    bool has_switch_parts, wants_stop;

    /* By port, and then by lane or queue. Only those of this process's devices are used. The
     * first three are one allocation. */
    struct sim_port *ports;
    struct sim_lane *lanes;
    struct sim_queue *queues;
    struct sim_input *inputs;
    uint64_t *randoms; /* By device. */
    bool *has_sent;    /* By node. */

    /* Packets lie in chunks, so that they never move. */
    struct sim_packet **chunks;
    uint32_t chunk_count, used_packets;
    uint32_t *spares,
        spare_count; /* Not a list through the packets, which may be out of the cache. */
    int shortest_queued_bytes;

    /* What the device has made for itself within the open window, the latest first. */
    struct sim_event *soon;
    size_t soon_count, soon_room;

    /* The rest are NULL in a process that is alone. */
    int *owners;                            /* By device. */
    struct sim_parcel *outgoing, *incoming; /* By rank. */
    int64_t first_sent_window;

    struct sim_result result;
    struct sim_calendar calendar;
};

SL_INLINE struct sim_packet *sim_packet_at(const struct sim_network *network, uint32_t number)
{
    return &network->chunks[number >> SIM_CHUNK_BITS][number % SIM_CHUNK_PACKETS];
}

SL_INLINE struct sim_lane *sim_lane_at(const struct sim_network *network, int port, int lane)
{
    return &network->lanes[port * network->lane_count + lane];
}

SL_INLINE struct sim_queue *sim_queue_at(const struct sim_network *network, int port, int queue)
{
    return &network->queues[port * network->queue_count + queue];
}

SL_INLINE bool sim_is_mine(const struct sim_network *network, int device)
{
    return !network->owners || network->owners[device] == network->setup.peers->rank;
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

/* state.c */
sl_status sim_network_create(const struct sim_setup *setup, struct sim_network **out);
void sim_network_free(struct sim_network *network);
uint32_t sim_packet_add(struct sim_network *network, const struct sim_packet *packet);

SL_INLINE void sim_packet_remove(struct sim_network *network, uint32_t number)
{
    network->spares[network->spare_count++] = number;
}

/* device.c: handles the events of the window that the calendar has opened. */
void sim_handle_window(struct sim_network *network);

/* parallel.c */
void sim_share_devices(struct sim_network *network);
void sim_post_abroad(struct sim_network *network, int64_t window, struct sim_event event);
/* Swaps events and wishes to stop. Returns the next window in which any process has an event. */
int64_t sim_synchronise(struct sim_network *network);

/* deadlock.c: fails, naming a cycle, if some packets can never move again. */
sl_status sim_check_for_deadlock(struct sim_network *network);

#endif
