/* Sharing a run among processes. Each takes its own districts through a round, and keeps the events
 * that it makes for the others' in their calendars. Then all empty those, and swap what was in
 * them.
 */
#include "base/memory.h"
#include "sim/engine/device.h"

#include <string.h>

enum { PREFETCH_PACKETS = 16 };

/* In a parcel, each is followed by its events, and then by the packets that those carry. */
struct batch {
    int64_t round;
    int32_t district;
    int16_t event_count, packet_count;
};

/* A parcel ends with this. */
struct trailer {
    int64_t next_round, last_window;
};

void *sim_parcel_extend(struct sim_parcel *parcel, size_t size)
{
    parcel->size += size;
    if (SL_UNLIKELY(parcel->size > parcel->room)) {
        parcel->room = 2 * parcel->size;
        parcel->bytes = sl_resize(parcel->bytes, parcel->room, 1);
    }
    return parcel->bytes + parcel->size - size;
}

/* Whether an event carries a packet is too hard to predict for a branch. */
static int list_packets(const struct sim_event *events, size_t count, uint32_t *numbers)
{
    int listed = 0;
    for (size_t i = 0; i < count; i++) {
        numbers[listed] = events[i].value;
        listed += sim_carries_packet(events[i]);
    }
    return listed;
}

struct packing {
    struct sim_network *network;
    int district;
};

static void pack(void *context, const struct sim_event *events, size_t count)
{
    struct sim_network *network = ((struct packing *)context)->network;
    int index = ((struct packing *)context)->district;
    const struct sim_district *district = &network->districts[index];
    struct sim_parcel *parcel = &network->outgoing[district->owner];
    uint32_t numbers[SIM_BLOCK_EVENTS];
    int packet_count = list_packets(events, count, numbers);
    for (int i = 0; i < packet_count; i++)
        sim_prefetch_packet(network, numbers[i]);
    *(struct batch *)sim_parcel_extend(parcel, sizeof(struct batch)) =
        (struct batch){district->calendar.round, index, (int16_t)count, (int16_t)packet_count};
    memcpy(sim_parcel_extend(parcel, count * sizeof *events), events, count * sizeof *events);
    struct sim_packet *packets = sim_parcel_extend(parcel, (size_t)packet_count * sizeof *packets);
    for (int i = 0; i < packet_count; i++) {
        packets[i] = *sim_packet_at(network, numbers[i]);
        sim_packet_remove(network, numbers[i]);
    }
}

static void pack_district(struct sim_network *network, int index)
{
    struct sim_calendar *calendar = &network->districts[index].calendar;
    while (calendar->next_round != SIM_NEVER)
        sim_calendar_open(calendar, pack, &(struct packing){network, index});
    calendar->round = network->round;
}

/* Returns its end. */
static const char *unpack_batch(struct sim_network *network, const struct batch *batch)
{
    const struct sim_event *events = (const struct sim_event *)(batch + 1);
    const struct sim_packet *packets = (const struct sim_packet *)(events + batch->event_count);
    uint32_t numbers[SIM_BLOCK_EVENTS + 1] = {0};
    for (int i = 0; i < batch->packet_count; i++) {
        if (network->spare_count > PREFETCH_PACKETS)
            sim_prefetch_packet(network, network->spares[network->spare_count - PREFETCH_PACKETS]);
        numbers[i] = sim_packet_add(network, &packets[i]);
    }
    for (int i = 0, taken = 0; i < batch->event_count; i++) {
        struct sim_event event = events[i];
        event.value ^= (event.value ^ numbers[taken]) & -(uint32_t)sim_carries_packet(event);
        taken += sim_carries_packet(event);
        sim_calendar_add(&network->districts[batch->district].calendar, batch->round, event);
    }
    return (const char *)(packets + batch->packet_count);
}

static struct trailer unpack(struct sim_network *network, const struct sim_parcel *parcel)
{
    const char *next = parcel->bytes, *end = next + parcel->size - sizeof(struct trailer);
    while (next < end)
        next = unpack_batch(network, (const struct batch *)next);
    return *(const struct trailer *)end;
}

int64_t sim_synchronise(struct sim_network *network)
{
    int64_t next_round = SIM_NEVER;
    for (int i = 0; i < network->district_count; i++) {
        next_round = SL_MIN(next_round, network->districts[i].calendar.next_round);
        if (network->districts[i].owner != network->rank)
            pack_district(network, i);
    }
    if (!network->outgoing)
        return next_round;
    const struct sim_peers *peers = network->setup.peers;
    for (int rank = 0; rank < peers->count; rank++)
        *(struct trailer *)sim_parcel_extend(&network->outgoing[rank], sizeof(struct trailer)) =
            (struct trailer){next_round, network->last_window};
    peers->exchange(peers, network->outgoing, network->incoming);
    for (int rank = 0; rank < peers->count; rank++) {
        if (rank != peers->rank) {
            struct trailer trailer = unpack(network, &network->incoming[rank]);
            next_round = SL_MIN(next_round, trailer.next_round);
            network->last_window = SL_MAX(network->last_window, trailer.last_window);
        }
        network->outgoing[rank].size = network->incoming[rank].size = 0;
    }
    return next_round;
}

void sim_sum(struct sim_network *network, int64_t *numbers, size_t count)
{
    if (network->outgoing)
        network->setup.peers->sum(network->setup.peers, numbers, count);
}
