#include "policy/congestion.h"

#include "base/clock.h"
#include "base/compiler.h"
#include "policy/trees.h"

enum {
    WINDOW_UNIT = 256,
    ONE = 1 << 16, /* Of fractions. */
};

static int64_t clamp(int64_t value, int64_t least, int64_t most)
{
    return SL_MAX(least, SL_MIN(value, most));
}

/* Windows */

static int64_t one_packet(const struct sl_path *path)
{
    return (int64_t)path->packet_bytes * WINDOW_UNIT;
}

static void set_window(struct sl_congestion *flow, const struct sl_path *path, int64_t window,
                       int64_t least)
{
    flow->window = clamp(window, least, (int64_t)path->largest_window_bytes * WINDOW_UNIT);
    flow->window_bytes = (int32_t)SL_MAX(flow->window / WINDOW_UNIT, path->packet_bytes);
}

/* The window after these bytes have arrived: a packet more each round trip, or twice as much. */
static int64_t grown(const struct sl_congestion *flow, const struct sl_path *path, int32_t bytes)
{
    if (flow->starting)
        return flow->window + (int64_t)bytes * WINDOW_UNIT;
    return flow->window + one_packet(path) * bytes / flow->window_bytes;
}

/* A cut takes a round trip to show, so there is at most one in each. */
static bool try_cut(struct sl_congestion *flow, int64_t now_ns)
{
    if (!flow->starting && now_ns - flow->cut_at_ns < flow->rtt_ns)
        return false;
    flow->starting = false;
    flow->cut_at_ns = now_ns;
    return true;
}

static void halve_window(struct sl_congestion *flow, const struct sl_path *path, int64_t now_ns)
{
    if (try_cut(flow, now_ns))
        set_window(flow, path, flow->window / 2, one_packet(path));
}

static void open_fully(struct sl_congestion *flow, const struct sl_path *path,
                       int64_t now_ns SL_UNUSED)
{
    set_window(flow, path, INT64_MAX, one_packet(path));
}

/* DCTCP */

enum { DCTCP_GAIN = 16 };

static void dctcp_start(struct sl_congestion *flow, const struct sl_path *path SL_UNUSED,
                        int64_t now_ns)
{
    flow->dctcp.alpha = ONE;
    flow->dctcp.round_at_ns = now_ns;
}

static void dctcp_on_ack(struct sl_congestion *flow, const struct sl_path *path,
                         const struct sl_feedback *feedback, int64_t now_ns)
{
    flow->dctcp.bytes += feedback->bytes;
    flow->dctcp.marked_bytes += feedback->marked_bytes;
    if (now_ns - flow->dctcp.round_at_ns >= flow->rtt_ns && flow->dctcp.bytes > 0) {
        int64_t marked = flow->dctcp.marked_bytes * ONE / flow->dctcp.bytes;
        flow->dctcp.alpha += (int32_t)(marked - flow->dctcp.alpha) / DCTCP_GAIN;
        flow->dctcp.bytes = flow->dctcp.marked_bytes = 0;
        flow->dctcp.round_at_ns = now_ns;
    }
    int64_t window = flow->window;
    if (feedback->marked_bytes == 0)
        window = grown(flow, path, feedback->bytes);
    else if (try_cut(flow, now_ns))
        window -= window * flow->dctcp.alpha / ONE / 2;
    set_window(flow, path, window, one_packet(path));
}

/* DCQCN, with the published steps for 40 Gb/s as fractions of the line's rate. */

enum {
    DCQCN_GAIN = 256,
    DCQCN_TICK_NS = 55 * SL_NS_PER_US,
    DCQCN_NOTICE_GAP_NS = 50 * SL_NS_PER_US,
    DCQCN_TICK_BYTES = 10 * 1000 * 1000,
    DCQCN_RECOVERY_TICKS = 5,
    DCQCN_STEPS = 1000,
    DCQCN_HYPER_STEPS = 100,
    DCQCN_SLOWEST = 1 << 16,
    DCQCN_MOST_TICKS = 2048, /* After so many without a mark, a flow is as good as new. */
};

static void dcqcn_start(struct sl_congestion *flow, const struct sl_path *path, int64_t now_ns)
{
    open_fully(flow, path, now_ns);
    flow->bytes_per_s = flow->dcqcn.target_bytes_per_s = path->line_bytes_per_s;
    flow->dcqcn.alpha = ONE;
    flow->dcqcn.tick_at_ns = now_ns;
}

