#include "sim/engine/state.h"

#include "base/memory.h"
#include "sim/base/random.h"
#include "sim/engine/post.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { LEAST_BUFFER_PACKETS = 8, MOST_BUFFER_BYTES = 32 * SL_MIB, HUGE_PAGE_BYTES = 2 * SL_MIB };

static double fastest_gbps(const struct sim_topology *topology, int device)
{
    double gbps = 0;
    for (int port = topology->first_port[device]; port < topology->first_port[device + 1]; port++)
        gbps = fmax(gbps, topology->links[port].gbps);
    return gbps;
}

/* A switch may start on a packet early, but must not run out of it on a faster link. */
static double lag_ps_per_byte(const struct sim_network *network, const struct sim_link *link,
                              const double *fastest)
{
    double own = sim_ps_per_byte(link->gbps);
    if (link->to_device < network->node_count || network->setup.switches.stores_packets)
        return own;
    return own - sim_ps_per_byte(fastest[link->to_device]);
}

static bool is_watched(const struct sim_network *network, int device, int port)
{
    const struct sim_routing *routing = network->setup.routing;
    return routing->on_backlog && device >= network->node_count &&
           port - network->setup.topology->first_port[device] >= routing->first_watched_slot;
}

/* A packet's time is rounded, which may take half a picosecond off each byte. */
static int32_t ample_bytes(const struct sim_network *network, const struct sim_port *port)
{
    if (port->ps_per_byte < 1)
        return INT32_MAX;
    double window_bytes = ldexp(1, network->window_bits) / (port->ps_per_byte - 0.5);
    return (int32_t)fmin(ceil(window_bytes) + network->setup.switches.packet_bytes, INT32_MAX);
}

static void init_port(struct sim_network *network, int device, int port, const double *fastest)
{
    const struct sim_topology *topology = network->setup.topology;
    const struct sim_switches *switches = &network->setup.switches;
    const struct sim_link *link = &topology->links[port];
    bool is_to_switch = link->to_device >= network->node_count;
    double ps_per_byte = sim_ps_per_byte(link->gbps);
    double pipe = (2.0 * link->latency_ps + (double)switches->delay_ps) / ps_per_byte +
                  switches->mean_packet_bytes * (switches->stores_packets ? 2 : 1);
    double ample = fmax(2 * pipe, LEAST_BUFFER_PACKETS * (double)switches->packet_bytes);
    struct sim_port *made = sim_port_at(network, port);
    *made = (struct sim_port){
        .number = port,
        .ps_per_byte = (float)ps_per_byte,
        .lag_ps_per_byte = (float)lag_ps_per_byte(network, link, fastest),
        .latency_ps = link->latency_ps,
        .flight_ps = link->latency_ps + (is_to_switch ? (int32_t)switches->delay_ps : 0),
        .to_device = link->to_device,
        .to_slot = (uint16_t)(link->to_port - topology->first_port[link->to_device]),
        .to_calendar = &sim_district_of(network, link->to_device)->calendar,
        .arrival_pile =
            is_to_switch || network->setup.workload->on_delivery ? SIM_ORDERED : SIM_DELIVERIES,
        .needs_credit = is_to_switch && !switches->flow_control,
        .is_watched = is_watched(network, device, port),
        .credit_pile =
            network->has_switch_parts || is_watched(network, link->to_device, link->to_port)
                ? SIM_ORDERED
                : SIM_CREDITS,
        .is_hop = is_to_switch && device >= network->node_count,
        .buffer_bytes = switches->buffer_bytes ? switches->buffer_bytes
                                               : (int32_t)fmin(ample, MOST_BUFFER_BYTES),
        .pipe_bytes = (int32_t)fmin(pipe, MOST_BUFFER_BYTES)};
    made->packet_ps = sim_time_for(made->ps_per_byte, switches->packet_bytes);
    made->crossing_ps =
        made->flight_ps + sim_time_for(made->lag_ps_per_byte, switches->packet_bytes);
    made->ample_bytes = ample_bytes(network, made);
    for (int lane = 0; lane < network->lane_count; lane++)
        made->channels[lane].lane.credit_bytes = made->buffer_bytes;
}

