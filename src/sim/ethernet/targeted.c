/* Targeted PFC. Well before an input would pause a whole lane, it pauses one *stream*: the packets
 * of that lane for one destination. The output at the other end parks those in a side queue, in
 * their order, and serves the rest. Parked packets fill that switch's inputs, which then do the
 * same. Ordinary PFC goes on beneath, so nothing is lost when the side queues run out. */
#include "sim/base/array.h"
#include "sim/base/random.h"
#include "sim/ethernet/pfc.h"

#include <stdlib.h>

enum { MOST_SIDE_QUEUES = 8, DEFAULT_SIDE_QUEUES = 4, TARGETING_DIVISOR = 4 };
enum choice { LARGEST, SAMPLED };

/* What an input holds of a stream. */
struct holding {
    uint32_t stream;
    int32_t bytes, packets;
    bool is_paused;
};

struct targeting_port {
    SIM_ARRAY(struct holding) holdings;
    /* A side queue belongs to its stream while it is parked or has packets. */
    uint32_t side_streams[MOST_SIDE_QUEUES];
    bool is_parked[MOST_SIDE_QUEUES];
};

struct targeted {
    struct sim_pfc pfc;
    struct sim_flow_control plain;
    int choice;
    struct targeting_port ports[];
};

static uint32_t stream_of(const struct sim_packet *packet, int lane)
{
    return (uint32_t)packet->destination * SIM_MOST_QUEUES + (uint32_t)lane;
}

static int lane_of(uint32_t stream)
{
    return (int)(stream % SIM_MOST_QUEUES);
}

/* Inputs */

static struct holding *holding_of(struct targeting_port *input, const struct sim_packet *packet)
{
    uint32_t stream = stream_of(packet, packet->in_lane);
    for (size_t i = 0; i < input->holdings.count; i++)
        if (input->holdings.items[i].stream == stream)
            return &input->holdings.items[i];
    SIM_APPEND(input->holdings) = (struct holding){.stream = stream};
    return &input->holdings.items[input->holdings.count - 1];
}

static int32_t targeting_bytes(const struct targeted *targeted, int port)
{
    return targeted->pfc.ports[port].pause_bytes / TARGETING_DIVISOR;
}

/* NULL while the lane's running streams hold little. */
static struct holding *find_aggressor(struct targeted *targeted, struct sim_network *network,
                                      int port, int lane)
{
    struct targeting_port *input = &targeted->ports[port];
    struct holding *found = NULL;
    int32_t bytes = 0, packets = 0;
    for (size_t i = 0; i < input->holdings.count; i++) {
        struct holding *holding = &input->holdings.items[i];
        if (holding->is_paused || lane_of(holding->stream) != lane)
            continue;
        bytes += holding->bytes;
        packets += holding->packets;
        if (!found || (targeted->choice == LARGEST ? holding->bytes > found->bytes
                                                   : sim_random_below(sim_device_random(network),
                                                                      packets) < holding->packets))
            found = holding;
    }
    return bytes > targeting_bytes(targeted, port) ? found : NULL;
}

static bool admit(struct sim_flow_control *control, struct sim_network *network, int in_port,
                  int out_port, const struct sim_packet *packet)
{
    struct targeted *targeted = (struct targeted *)control;
    if (!targeted->plain.admit(control, network, in_port, out_port, packet))
        return false;
    struct holding *holding = holding_of(&targeted->ports[in_port], packet);
    holding->bytes += packet->bytes;
    holding->packets++;
    if (sim_lane(network, in_port, packet->in_lane)->held_bytes <
        targeting_bytes(targeted, in_port))
        return true;
    struct holding *aggressor = find_aggressor(targeted, network, in_port, packet->in_lane);
    if (aggressor) {
        aggressor->is_paused = true;
        sim_pfc_signal(network, in_port, SIM_PAUSE_STREAM, aggressor->stream);
    }
    return true;
}