static void dcqcn_raise(struct sl_congestion *flow, const struct sl_path *path)
{
    int64_t line = path->line_bytes_per_s, target = flow->dcqcn.target_bytes_per_s;
    if (SL_MIN(flow->dcqcn.ticks, flow->dcqcn.byte_ticks) > DCQCN_RECOVERY_TICKS)
        target += line / DCQCN_HYPER_STEPS;
    else if (SL_MAX(flow->dcqcn.ticks, flow->dcqcn.byte_ticks) > DCQCN_RECOVERY_TICKS)
        target += line / DCQCN_STEPS;
    flow->dcqcn.target_bytes_per_s = SL_MIN(target, line);
    flow->bytes_per_s = (flow->bytes_per_s + flow->dcqcn.target_bytes_per_s + 1) / 2;
}

static void dcqcn_catch_up(struct sl_congestion *flow, const struct sl_path *path, int64_t now_ns)
{
    int64_t tick_ns = SL_MAX(DCQCN_TICK_NS, path->base_rtt_ns);
    int64_t ticks = (now_ns - flow->dcqcn.tick_at_ns) / tick_ns;
    flow->dcqcn.tick_at_ns += ticks * tick_ns;
    for (ticks = SL_MIN(ticks, DCQCN_MOST_TICKS); ticks > 0; ticks--) {
        flow->dcqcn.alpha -= flow->dcqcn.alpha / DCQCN_GAIN;
        flow->dcqcn.ticks += flow->dcqcn.ticks <= DCQCN_RECOVERY_TICKS;
        dcqcn_raise(flow, path);
    }
}

static void dcqcn_cut(struct sl_congestion *flow, const struct sl_path *path, int64_t now_ns)
{
    if (!flow->starting &&
        now_ns - flow->cut_at_ns < SL_MAX(DCQCN_NOTICE_GAP_NS, path->base_rtt_ns))
        return;
    flow->starting = false;
    flow->cut_at_ns = flow->dcqcn.tick_at_ns = now_ns;
    int64_t rate = flow->dcqcn.target_bytes_per_s = flow->bytes_per_s;
    flow->bytes_per_s = SL_MAX(rate - rate * flow->dcqcn.alpha / ONE / 2,
                               path->line_bytes_per_s / DCQCN_SLOWEST + 1);
    flow->dcqcn.alpha += (ONE - flow->dcqcn.alpha) / DCQCN_GAIN;
    flow->dcqcn.bytes = flow->dcqcn.ticks = flow->dcqcn.byte_ticks = 0;
}

static void dcqcn_on_ack(struct sl_congestion *flow, const struct sl_path *path,
                         const struct sl_feedback *feedback, int64_t now_ns)
{
    dcqcn_catch_up(flow, path, now_ns);
    if (feedback->marked_bytes > 0) {
        dcqcn_cut(flow, path, now_ns);
        return;
    }
    flow->dcqcn.bytes += SL_MIN(feedback->bytes, DCQCN_TICK_BYTES);
    if (flow->dcqcn.bytes >= DCQCN_TICK_BYTES) {
        flow->dcqcn.bytes = 0;
        flow->dcqcn.byte_ticks += flow->dcqcn.byte_ticks <= DCQCN_RECOVERY_TICKS;
        dcqcn_raise(flow, path);
    }
}

/* Swift */

enum { SWIFT_RANGE = 5, SWIFT_SMALLEST = 1000 /* A window of this fraction of a packet. */ };

/* Rounded down, of 1 to 2^30. From the nearest power of two, three of Newton's steps are at most
 * one too high. */
static int64_t square_root(int64_t value)
{
    uint32_t square = (uint32_t)value, shift = (uint32_t)(32 - __builtin_clz(square)) / 2;
    uint32_t root = ((1U << shift) + (square >> shift)) / 2;
    root = (root + square / root) / 2;
    root = (root + square / root) / 2;
    return root - (root * root > square);
}

/* The smaller the window, the more flows there must be, and the longer their queue. The allowance
 * for it goes with the inverse root, from all of the range at 0.1 packets to none at 100. */
static int64_t swift_target_ns(const struct sl_congestion *flow, const struct sl_path *path)
{
    enum { AT_LARGE = ONE / 10, AT_SMALL = 207243 /* The root of 10. */ };
    int64_t packets = clamp(flow->window * ONE / one_packet(path), 1, INT64_C(128) * ONE);
    int64_t inverse_root = (int64_t)ONE * square_root(ONE) / square_root(packets);
    int64_t part = clamp(inverse_root, AT_LARGE, AT_SMALL) - AT_LARGE;
    return path->base_rtt_ns + path->queuing_ns +
           SWIFT_RANGE * path->queuing_ns * part / (AT_SMALL - AT_LARGE);
}

static void swift_set(struct sl_congestion *flow, const struct sl_path *path, int64_t window)
{
    set_window(flow, path, window, one_packet(path) / SWIFT_SMALLEST + 1);
    flow->bytes_per_s = flow->window < one_packet(path)
                            ? flow->window * (SL_NS_PER_S / WINDOW_UNIT) / flow->rtt_ns + 1
                            : 0;
}

