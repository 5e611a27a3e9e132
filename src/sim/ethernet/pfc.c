/* An input pauses a lane of its link while it holds too much of it. The pause lasts until it is
 * taken back, as one does that a real switch keeps renewing. */
#include "sim/ethernet/pfc.h"

#include "base/memory.h"

#include <math.h>
#include <stdlib.h>

enum {
    /* The one that passes the threshold, one that is still coming in, and one already begun. */
    HEADROOM_PACKETS = 3,
    HYSTERESIS_PACKETS = 2,
};

static bool admit(struct sim_flow_control *control, struct sim_network *network, int in_port,
                  SL_UNUSED int out_port, const struct sim_packet *packet)
{
    struct sim_pfc_port *input = &((struct sim_pfc *)control)->ports[in_port];
    int32_t held_bytes = sim_lane(network, in_port, packet->in_lane)->held_bytes + packet->bytes;
    uint32_t bit = 1U << packet->in_lane;
    if (held_bytes > input->pause_bytes && !(input->asked & bit)) {
        input->asked |= bit;
        sim_pfc_signal(network, in_port, SIM_PAUSE_LANE, packet->in_lane);
    }
    return held_bytes <= sim_port(network, in_port)->buffer_bytes;
}

static void on_leave(struct sim_flow_control *control, struct sim_network *network, int in_port,
                     SL_UNUSED int out_port, const struct sim_packet *packet)
{
    if (in_port < 0)
        return;
    struct sim_pfc_port *input = &((struct sim_pfc *)control)->ports[in_port];
    uint32_t bit = 1U << packet->in_lane;
    if ((input->asked & bit) &&
        sim_lane(network, in_port, packet->in_lane)->held_bytes <= input->resume_bytes) {
        input->asked ^= bit;
        sim_pfc_signal(network, in_port, SIM_RESUME_LANE, packet->in_lane);
    }
}

static void on_signal(struct sim_flow_control *control, struct sim_network *network, int port,
                      const struct sim_packet *signal)
{
    struct sim_pfc *pfc = (struct sim_pfc *)control;
    int lane = (int)signal->tag;
    bool is_pause = signal->kind == SIM_PAUSE_LANE;
    pfc->ports[port].paused ^= 1U << lane;
    pfc->ports[port].settled &= ~(1U << lane);
    sim_queue_pause(network, port, lane, is_pause);
    if (is_pause) {
        const struct sim_port *output = sim_port(network, port);
        int64_t settles_ps = sim_now(network) + output->flight_ps + output->latency_ps +
                             sim_port_time(network, port, sim_packet_limit(network));
        pfc->settles_ps[port * pfc->lane_count + lane] = settles_ps;
        sim_set_port_timer(network, port, settles_ps, signal->tag);
    }
}

static void on_timer(struct sim_flow_control *control, struct sim_network *network, int port,
                     uint32_t lane)
{
    struct sim_pfc *pfc = (struct sim_pfc *)control;
    if (sim_now(network) == pfc->settles_ps[port * pfc->lane_count + (int)lane])
        pfc->ports[port].settled |= pfc->ports[port].paused & 1U << lane;
}

/* Until a pause has settled, its end may be under way though the buffer has filled again. */
static bool stays_shut(const struct sim_flow_control *control, const struct sim_network *network,
                       int port, int queue, int64_t held_bytes)
{
    const struct sim_pfc_port *output = &((const struct sim_pfc *)control)->ports[port];
    int lane = sim_packet(network, sim_queue(network, port, queue)->packets.first)->lane;
    return (output->settled >> lane & 1) && held_bytes > output->resume_bytes;
}

static void release(struct sim_flow_control *control)
{
    free(((struct sim_pfc *)control)->ports);
    free(((struct sim_pfc *)control)->settles_ps);
}

/* What can still come after the decision to pause. */
static double headroom_bytes(const struct sim_link *link, const struct sim_switches *switches)
{
    return ceil((2.0 * link->latency_ps + (double)switches->delay_ps) /
                sim_ps_per_byte(link->gbps)) +
           HEADROOM_PACKETS * switches->packet_bytes;
}

void sim_pfc_init(struct sim_pfc *pfc, struct sim_spec *spec, const struct sim_setup *setup)
{
    const struct sim_switches *switches = &setup->switches;
    int ports = setup->topology->port_count;
    int lanes = SL_MAX(switches->priority_count, 1) * setup->routing->vc_count;
    *pfc = (struct sim_pfc){.control = {.admit = admit,
                                        .on_leave = on_leave,
                                        .on_signal = on_signal,
                                        .on_timer = on_timer,
                                        .stays_shut = stays_shut,
                                        .release = release},
                            .port_count = ports,
                            .lane_count = lanes,
                            .ports = sl_alloc_zeroed((size_t)ports, sizeof *pfc->ports),
                            .settles_ps = sl_alloc_zeroed((size_t)ports * lanes, sizeof(int64_t))};
    int hysteresis_bytes = HYSTERESIS_PACKETS * switches->packet_bytes;
    double needed_bytes = 0;
    for (int port = 0; port < ports; port++) {
        if (setup->topology->links[port].to_device < 0)
            continue;
        double headroom = headroom_bytes(&setup->topology->links[port], switches);
        needed_bytes = fmax(needed_bytes, headroom + hysteresis_bytes);
        pfc->ports[port].pause_bytes = (int32_t)fmax(switches->buffer_bytes - headroom, 0);
        pfc->ports[port].resume_bytes = pfc->ports[port].pause_bytes - hysteresis_bytes;
    }
    if (spec->status == SL_OK && needed_bytes > switches->buffer_bytes)
        spec->status = sl_fail(SL_ERR_ARG,
                               "a pause would come too late for a buffer of %d bytes: these links "
                               "and packets need --buffer %.0f or more",
                               switches->buffer_bytes, needed_bytes);
}

struct sim_flow_control *sim_pfc_make(struct sim_spec *spec, const struct sim_setup *setup)
{
    struct sim_pfc *pfc = sl_alloc(sizeof *pfc);
    sim_pfc_init(pfc, spec, setup);
    return &pfc->control;
}
