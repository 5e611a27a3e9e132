#include "sim/ethernet/marking.h"

#include "base/memory.h"
#include "sim/base/random.h"
#include "sim/engine/port.h"

#include <limits.h>

enum place { AT_BOTH, AT_INPUT, AT_OUTPUT };

/* What an output remembers from the last packet that it looked at. */
struct memory {
    int64_t queued_bytes, at_ps;
    double busy_share;
};

struct marking {
    struct sim_marker marker;
    const struct sim_topology *topology;
    int least_bytes, most_bytes; /* -1 for a share of the port's buffer. */
    double chance;
    int place;
    struct memory ports[];
};

static double threshold(const struct marking *marking, const struct sim_port *output, double share)
{
    return marking->least_bytes < 0 ? share * output->buffer_bytes : marking->least_bytes;
}

static bool happens(struct sim_network *network, double chance)
{
    return sim_random_fraction(sim_device_random(network)) <= chance;
}

/* ECN: never up to the first threshold, always above the second, and by a rising chance between. */
static void mark_ecn(struct sim_marker *marker, struct sim_network *network, int port,
                     struct sim_packet *packet)
{
    const struct marking *marking = (const struct marking *)marker;
    const struct sim_port *output = sim_port(network, port);
    double least = threshold(marking, output, 1.0 / 8), bytes = (double)output->queued_bytes;
    if (packet->is_overhead || bytes <= least)
        return;
    if (bytes > marking->most_bytes ||
        happens(network, marking->chance * (bytes - least) / (marking->most_bytes - least)))
        packet->marks |= SIM_MARKED;
}

static void make_ecn(struct marking *marking, struct sim_spec *spec)
{
    marking->marker.on_enqueue = mark_ecn;
    marking->chance = 0.01;
    bool has_min = sim_spec_read(spec, "min", SIM_BYTES, 0, INT_MAX, &marking->least_bytes);
    bool has_max = sim_spec_read(spec, "max", SIM_BYTES, marking->least_bytes + 1.0, INT_MAX,
                                 &marking->most_bytes);
    bool has_chance = sim_spec_read(spec, "chance", SIM_NUMBER, 0, 1, &marking->chance);
    /* The default for min differs from port to port, and could lie above max. */
    if (sim_spec_check(spec) == SL_OK && (has_max || has_chance) && !(has_min && has_max))
        spec->status =
            sl_fail(SL_ERR_ARG, "ecn: %s, as in ecn:min=5K,max=200K",
                    has_max ? "max needs a min below it" : "chance needs a min and a max");
}

/* MVPM: a full input marks a packet, and a full output validates the mark. */
static void mark_two_bits(struct sim_marker *marker, struct sim_network *network, int port,
                          struct sim_packet *packet)
{
    const struct marking *marking = (const struct marking *)marker;
    if (packet->is_overhead)
        return;
    const struct sim_topology *topology = marking->topology;
    int in_port = topology->first_port[sim_port_device(topology, port)] + packet->in_slot;
    bool is_input_full = sim_lane(network, in_port, packet->in_lane)->held_bytes >
                         sim_port(network, in_port)->buffer_bytes * 2 / 3;
    bool is_output_full =
        sim_port(network, port)->queued_bytes > sim_port(network, port)->buffer_bytes / 3;
    if (marking->place == AT_OUTPUT ? is_output_full : is_input_full)
        packet->marks |= SIM_MARKED;
    if (packet->marks && (is_output_full || marking->place != AT_BOTH))
        packet->marks |= SIM_VALIDATED;
}

static void make_two_bits(struct marking *marking, struct sim_spec *spec)
{
    marking->marker.on_enqueue = mark_two_bits;
    sim_spec_word(spec, "at", (const char *const[]){"both", "input", "output", NULL},
                  &marking->place);
}

/* InfiniBand's FECN: only the root of congestion marks, and not a port that is itself held up. */
static void mark_fecn(struct sim_marker *marker, struct sim_network *network, int port,
                      struct sim_packet *packet)
{
    const struct marking *marking = (const struct marking *)marker;
    const struct sim_port *output = sim_port(network, port);
    bool is_root = sim_lane(network, port, packet->lane)->credit_bytes >= packet->bytes &&
                   !(output->paused >> packet->lane & 1);
    if (!packet->is_overhead && is_root &&
        (double)output->queued_bytes > threshold(marking, output, 1.0 / 2) &&
        happens(network, marking->chance))
        packet->marks |= SIM_MARKED;
}

static void read_sampling(struct marking *marking, struct sim_spec *spec, const char *threshold_key)
{
    sim_spec_read(spec, threshold_key, SIM_BYTES, 1, INT_MAX, &marking->least_bytes);
    sim_spec_read(spec, "chance", SIM_NUMBER, 0, 1, &marking->chance);
}