static void swift_on_ack(struct sl_congestion *flow, const struct sl_path *path,
                         const struct sl_feedback *feedback, int64_t now_ns)
{
    int64_t window = flow->window, excess_ns = flow->rtt_ns - swift_target_ns(flow, path);
    if (excess_ns < 0) {
        /* Below a packet, a step of a whole one would undo many cuts at once. */
        window = SL_MIN(grown(flow, path, feedback->bytes), 2 * window);
    } else if (try_cut(flow, now_ns)) {
        int64_t cut = excess_ns * ONE / flow->rtt_ns * 4 / 5;
        int64_t least = SL_MIN(window, (int64_t)path->least_window_bytes * WINDOW_UNIT);
        window = SL_MAX(window - window * SL_MIN(cut, ONE / 2) / ONE, least);
    }
    swift_set(flow, path, window);
}

static void swift_on_loss(struct sl_congestion *flow, const struct sl_path *path, int64_t now_ns)
{
    if (try_cut(flow, now_ns))
        swift_set(flow, path, flow->window / 2);
}

/* MVCM. A packet is cold, warm if it is marked, and hot if that mark is validated. */

static void mvcm_set_slots(struct sl_congestion *flow, const struct sl_path *path, int64_t slots,
                           int64_t now_ns)
{
    if (now_ns - flow->mvcm.changed_at_ns < flow->rtt_ns)
        return;
    flow->mvcm.changed_at_ns = now_ns;
    flow->mvcm.slots = (int32_t)SL_MIN(slots, path->most_slots);
    int64_t period_ns = (1 + flow->mvcm.slots) * path->base_rtt_ns;
    flow->bytes_per_s =
        flow->mvcm.slots ? (int64_t)path->packet_bytes * SL_NS_PER_S / period_ns + 1 : 0;
}

static void mvcm_on_ack(struct sl_congestion *flow, const struct sl_path *path,
                        const struct sl_feedback *feedback, int64_t now_ns)
{
    int64_t slots = flow->mvcm.slots;
    int64_t cold_bytes = feedback->bytes - feedback->marked_bytes;
    if (feedback->validated_bytes > 0 && flow->window <= one_packet(path))
        mvcm_set_slots(flow, path, slots ? slots * path->radix : 1, now_ns);
    else if (feedback->marked_bytes == 0 && slots > 0)
        mvcm_set_slots(flow, path, slots / path->radix, now_ns);
    int64_t change_bytes = (slots > 0 ? 0 : cold_bytes) - feedback->marked_bytes;
    set_window(flow, path, flow->window + change_bytes * WINDOW_UNIT, one_packet(path));
}

/* RL-CC. Its signal is 12.5 (max(I - 1.5, 0) sqrt(share) - 0.064), where I is the round trip over
 * its base. Flows that see the same queue bring that to zero only at equal rates. Where the base is
 * shorter than the queuing that the path allows, I grows by one for each such time instead. */

enum {
    RLCC_LEAST_SHARE = SL_RLCC_FULL_SHARE >> 14,
    RLCC_ROOT_OF_FULL_SHARE = 1 << 15,
    RLCC_AIM = SL_RLCC_ONE * 4 / 5, /* 12.5 times 0.064. */
    RLCC_MOST_SIGNAL = 4 * SL_RLCC_ONE,
    RLCC_STEPS = 5,
    RLCC_WINDOW_TRIPS = 2,
    RLCC_CHANGE_TRIPS = 4,
};

static void rlcc_set_share(struct sl_congestion *flow, const struct sl_path *path, int64_t share)
{
    enum { SPLIT = 1 << 10 }; /* The whole product could overflow. */
    flow->rlcc.share = (int32_t)clamp(share, RLCC_LEAST_SHARE, SL_RLCC_FULL_SHARE);
    flow->bytes_per_s =
        path->line_bytes_per_s / SPLIT * flow->rlcc.share / (SL_RLCC_FULL_SHARE / SPLIT) + 1;
    /* A flow that hears nothing takes no decisions, so it must stop by itself. */
    int64_t trip_bytes = flow->bytes_per_s / 1000 * flow->rtt_ns / (SL_NS_PER_S / 1000);
    set_window(flow, path, one_packet(path) + RLCC_WINDOW_TRIPS * trip_bytes * WINDOW_UNIT,
               one_packet(path));
}

static void rlcc_start(struct sl_congestion *flow, const struct sl_path *path, int64_t now_ns)
{
    rlcc_set_share(flow, path, SL_RLCC_FULL_SHARE);
    flow->rlcc.decided_at_ns = now_ns;
}

