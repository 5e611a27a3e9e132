/* Telling when sends to one peer come in a burst, so that a network can gather them. */
#ifndef SL_TRANSPORT_BURST_H
#define SL_TRANSPORT_BURST_H
#include "base/clock.h"

#include <stdbool.h>

enum {
    SL_SENDS_BEFORE_BURST = 2,
    /* Sends that are further apart have computing between them, and are no burst. */
    SL_BURST_GAP_NS = 2 * SL_NS_PER_US
};

/* It starts zeroed. */
struct sl_burst {
    uint32_t sends, polls;
    int64_t last_ns;
};

/* A send begins. Returns true if it is part of a burst, which any of the network's `polls` ends. */
static inline bool sl_burst_begin_send(struct sl_burst *burst, uint32_t polls)
{
    if (burst->polls != polls)
        burst->sends = 0;
    burst->polls = polls;
    return ++burst->sends > SL_SENDS_BEFORE_BURST && sl_now_ns() - burst->last_ns < SL_BURST_GAP_NS;
}

/* A lone send reads no clock. */
static inline void sl_burst_end_send(struct sl_burst *burst)
{
    if (burst->sends >= SL_SENDS_BEFORE_BURST)
        burst->last_ns = sl_now_ns();
}

#endif
