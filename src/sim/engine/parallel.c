/* Sharing a run among processes. Each simulates its own devices through a round, and then all swap
 * the events that they have made for each other, none of which can fall within that round. */
#include "base/memory.h"
#include "sim/engine/state.h"

/* In a parcel, each is followed by its packet if it carries one. */
struct record {
    int64_t round;
    struct sim_event event;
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

/* Each process gets a stretch of every level, so that most links stay within one. A node goes with
 * its switch. */
static void share_levels(const struct sim_topology *topology, size_t ranks, int *owners)
{
    size_t totals[UINT8_MAX + 1] = {0}, given[UINT8_MAX + 1] = {0};
    for (int device = 0; device < topology->device_count; device++)
        totals[topology->levels[device]]++;
    for (int device = topology->device_count - 1; device >= 0; device--) {
        int level = topology->levels[device];
        int parent = level == 0 ? topology->links[topology->first_port[device]].to_device : -1;
        owners[device] = parent > device ? owners[parent]
                                         : (int)(given[level]++ * ranks / SL_MAX(totals[level], 1));
    }
}

void sim_share_devices(struct sim_network *network)
{
    const struct sim_topology *topology = network->setup.topology;
    size_t ranks = (size_t)network->setup.peers->count;
    int *owners = sl_alloc_zeroed((size_t)topology->device_count, sizeof *owners);
    if (network->district_count == 1)
        share_levels(topology, ranks, owners);
    else
        for (int device = 0; device < topology->device_count; device++)
            owners[device] = (int)((size_t)sim_district_of(network, device) * ranks /
                                   (size_t)network->district_count);
    network->owners = owners;
    network->outgoing = sl_alloc_zeroed(ranks, sizeof *network->outgoing);
    network->incoming = sl_alloc_zeroed(ranks, sizeof *network->incoming);
    network->first_sent_round = SIM_NEVER;
}

void sim_post_abroad(struct sim_network *network, int64_t round, struct sim_event event)
{
    struct sim_parcel *parcel = &network->outgoing[network->owners[event.device]];
    *(struct record *)sim_parcel_extend(parcel, sizeof(struct record)) =
        (struct record){round, event};
    network->first_sent_round = SL_MIN(network->first_sent_round, round);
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
        sim_calendar_add(sim_calendar_of(network, record.event.device), record.round, record.event);
    }
    return *(const struct trailer *)end;
}

int64_t sim_synchronise(struct sim_network *network)
{
    int64_t next_round = SIM_NEVER;
    for (int i = 0; i < network->district_count; i++)
        next_round = SL_MIN(next_round, network->districts[i].calendar.next_round);
    if (!network->owners)
        return next_round;
    const struct sim_peers *peers = network->setup.peers;
    next_round = SL_MIN(next_round, network->first_sent_round);
    network->first_sent_round = SIM_NEVER;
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
    if (network->owners)
        network->setup.peers->sum(network->setup.peers, numbers, count);
}
