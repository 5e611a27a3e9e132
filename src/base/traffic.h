/* The counters that go by peer, and those of matching. They lie in the logbook, where `sluice top`
 * reads them; docs/traffic.md says what counts.
 *
 * The caller owns the engine. The values last from MPI's first start until the process ends. */
#ifndef SL_BASE_TRAFFIC_H
#define SL_BASE_TRAFFIC_H
#include "base/counters.h"

/* An item for each peer. */
struct sl_peer_columns {
    int count;
    uint64_t *sent_bytes;
    uint64_t *fetched_bytes; /* By one-sided calls, of which the peer may know nothing. */
    sl_stopwatch *stalls;
};
extern struct sl_peer_columns sl_by_peer;

/* Makes room for this many peers. More than the logbook has room for move out of it. */
void sl_traffic_reserve(int peer_count);

SL_INLINE void sl_traffic_count(int peer, uint64_t bytes)
{
    sl_by_peer.sent_bytes[peer] += bytes;
}

/* For a collective's data that no message carries. */
SL_INLINE void sl_traffic_count_direct(int peer, uint64_t bytes)
{
    sl_traffic_count(peer, bytes);
    sl_count_up(SL_COLLECTIVE_BYTES, bytes);
}

SL_INLINE void sl_traffic_count_one_sided(int peer, uint64_t sent_bytes, uint64_t fetched_bytes)
{
    sl_by_peer.sent_bytes[peer] += sent_bytes;
    sl_by_peer.fetched_bytes[peer] += fetched_bytes;
    sl_count_up(SL_ONE_SIDED_BYTES, sent_bytes + fetched_bytes);
}

/* These bracket a time in which data waits here because the peer does not take it. They nest, and
 * only the outermost pair reads the clock. */
void sl_traffic_hold(int peer);
void sl_traffic_release(int peer);

/* Ends every stall, when the layers stop. */
void sl_traffic_release_all(void);

static inline uint64_t sl_stopwatch_read(sl_stopwatch watch, int64_t now_ns)
{
    return (uint64_t)(watch < 0 ? SL_MAX(watch + now_ns, 0) : watch);
}

/* Notes this many matches at a depth, which is at least 1. */
void sl_depths_add(struct sl_depths *depths, uint64_t depth, uint64_t matches);

uint64_t sl_depths_count(const struct sl_depths *depths);

#endif