bool sl_rlcc_observe(struct sl_congestion *flow, const struct sl_path *path, int64_t rtt_ns,
                     int64_t now_ns)
{
    /* Only a packet that left after the last action can tell what came of it. */
    if (rtt_ns <= 0 || now_ns - rtt_ns < flow->rlcc.decided_at_ns)
        return false;
    int64_t since_ns = now_ns - flow->rlcc.decided_at_ns;
    flow->rlcc.decided_at_ns = now_ns;
    int64_t unit_ns = SL_MAX(path->base_rtt_ns, path->queuing_ns);
    int64_t excess = (rtt_ns - path->base_rtt_ns) * SL_RLCC_ONE / unit_ns - SL_RLCC_ONE / 2;
    int64_t pressure = clamp(excess, 0, INT32_MAX) * square_root(flow->rlcc.share) * 25 / 2 /
                       RLCC_ROOT_OF_FULL_SHARE;
    int32_t signal = (int32_t)SL_MIN(pressure - RLCC_AIM, RLCC_MOST_SIGNAL);
    int64_t change = signal - flow->rlcc.features[SL_RLCC_SIGNAL];
    /* The policy has learned from changes over a round trip or so. A flow that seldom sends would
     * take a slow drift for a steep one, and thousands of such flows would swing together. */
    if (since_ns > RLCC_CHANGE_TRIPS * rtt_ns)
        change = change * RLCC_CHANGE_TRIPS * rtt_ns / since_ns;
    flow->rlcc.features[SL_RLCC_SIGNAL_CHANGE] = (int32_t)change;
    flow->rlcc.features[SL_RLCC_SIGNAL] = signal;
    return true;
}

void sl_rlcc_act(struct sl_congestion *flow, const struct sl_path *path, int32_t action)
{
    int64_t share = flow->rlcc.share, whole = RLCC_STEPS * SL_RLCC_ONE;
    action = (int32_t)clamp(action, -SL_RLCC_ONE, SL_RLCC_ONE);
    rlcc_set_share(flow, path, share * (whole + SL_MAX(action, 0)) / (whole - SL_MIN(action, 0)));
    flow->rlcc.features[SL_RLCC_EARLIER_ACTION] = flow->rlcc.features[SL_RLCC_LAST_ACTION];
    flow->rlcc.features[SL_RLCC_LAST_ACTION] = action;
}

static void rlcc_on_ack(struct sl_congestion *flow, const struct sl_path *path,
                        const struct sl_feedback *feedback, int64_t now_ns)
{
    if (sl_rlcc_observe(flow, path, feedback->rtt_ns, now_ns))
        sl_rlcc_act(flow, path, sl_trees_decide(sl_rlcc_trees, flow->rlcc.features));
}

/* The policy has never seen a loss, and a shallow buffer overflows before it sees a queue. */
static void rlcc_on_loss(struct sl_congestion *flow, const struct sl_path *path, int64_t now_ns)
{
    if (try_cut(flow, now_ns))
        rlcc_set_share(flow, path, flow->rlcc.share / 2);
}

static const struct {
    void (*start)(struct sl_congestion *, const struct sl_path *, int64_t now_ns);
    void (*on_ack)(struct sl_congestion *, const struct sl_path *, const struct sl_feedback *,
                   int64_t now_ns);
    void (*on_loss)(struct sl_congestion *, const struct sl_path *, int64_t now_ns);
} controllers[SL_CONTROLLERS] = {
    [SL_UNCONTROLLED] = {open_fully, NULL, open_fully},
    [SL_DCTCP] = {dctcp_start, dctcp_on_ack, halve_window},
    [SL_DCQCN] = {dcqcn_start, dcqcn_on_ack, dcqcn_cut},
    [SL_SWIFT] = {NULL, swift_on_ack, swift_on_loss},
    [SL_MVCM] = {NULL, mvcm_on_ack, halve_window},
    [SL_RLCC] = {rlcc_start, rlcc_on_ack, rlcc_on_loss},
};

void sl_congestion_start(struct sl_congestion *flow, const struct sl_path *path, int64_t now_ns)
{
    *flow = (struct sl_congestion){.starting = true, .rtt_ns = path->base_rtt_ns};
    set_window(flow, path, (int64_t)path->first_window_bytes * WINDOW_UNIT, one_packet(path));
    if (controllers[path->controller].start)
        controllers[path->controller].start(flow, path, now_ns);
}

void sl_congestion_on_ack(struct sl_congestion *flow, const struct sl_path *path,
                          const struct sl_feedback *feedback, int64_t now_ns)
{
    if (feedback->rtt_ns > 0)
        flow->rtt_ns = feedback->rtt_ns;
    if (controllers[path->controller].on_ack)
        controllers[path->controller].on_ack(flow, path, feedback, now_ns);
}

void sl_congestion_on_loss(struct sl_congestion *flow, const struct sl_path *path, int64_t now_ns)
{
    controllers[path->controller].on_loss(flow, path, now_ns);
}
