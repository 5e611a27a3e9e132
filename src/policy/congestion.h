/* Congestion control of one flow: acknowledgements, losses and the time go in, and a window and a
 * pace come out. The UDP transport and the simulator run the same controllers.
 *
 * No I/O, clock, timer or allocation, and integers alone, so a run repeats exactly. What a
 * controller would do on a timer it does at the next acknowledgement. */
#ifndef SL_POLICY_CONGESTION_H
#define SL_POLICY_CONGESTION_H
#include <stdbool.h>
#include <stdint.h>

/* A new controller is a name here, a part of the union below, and a row in congestion.c. */
enum sl_controller {
    SL_UNCONTROLLED, /* The largest window, whatever happens. */
    SL_DCTCP,        /* A window, cut in proportion to the share of marked bytes. */
    SL_DCQCN,        /* A rate, cut at each mark and raised on a timer. */
    SL_SWIFT,        /* A window, which may be a fraction of a packet, steered by delay. */
    SL_MVCM,         /* A window that any mark shrinks, and pauses that only validated marks add. */
    SL_RLCC,         /* A rate, scaled each round trip by a policy that was learned from delay. */
    SL_CONTROLLERS,
};

/* What is known of a path. Any number of flows may share one, and it may change between events. */
struct sl_path {
    enum sl_controller controller;
    int32_t packet_bytes;
    int32_t first_window_bytes; /* Doubles each round trip, until the first sign of congestion. */
    int32_t largest_window_bytes;
    int64_t line_bytes_per_s;
    int64_t base_rtt_ns;        /* With empty queues. Not zero. */
    int64_t queuing_ns;         /* Swift aims for this much more, and RL-CC for half as much. */
    int32_t least_window_bytes; /* Swift: only a loss cuts it below this, which may be zero. */
    int32_t radix;              /* MVCM: pauses grow by this factor, which is at least 2, */
    int32_t most_slots;         /* up to this many base round trips. */
};

/* One acknowledgement, of any number of packets. */
struct sl_feedback {
    int32_t bytes;
    int32_t marked_bytes;    /* Of those: ECN's mark, or MVPM's first bit. */
    int32_t validated_bytes; /* Of the marked: MVPM's second bit. */
    int64_t rtt_ns;          /* Zero if it gave no sample. */
};

/* What RL-CC's policy sees. These and its actions are in 1/SL_RLCC_ONE. */
enum {
    SL_RLCC_SIGNAL, /* Above zero if the flow is too fast for the queue that it finds. */
    SL_RLCC_SIGNAL_CHANGE,
    SL_RLCC_LAST_ACTION,
    SL_RLCC_EARLIER_ACTION,
    SL_RLCC_FEATURES,
};
enum { SL_RLCC_ONE = 1 << 12, SL_RLCC_FULL_SHARE = 1 << 30 };

struct sl_congestion {
    /* The results. A packet may leave while fewer bytes than the window are in flight, and
     * sl_congestion_gap_ns after the one before. The window is at least a packet. */
    int32_t window_bytes;
    bool starting;       /* No sign of congestion yet; for mvcm and rlcc, no loss. */
    int64_t bytes_per_s; /* Zero means no pacing. */

    int64_t window; /* In 1/256 bytes. */
    int64_t rtt_ns; /* The latest. */
    int64_t cut_at_ns;
    union {
        struct {
            int64_t round_at_ns, bytes, marked_bytes;
            int32_t alpha;
        } dctcp;
        struct {
            int64_t target_bytes_per_s, tick_at_ns;
            int32_t alpha, bytes, ticks, byte_ticks;
        } dcqcn;
        struct {
            int64_t changed_at_ns;
            int32_t slots;
        } mvcm;
        struct {
            int64_t decided_at_ns;
            int32_t share; /* Of the line's rate. */
            int32_t features[SL_RLCC_FEATURES];
        } rlcc;
    };
};

void sl_congestion_start(struct sl_congestion *flow, const struct sl_path *path, int64_t now_ns);
void sl_congestion_on_ack(struct sl_congestion *flow, const struct sl_path *path,
                          const struct sl_feedback *feedback, int64_t now_ns);
/* Any number of losses within a round trip count as one. */
void sl_congestion_on_loss(struct sl_congestion *flow, const struct sl_path *path, int64_t now_ns);

/* What RL-CC does with an acknowledgement, in two halves, so that a trainer can put its own policy
 * between them. The first returns whether an action is due: from -1, which divides the rate by 1.2,
 * to 1, which multiplies it by that. */
bool sl_rlcc_observe(struct sl_congestion *flow, const struct sl_path *path, int64_t rtt_ns,
                     int64_t now_ns);
void sl_rlcc_act(struct sl_congestion *flow, const struct sl_path *path, int32_t action);

/* How long after a packet of this length the next may leave. */
static inline int64_t sl_congestion_gap_ns(const struct sl_congestion *flow, int32_t bytes)
{
    return flow->bytes_per_s ? bytes * INT64_C(1000000000) / flow->bytes_per_s : 0;
}

#endif