static void on_leave(struct sim_flow_control *control, struct sim_network *network, int in_port,
                     int out_port, const struct sim_packet *packet)
{
    struct targeted *targeted = (struct targeted *)control;
    if (in_port < 0)
        return;
    targeted->plain.on_leave(control, network, in_port, out_port, packet);
    struct targeting_port *input = &targeted->ports[in_port];
    struct holding *holding = holding_of(input, packet);
    holding->bytes -= packet->bytes;
    if (holding->is_paused && holding->bytes <= targeting_bytes(targeted, in_port) / 2) {
        holding->is_paused = false;
        sim_pfc_signal(network, in_port, SIM_RESUME_STREAM, holding->stream);
    }
    if (--holding->packets == 0)
        *holding = input->holdings.items[--input->holdings.count];
}

/* Outputs */

static bool is_taken(const struct targeted *targeted, const struct sim_network *network, int port,
                     int side)
{
    return targeted->ports[port].is_parked[side] ||
           sim_queue(network, port, targeted->pfc.lane_count + side)->packets.first;
}

/* This and the next return -1 if there is none. */
static int side_of(const struct targeted *targeted, const struct sim_network *network, int port,
                   uint32_t stream)
{
    for (int side = 0; side < targeted->pfc.control.side_queue_count; side++)
        if (targeted->ports[port].side_streams[side] == stream &&
            is_taken(targeted, network, port, side))
            return side;
    return -1;
}

static bool is_of_stream(const struct sim_packet *packet, const void *stream)
{
    return stream_of(packet, packet->lane) == *(const uint32_t *)stream;
}

static int set_aside(struct targeted *targeted, struct sim_network *network, int port,
                     uint32_t stream)
{
    for (int side = 0; side < targeted->pfc.control.side_queue_count; side++) {
        if (!is_taken(targeted, network, port, side)) {
            targeted->ports[port].side_streams[side] = stream;
            sim_queue_move(network, port, lane_of(stream), targeted->pfc.lane_count + side,
                           is_of_stream, &stream);
            return side;
        }
    }
    return -1;
}

static int choose_queue(struct sim_flow_control *control, struct sim_network *network, int port,
                        const struct sim_packet *packet)
{
    const struct targeted *targeted = (const struct targeted *)control;
    int side = side_of(targeted, network, port, stream_of(packet, packet->lane));
    return side < 0 ? packet->lane : targeted->pfc.lane_count + side;
}

static void on_signal(struct sim_flow_control *control, struct sim_network *network, int port,
                      const struct sim_packet *signal)
{
    struct targeted *targeted = (struct targeted *)control;
    struct targeting_port *output = &targeted->ports[port];
    if (signal->kind < SIM_PAUSE_STREAM) {
        targeted->plain.on_signal(control, network, port, signal);
    } else {
        bool is_pause = signal->kind == SIM_PAUSE_STREAM;
        int side = side_of(targeted, network, port, signal->tag);
        if (side < 0 && is_pause)
            side = set_aside(targeted, network, port, signal->tag);
        if (side >= 0)
            output->is_parked[side] = is_pause;
    }
    uint32_t paused_lanes = targeted->pfc.ports[port].paused;
    for (int side = 0; side < control->side_queue_count; side++)
        sim_queue_pause(network, port, targeted->pfc.lane_count + side,
                        output->is_parked[side] ||
                            (paused_lanes >> lane_of(output->side_streams[side]) & 1));
}

static void release(struct sim_flow_control *control)
{
    struct targeted *targeted = (struct targeted *)control;
    for (int port = 0; port < targeted->pfc.port_count; port++)
        free(targeted->ports[port].holdings.items);
    targeted->plain.release(control);
}

struct sim_flow_control *sim_targeted_pfc_make(struct sim_spec *spec, const struct sim_setup *setup)
{
    struct targeted *targeted = sl_alloc_zeroed(
        1, sizeof *targeted + (size_t)setup->topology->port_count * sizeof *targeted->ports);
    struct sim_flow_control *control = &targeted->pfc.control;
    sim_pfc_init(&targeted->pfc, spec, setup);
    targeted->plain = *control;
    control->side_queue_count = DEFAULT_SIDE_QUEUES;
    control->admit = admit;
    control->choose_queue = choose_queue;
    control->on_leave = on_leave;
    control->on_signal = on_signal;
    control->release = release;
    sim_spec_word(spec, "stream", (const char *const[]){"largest", "sampled", NULL},
                  &targeted->choice);
    sim_spec_read(spec, "queues", SIM_WHOLE, 1, MOST_SIDE_QUEUES, &control->side_queue_count);
    return control;
}
