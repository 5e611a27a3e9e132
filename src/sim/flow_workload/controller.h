/* A flow's congestion controller: one of policy/congestion.h as it stands, or one of those that
 * need a switch's or a card's help, and that no socket could therefore run. */
#ifndef SL_SIM_FLOW_WORKLOAD_CONTROLLER_H
#define SL_SIM_FLOW_WORKLOAD_CONTROLLER_H
#include "policy/congestion.h"
#include "sim/base/packet.h"

/* One flow's. Every controller leaves its window and its rate in `congestion`. */
struct sim_control {
    int flow;
    struct sl_path path;
    struct sl_congestion congestion;
    union {
        struct {
            double reference_share;
            int64_t committed_at_ns;
        } hpcc;
        struct {
            int64_t index, tick_at_ns;
        } infiniband;
    };
};

/* What a packet from the other end, or from a switch, has to say. */
struct sim_news {
    const struct sim_packet *packet;
    struct sl_feedback feedback;
    int64_t now_ns;
};

struct sim_controller {
    const char *name;
    const char *marking;     /* That suits it. */
    enum sl_controller base; /* Starts a flow, takes its losses, and by default its acks. */
    bool keeps_to_pipe;      /* Its window never exceeds what an idle path holds. */
    /* These may be NULL. */
    void (*on_start)(const struct sim_controller *controller, struct sim_control *control);
    void (*on_ack)(const struct sim_controller *controller, struct sim_control *control,
                   const struct sim_news *news);
    void (*on_notice)(struct sim_control *control, const struct sim_news *news);
};

/* NULL after a failure that lists the names. */
const struct sim_controller *sim_controller_find(const char *name);

#endif
