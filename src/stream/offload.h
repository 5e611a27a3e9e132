/* The offload layout, SLUICE_OFFLOAD: which pieces of the protocol the agent takes over, and on
 * which CPUs it does so. */
#ifndef SL_STREAM_OFFLOAD_H
#define SL_STREAM_OFFLOAD_H
#include "base/status.h"

#include <sched.h>
#include <stdbool.h>

/* Each needs, and so includes, those before it. */
enum sl_offload_pieces {
    SL_OFFLOAD_NONE,
    SL_OFFLOAD_DATA,
    SL_OFFLOAD_MATCHING,
    SL_OFFLOAD_COLLECTIVES
};

enum sl_offload_place {
    SL_PLACE_AUTO,
    SL_PLACE_OWN,
    SL_PLACE_CACHE,
    SL_PLACE_ANY,
    SL_PLACE_LISTED
};

struct sl_offload {
    enum sl_offload_pieces pieces;
    enum sl_offload_place place;
    cpu_set_t listed;
};

/* Valid while the engine runs. */
extern struct sl_offload sl_offload;

/* Reads PIECES or PIECES@PLACE. */
sl_status sl_offload_parse(const char *text, struct sl_offload *layout);

#endif