static void init_devices(struct sim_network *network)
{
    const struct sim_topology *topology = network->setup.topology;
    double *fastest = sl_alloc_zeroed((size_t)topology->device_count, sizeof *fastest);
    for (int device = 0; device < topology->device_count; device++)
        fastest[device] = fastest_gbps(topology, device);
    for (int device = 0; device < topology->device_count; device++) {
        if (!sim_is_mine(network, device))
            continue;
        network->randoms[device] = sim_hash(sim_hash(network->setup.seed, 0), (uint64_t)device);
        for (int port = topology->first_port[device]; port < topology->first_port[device + 1];
             port++)
            if (topology->links[port].to_device >= 0)
                init_port(network, device, port, fastest);
    }
    free(fastest);
}

/* Ports and packets are visited all over, and with small pages most visits would miss the TLB. */
static void *allocate_huge(size_t bytes)
{
    bytes = SL_ROUND_UP(bytes, HUGE_PAGE_BYTES);
    void *memory = aligned_alloc(HUGE_PAGE_BYTES, bytes);
    if (!memory)
        sl_die_for_memory((double)bytes);
    madvise(memory, bytes, MADV_HUGEPAGE);
    return memory;
}

static void allocate_ports(struct sim_network *network, size_t count)
{
    network->port_bytes =
        (int)(sizeof(struct sim_port) + (size_t)network->queue_count * sizeof(struct sim_channel));
    size_t bytes = count * (size_t)network->port_bytes;
    network->ports = memset(allocate_huge(bytes), 0, bytes);
    if (network->setup.switches.queueing == SIM_INPUT_QUEUES)
        network->inputs =
            sl_alloc_zeroed(count * (size_t)network->lane_count, sizeof *network->inputs);
}

/* Not SL_COLD: every run starts by calling it, so all that follows would be compiled as cold. */
SL_NOINLINE uint32_t sim_take_unused_packet(struct sim_network *network)
{
    if (network->used_packets == UINT32_MAX)
        sl_die("the network holds too many packets");
    if (network->used_packets % SIM_CHUNK_PACKETS == 0) {
        network->chunks = sl_resize(network->chunks, network->chunk_count + 1, sizeof(void *));
        network->chunks[network->chunk_count++] =
            allocate_huge(SIM_CHUNK_PACKETS * sizeof(struct sim_packet));
        network->spares =
            sl_resize(network->spares, (size_t)network->chunk_count * SIM_CHUNK_PACKETS,
                      sizeof *network->spares);
    }
    return network->used_packets++;
}

static int count_lanes(const struct sim_setup *setup)
{
    return SL_MAX(setup->switches.priority_count, 1) * setup->routing->vc_count;
}

static int count_queues(const struct sim_setup *setup)
{
    const struct sim_flow_control *control = setup->switches.flow_control;
    return count_lanes(setup) + (control ? control->side_queue_count : 0);
}

sl_status sim_setup_check(const struct sim_setup *setup)
{
    const struct sim_switches *switches = &setup->switches;
    int queue_count = count_queues(setup);
    if (queue_count > SIM_MOST_QUEUES)
        return sl_fail(SL_ERR_ARG,
                       "these priorities and virtual channels need %d queues at a port, and the "
                       "limit is %d",
                       queue_count, SIM_MOST_QUEUES);
    if (switches->buffer_bytes && switches->buffer_bytes < switches->packet_bytes)
        return sl_fail(SL_ERR_ARG, "a buffer of %d bytes cannot hold a packet of %d",
                       switches->buffer_bytes, switches->packet_bytes);
    return SL_OK;
}

static void meet_peers(struct sim_network *network)
{
    const struct sim_peers *peers = network->setup.peers;
    int count = peers ? peers->count : 1;
    if (count > 1) {
        network->rank = peers->rank;
        network->outgoing = sl_alloc_zeroed((size_t)count, sizeof *network->outgoing);
        network->incoming = sl_alloc_zeroed((size_t)count, sizeof *network->incoming);
    }
    sim_make_districts(network, count);
}

