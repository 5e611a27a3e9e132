#include "sim/engine/state.h"

#include "base/memory.h"
#include "sim/base/random.h"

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

static void init_port(struct sim_network *network, int port, const double *fastest)
{
    const struct sim_topology *topology = network->setup.topology;
    const struct sim_switches *switches = &network->setup.switches;
    const struct sim_link *link = &topology->links[port];
    bool is_to_switch = link->to_device >= network->node_count;
    double ps_per_byte = sim_ps_per_byte(link->gbps);
    double pipe = (2.0 * link->latency_ps + (double)switches->delay_ps) / ps_per_byte +
                  switches->mean_packet_bytes * (switches->stores_packets ? 2 : 1);
    double ample = fmax(2 * pipe, LEAST_BUFFER_PACKETS * (double)switches->packet_bytes);
    network->ports[port] = (struct sim_port){
        .ps_per_byte = (float)ps_per_byte,
        .lag_ps_per_byte = (float)lag_ps_per_byte(network, link, fastest),
        .latency_ps = link->latency_ps,
        .flight_ps = link->latency_ps + (is_to_switch ? (int32_t)switches->delay_ps : 0),
        .to_device = link->to_device,
        .to_slot = (uint16_t)(link->to_port - topology->first_port[link->to_device]),
        .buffer_bytes = switches->buffer_bytes ? switches->buffer_bytes
                                               : (int32_t)fmin(ample, MOST_BUFFER_BYTES),
        .pipe_bytes = (int32_t)fmin(pipe, MOST_BUFFER_BYTES)};
    for (int lane = 0; lane < network->lane_count; lane++)
        sim_lane_at(network, port, lane)->credit_bytes = network->ports[port].buffer_bytes;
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
                init_port(network, port, fastest);
    }
    free(fastest);
}

/* The longest power of two within which nothing can cross a link. */
static int window_bits(const struct sim_topology *topology)
{
    int32_t shortest_ps = 1 << SIM_MOST_WINDOW_BITS;
    for (int port = 0; port < topology->port_count; port++)
        if (topology->links[port].to_device >= 0)
            shortest_ps = SL_MIN(shortest_ps, topology->links[port].latency_ps);
    return 31 - __builtin_clz((unsigned)shortest_ps);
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
    size_t lanes = count * (size_t)network->lane_count,
           queues = count * (size_t)network->queue_count;
    size_t bytes = count * sizeof *network->ports + queues * sizeof *network->queues +
                   lanes * sizeof *network->lanes;
    network->ports = memset(allocate_huge(bytes), 0, bytes);
    network->queues = (struct sim_queue *)(network->ports + count);
    network->lanes = (struct sim_lane *)(network->queues + queues);
    if (network->setup.switches.queueing == SIM_INPUT_QUEUES)
        network->inputs = sl_alloc_zeroed(lanes, sizeof *network->inputs);
}

/* Not SL_COLD: every run starts by calling it, so all that follows would be compiled as cold. */
SL_NOINLINE static uint32_t take_unused_packet(struct sim_network *network)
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

static sl_status check(const struct sim_setup *setup, int queue_count)
{
    const struct sim_switches *switches = &setup->switches;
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

sl_status sim_network_create(const struct sim_setup *setup, struct sim_network **out)
{
    const struct sim_topology *topology = setup->topology;
    const struct sim_flow_control *control = setup->switches.flow_control;
    int lanes = SL_MAX(setup->switches.priority_count, 1) * setup->routing->vc_count;
    int queues = lanes + (control ? control->side_queue_count : 0);
    sl_status status = check(setup, queues);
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
    network->lane_count = lanes;
    network->queue_count = queues;
    network->window_bits = window_bits(topology);
    network->has_switch_parts = control || setup->switches.arbiter || setup->switches.marker;
    network->shortest_queued_bytes = setup->switches.packet_bytes;
    allocate_ports(network, ports);
    network->randoms = sl_alloc_zeroed((size_t)topology->device_count, sizeof *network->randoms);
    network->has_sent = sl_alloc_zeroed((size_t)topology->node_count, sizeof(bool));
    network->result = (struct sim_result){
        .topology = topology,
        .links = sl_alloc_zeroed(ports, sizeof(struct sim_link_counts)),
        .source_bytes = sl_alloc_zeroed((size_t)topology->node_count, sizeof(int64_t)),
        .timeline = sl_alloc_zeroed((size_t)setup->interval_count, sizeof(struct sim_deliveries))};
    sim_calendar_init(&network->calendar, topology->device_count);
    if (setup->peers && setup->peers->count > 1)
        sim_share_devices(network);
    init_devices(network);
    take_unused_packet(network); /* Number 0 stands for none. */
    *out = network;
    return SL_OK;
}

void sim_network_free(struct sim_network *network)
{
    for (int rank = 0; network->owners && rank < network->setup.peers->count; rank++) {
        free(network->outgoing[rank].bytes);
        free(network->incoming[rank].bytes);
    }
    for (uint32_t chunk = 0; chunk < network->chunk_count; chunk++)
        free(network->chunks[chunk]);
    void *arrays[] = {network->ports,    network->inputs, network->randoms,  network->chunks,
                      network->soon,     network->owners, network->outgoing, network->incoming,
                      network->has_sent, network->spares};
    for (size_t i = 0; i < SL_COUNT_OF(arrays); i++)
        free(arrays[i]);
    sim_calendar_destroy(&network->calendar);
    sim_result_destroy(&network->result);
    free(network);
}

uint32_t sim_packet_add(struct sim_network *network, const struct sim_packet *packet)
{
    uint32_t number = SL_LIKELY(network->spare_count) ? network->spares[--network->spare_count]
                                                      : take_unused_packet(network);
    *sim_packet_at(network, number) = *packet;
    return number;
}

int64_t sim_now(const struct sim_network *network)
{
    return network->now_ps;
}

uint64_t *sim_device_random(struct sim_network *network)
{
    return network->place.random;
}

void sim_stop(struct sim_network *network)
{
    network->wants_stop = true;
}

int sim_packet_limit(const struct sim_network *network)
{
    return network->setup.switches.packet_bytes;
}

int sim_mean_packet(const struct sim_network *network)
{
    return network->setup.switches.mean_packet_bytes;
}

int64_t sim_port_backlog(const struct sim_network *network, int port)
{
    const struct sim_port *output = &network->ports[port];
    return output->queued_bytes + SL_MAX(0, output->owed_bytes - output->pipe_bytes);
}

const struct sim_port *sim_port(const struct sim_network *network, int port)
{
    return &network->ports[port];
}

const struct sim_lane *sim_lane(const struct sim_network *network, int port, int lane)
{
    return sim_lane_at(network, port, lane);
}

const struct sim_queue *sim_queue(const struct sim_network *network, int port, int queue)
{
    return sim_queue_at(network, port, queue);
}

struct sim_packet *sim_packet(const struct sim_network *network, uint32_t number)
{
    return number ? sim_packet_at(network, number) : NULL;
}
