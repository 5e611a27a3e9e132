/* Sharing a run among processes. Each simulates its own devices through a window, and then all swap
 * the events that they have made for each other, none of which can fall within that window. */
#include "base/memory.h"
#include "sim/engine/state.h"

/* In a parcel, each is followed by its packet if it carries one. */
struct record {
    int64_t window;
    struct sim_event event;
};

/* A parcel ends with this. */
struct trailer {
    int64_t next_window, wants_stop;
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

/* Each process gets a stretch of every level, so that most links stay within one. A node goes with
 * its switch. */
void sim_share_devices(struct sim_network *network)
{
    const struct sim_topology *topology = network->setup.topology;
    size_t ranks = (size_t)network->setup.peers->count;
    int *owners = sl_alloc_zeroed((size_t)topology->device_count, sizeof *owners);
    size_t totals[UINT8_MAX + 1] = {0}, given[UINT8_MAX + 1] = {0};
    for (int device = 0; device < topology->device_count; device++)
        totals[topology->levels[device]]++;
    for (int device = topology->device_count - 1; device >= 0; device--) {
        int level = topology->levels[device];
        int parent = level == 0 ? topology->links[topology->first_port[device]].to_device : -1;
        owners[device] = parent > device ? owners[parent]
                                         : (int)(given[level]++ * ranks / SL_MAX(totals[level], 1));
    }
    network->owners = owners;
    network->outgoing = sl_alloc_zeroed(ranks, sizeof *network->outgoing);
    network->incoming = sl_alloc_zeroed(ranks, sizeof *network->incoming);
    network->first_sent_window = SIM_NEVER;
}

void sim_post_abroad(struct sim_network *network, int64_t window, struct sim_event event)
{
    struct sim_parcel *parcel = &network->outgoing[network->owners[event.device]];
    *(struct record *)sim_parcel_extend(parcel, sizeof(struct record)) =
        (struct record){window, event};
    network->first_sent_window = SL_MIN(network->first_sent_window, window);
    if (sim_carries_packet(event)) {
        *(struct sim_packet *)sim_parcel_extend(parcel, sizeof(struct sim_packet)) =
            *sim_packet_at(network, event.value);
        sim_packet_remove(network, event.value);
    }
}

static struct trailer unpack(struct sim_network *network, const struct sim_parcel *parcel)
{
    const char *next = parcel->bytes, *end = next + parcel->size - sizeof(struct trailer);
    while (next < end) {
        struct record record = *(const struct record *)next;
        next += sizeof record;
        if (sim_carries_packet(record.event)) {
            record.event.value = sim_packet_add(network, (const struct sim_packet *)next);
            next += sizeof(struct sim_packet);
        }
        sim_calendar_add(&network->calendar, record.window, record.event);
    }
    return *(const struct trailer *)end;
}

int64_t sim_synchronise(struct sim_network *network)
{
    int64_t next_window = sim_calendar_next(&network->calendar);
    if (!network->owners)
        return next_window;
    const struct sim_peers *peers = network->setup.peers;
    next_window = SL_MIN(next_window, network->first_sent_window);
    network->first_sent_window = SIM_NEVER;
    for (int rank = 0; rank < peers->count; rank++)
        *(struct trailer *)sim_parcel_extend(&network->outgoing[rank], sizeof(struct trailer)) =
            (struct trailer){next_window, network->wants_stop};
    peers->exchange(peers, network->outgoing, network->incoming);
    for (int rank = 0; rank < peers->count; rank++) {
        if (rank != peers->rank) {
            struct trailer trailer = unpack(network, &network->incoming[rank]);
            next_window = SL_MIN(next_window, trailer.next_window);
            network->wants_stop |= trailer.wants_stop;
        }
        network->outgoing[rank].size = network->incoming[rank].size = 0;
    }
    return next_window;
}

void sim_sum(struct sim_network *network, int64_t *numbers, size_t count)
{
    if (network->owners)
        network->setup.peers->sum(network->setup.peers, numbers, count);
}