sl_status sim_network_create(const struct sim_setup *setup, struct sim_network **out)
{
    const struct sim_topology *topology = setup->topology;
    const struct sim_flow_control *control = setup->switches.flow_control;
    sl_status status = sim_setup_check(setup);
    if (status != SL_OK)
        return status;

    size_t ports = (size_t)topology->port_count;
    struct sim_network *network = sl_alloc_zeroed(1, sizeof *network);
    network->place.network = network;
    network->setup = *setup;
    if (!setup->switches.mean_packet_bytes)
        network->setup.switches.mean_packet_bytes = setup->switches.packet_bytes;
    if (!setup->drain_ps)
        network->setup.drain_ps = SIM_NEVER;
    network->node_count = topology->node_count;
    network->vc_count = setup->routing->vc_count;
    network->lane_count = count_lanes(setup);
    network->queue_count = count_queues(setup);
    network->round = network->last_window = -1;
    network->first_credit_number = 1;
    network->has_switch_parts = control || setup->switches.arbiter || setup->switches.marker;
    network->shortest_queued_bytes = setup->switches.packet_bytes;
    allocate_ports(network, ports);
    network->randoms = sl_alloc_zeroed((size_t)topology->device_count, sizeof *network->randoms);
    network->result = (struct sim_result){
        .topology = topology,
        .links = sl_alloc_zeroed(ports, sizeof(struct sim_link_counts)),
        .source_bytes = sl_alloc_zeroed((size_t)topology->node_count, sizeof(int64_t)),
        .timeline = sl_alloc_zeroed((size_t)setup->interval_count, sizeof(struct sim_deliveries))};
    sim_agenda_init(&network->agenda, topology->device_count);
    sim_extend_soon(network);
    meet_peers(network);
    init_devices(network);
    sim_take_unused_packet(network); /* Number 0 stands for none. */
    *out = network;
    return SL_OK;
}

void sim_network_free(struct sim_network *network)
{
    for (int rank = 0; network->outgoing && rank < network->setup.peers->count; rank++) {
        free(network->outgoing[rank].bytes);
        free(network->incoming[rank].bytes);
    }
    for (uint32_t chunk = 0; chunk < network->chunk_count; chunk++)
        free(network->chunks[chunk]);
    void *arrays[] = {network->ports, network->inputs,   network->randoms,  network->chunks,
                      network->soon,  network->outgoing, network->incoming, network->spares};
    for (size_t i = 0; i < SL_COUNT_OF(arrays); i++)
        free(arrays[i]);
    sim_free_districts(network);
    for (size_t window = 0; window < SL_COUNT_OF(network->piles); window++)
        for (int pile = 0; pile < SIM_PILE_KINDS; pile++)
            free(network->piles[window][pile].events);
    sim_agenda_destroy(&network->agenda);
    sim_result_destroy(&network->result);
    free(network);
}

int64_t sim_now(const struct sim_network *network)
{
    return network->now_ps;
}

uint64_t *sim_device_random(struct sim_network *network)
{
    return network->place.random;
}

int sim_packet_limit(const struct sim_network *network)
{
    return network->setup.switches.packet_bytes;
}

int sim_mean_packet(const struct sim_network *network)
{
    return network->setup.switches.mean_packet_bytes;
}

int64_t sim_port_time(const struct sim_network *network, int port, int64_t bytes)
{
    return sim_time_for(sim_port_at(network, port)->ps_per_byte, bytes);
}

const struct sim_port *sim_port(const struct sim_network *network, int port)
{
    return sim_port_at(network, port);
}

const struct sim_lane *sim_lane(const struct sim_network *network, int port, int lane)
{
    return &sim_port_at(network, port)->channels[lane].lane;
}

const struct sim_queue *sim_queue(const struct sim_network *network, int port, int queue)
{
    return &sim_port_at(network, port)->channels[queue].queue;
}

struct sim_packet *sim_packet(const struct sim_network *network, uint32_t number)
{
    return number ? sim_packet_at(network, number) : NULL;
}
