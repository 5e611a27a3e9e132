#include "sim/flow_workload/controller.h"

#include "base/clock.h"
#include "sim/ethernet/marking.h"

#include <math.h>

#define LEAST_SHARE 0x1p-16

static void set_share(struct sim_control *control, double share)
{
    control->congestion.bytes_per_s = (int64_t)ceil(share * (double)control->path.line_bytes_per_s);
}

/* HPCC: each ack scales a reference rate so that the busiest link would be 95% used. The reference
 * changes only once a round trip, so that no queue is answered twice. */
static void hpcc_on_ack(SL_UNUSED const struct sim_controller *controller,
                        struct sim_control *control, const struct sim_news *news)
{
    static const double AIM = 0.95, STEP = 1.0 / 2500;
    const struct sl_path *path = &control->path;
    double load = (double)news->packet->words[SIM_PATH_LOAD] / SIM_FULL_LOAD;
    double reference = control->hpcc.reference_share > 0 ? control->hpcc.reference_share : 1;
    double share = fmin(reference * AIM / fmax(load, LEAST_SHARE) + STEP, 1);
    if (news->now_ns - news->feedback.rtt_ns >= control->hpcc.committed_at_ns) {
        control->hpcc.reference_share = share;
        control->hpcc.committed_at_ns = news->now_ns;
    }
    set_share(control, share);
    control->congestion.window_bytes =
        (int32_t)fmax(share * path->largest_window_bytes, path->packet_bytes);
}

/* InfiniBand: each BECN moves a flow down a table of rates, and a timer moves it back up. */
static void infiniband_on_ack(SL_UNUSED const struct sim_controller *controller,
                              struct sim_control *control, const struct sim_news *news)
{
    enum { TICK_NS = 150 * 1024, LAST_INDEX = 127 };
    int64_t ticks = (news->now_ns - control->infiniband.tick_at_ns) / TICK_NS;
    int64_t index = SL_MAX(control->infiniband.index - ticks, 0);
    control->infiniband.tick_at_ns =
        index ? control->infiniband.tick_at_ns + ticks * TICK_NS : news->now_ns;
    control->infiniband.index = SL_MIN(index + (news->feedback.marked_bytes > 0), LAST_INDEX);
    set_share(control, 1 / (1 + (double)control->infiniband.index));
}

/* QCN: the switch says how deep to cut. DCQCN took its way of recovering from here. */
static void qcn_on_notice(struct sim_control *control, const struct sim_news *news)
{
    struct sl_congestion *flow = &control->congestion;
    sl_congestion_on_ack(flow, &control->path, &news->feedback, news->now_ns);
    double share = (double)flow->bytes_per_s / (double)control->path.line_bytes_per_s;
    flow->dcqcn.target_bytes_per_s = flow->bytes_per_s;
    flow->dcqcn.tick_at_ns = news->now_ns;
    flow->dcqcn.bytes = flow->dcqcn.ticks = flow->dcqcn.byte_ticks = 0;
    share *= 1 - news->packet->tag / (2.0 * (SIM_MOST_FEEDBACK + 1));
    set_share(control, fmax(share, LEAST_SHARE));
}

static const struct sim_controller CONTROLLERS[] = {
    {"none", "none", .base = SL_UNCONTROLLED},
    {"dctcp", "ecn", .base = SL_DCTCP},
    {"dcqcn", "ecn:min=5K,max=200K,chance=1%", .base = SL_DCQCN},
    {"swift", "none", .base = SL_SWIFT},
    {"mvcm", "mvpm", SL_MVCM, .keeps_to_pipe = true},
    {"rlcc", "none", .base = SL_RLCC},
    {"hpcc", "telemetry", SL_UNCONTROLLED, .keeps_to_pipe = true, .on_ack = hpcc_on_ack},
    {"infiniband", "fecn", SL_UNCONTROLLED, .on_ack = infiniband_on_ack},
    {"qcn", "qcn", SL_DCQCN, .on_notice = qcn_on_notice},
};

const struct sim_controller *sim_controller_find(const char *name)
{
    return SIM_FIND_ROW("congestion control", name, CONTROLLERS);
}