static void make_fecn(struct marking *marking, struct sim_spec *spec)
{
    marking->marker.on_enqueue = mark_fecn;
    marking->chance = 0.05;
    read_sampling(marking, spec, "min");
}

/* QCN: a sampled packet's source is told how far the queue is over its aim, and how fast it grows.
 * As in 802.1Qau, sampling quickens up to tenfold with that feedback. */
static void notify_qcn(struct sim_marker *marker, struct sim_network *network, int port,
                       struct sim_packet *packet)
{
    enum { GROWTH_WEIGHT = 2, QUICKENING = 9 };
    struct marking *marking = (struct marking *)marker;
    if (packet->is_overhead)
        return;
    const struct sim_port *output = sim_port(network, port);
    struct memory *memory = &marking->ports[port];
    double aim = threshold(marking, output, 1.0 / 5);
    double excess = (double)output->queued_bytes - aim +
                    GROWTH_WEIGHT * (double)(output->queued_bytes - memory->queued_bytes);
    double severity = fmin(fmax(excess / (aim * (2 * GROWTH_WEIGHT + 1)), 0), 1);
    if (!happens(network, marking->chance * (1 + QUICKENING * severity)))
        return;
    memory->queued_bytes = output->queued_bytes;
    struct sim_packet notice = {.born_ps = sim_now(network),
                                .source = sim_port_device(marking->topology, port),
                                .destination = packet->source,
                                .bytes = SL_MIN(SIM_CONTROL_BYTES, sim_packet_limit(network)),
                                .flow = packet->flow,
                                .is_overhead = true,
                                .kind = SIM_NOTICE,
                                .tag = (uint32_t)(severity * SIM_MOST_FEEDBACK)};
    if (notice.tag > 0)
        sim_send(network, &notice);
}

static void make_qcn(struct marking *marking, struct sim_spec *spec)
{
    marking->marker.on_enqueue = notify_qcn;
    marking->chance = 0.01;
    read_sampling(marking, spec, "aim");
}

/* For HPCC. A packet has no room for every hop's counters, so each switch works out its own load:
 * the share of the last round trip in which it sent, and its standing queue in round trips. */
static void write_load(struct sim_marker *marker, struct sim_network *network, int port,
                       struct sim_packet *packet)
{
    if (packet->is_overhead)
        return;
    struct memory *memory = &((struct marking *)marker)->ports[port];
    int64_t queued_bytes = sim_port(network, port)->queued_bytes;
    int64_t busy_ps = sim_port_time(network, port, packet->bytes);
    double rtt_ps = (double)packet->words[SIM_BASE_RTT_PS];
    double passed_ps = fmax((double)(sim_now(network) + busy_ps - memory->at_ps), 1);
    memory->busy_share +=
        fmin(passed_ps / rtt_ps, 1) * ((double)busy_ps / passed_ps - memory->busy_share);
    int64_t standing_ps = sim_port_time(network, port, SL_MIN(queued_bytes, memory->queued_bytes));
    uint64_t load = (uint64_t)((memory->busy_share + (double)standing_ps / rtt_ps) * SIM_FULL_LOAD);
    packet->words[SIM_PATH_LOAD] = SL_MAX(packet->words[SIM_PATH_LOAD], load);
    memory->queued_bytes = queued_bytes;
    memory->at_ps = sim_now(network) + busy_ps;
}

static void make_telemetry(struct marking *marking, SL_UNUSED struct sim_spec *spec)
{
    marking->marker.on_dequeue = write_load;
}

static const struct maker {
    const char *name;
    void (*make)(struct marking *marking, struct sim_spec *spec);
} MAKERS[] = {
    {"none", NULL},      {"ecn", make_ecn}, {"mvpm", make_two_bits},
    {"fecn", make_fecn}, {"qcn", make_qcn}, {"telemetry", make_telemetry},
};

sl_status sim_marking_make(const char *text, const struct sim_topology *topology,
                           struct sim_marker **out)
{
    struct marking *marking =
        sl_alloc_zeroed(1, sizeof *marking + (size_t)topology->port_count * sizeof *marking->ports);
    marking->topology = topology;
    marking->least_bytes = marking->most_bytes = -1;
    *out = &marking->marker;

    struct sim_spec spec;
    sim_spec_open(&spec, text);
    const struct maker *maker = SIM_FIND_ROW("marking", spec.name, MAKERS);
    if (maker && maker->make)
        maker->make(marking, &spec);
    sl_status status = maker ? sim_spec_check(&spec) : SL_ERR_ARG;
    sim_spec_close(&spec);
    return status;
}
