/* Priority flow control, and what Targeted PFC shares with it. */
#ifndef SL_SIM_ETHERNET_PFC_H
#define SL_SIM_ETHERNET_PFC_H
#include "sim/engine/port.h"
#include "sim/engine/run.h"

/* A signal's kind. Its tag is the lane or the stream. */
enum { SIM_PAUSE_LANE, SIM_RESUME_LANE, SIM_PAUSE_STREAM, SIM_RESUME_STREAM };

struct sim_pfc_port {
    int32_t pause_bytes, resume_bytes; /* XOFF and XON, at both ends of the link. */
    /* A bit for each lane. */
    uint32_t asked;   /* The input has told the other end to pause. */
    uint32_t paused;  /* The output has been told to. */
    uint32_t settled; /* And all that it sent before has arrived. */
};

struct sim_pfc {
    struct sim_flow_control control;
    int port_count, lane_count;
    struct sim_pfc_port *ports;
    int64_t *settles_ps; /* By port, and then by lane. */
};

/* These report a failure through the spec. */
struct sim_flow_control *sim_pfc_make(struct sim_spec *spec, const struct sim_setup *setup);
struct sim_flow_control *sim_targeted_pfc_make(struct sim_spec *spec,
                                               const struct sim_setup *setup);
void sim_pfc_init(struct sim_pfc *pfc, struct sim_spec *spec, const struct sim_setup *setup);

static inline void sim_pfc_signal(struct sim_network *network, int port, int kind, uint32_t tag)
{
    sim_signal_control(network, port, &(struct sim_packet){.kind = (uint8_t)kind, .tag = tag});
}

#endif
