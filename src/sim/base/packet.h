/* What travels through a simulated network. */
#ifndef SL_SIM_BASE_PACKET_H
#define SL_SIM_BASE_PACKET_H
#include "base/compiler.h"

#include <stdbool.h>
#include <stdint.h>

struct sim_packet {
    /* The sender fills these in, and leaves the rest zero. */
    int64_t born_ps;             /* Its latency counts from here, which may be before it is sent. */
    int32_t source, destination; /* A switch may be the source. */
    int32_t bytes;
    /* With the two ends, names a stream that hashed routings keep on one path. Wherever there are
     * ranks, it is the sender's. */
    uint32_t flow;
    uint8_t priority;
    bool is_overhead; /* As an acknowledgement: it takes up links, but is no load delivered. */

    /* Only carried: for the workload, and the markers that it works with. */
    uint8_t kind, marks;
    uint32_t tag;
    uint64_t words[2];

    /* The routing's. */
    int32_t via;
    uint8_t vc;
    uint8_t phase : 7;
    bool is_detoured : 1;

    /* The engine's. */
    uint16_t hops;         /* Links between switches so far. */
    uint8_t lane, in_lane; /* On the link that it leaves by, and on the one that it came by. */
    uint16_t in_slot;      /* SIM_NO_SLOT in the device that made it. */
    uint32_t next;         /* In its queue. */
};
_Static_assert(sizeof(struct sim_packet) == SL_CACHE_LINE, "a packet is one cache line");

enum { SIM_NO_SLOT = UINT16_MAX };

#endif
