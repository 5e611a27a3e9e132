#include "base/traffic.h"

#include "base/clock.h"
#include "base/memory.h"

#include <string.h>

struct sl_peer_columns sl_by_peer = {0, sl_logbook.by_peer.sent_bytes,
                                     sl_logbook.by_peer.fetched_bytes, sl_logbook.by_peer.stalls};

static uint32_t *holds; /* For each peer. */
static int stalled_peers;

static void *grow_on_heap(void *column, int count)
{
    int old_count = sl_by_peer.count;
    if (old_count > SL_LOGGED_COLUMN_ITEMS)
        return sl_grow_zeroed(column, old_count, count, sizeof(uint64_t));
    return memcpy(sl_alloc_zeroed((size_t)count, sizeof(uint64_t)), column,
                  (size_t)old_count * sizeof(uint64_t));
}

void sl_traffic_reserve(int peer_count)
{
    if (peer_count <= sl_by_peer.count)
        return;
    holds = sl_grow_zeroed(holds, sl_by_peer.count, peer_count, sizeof *holds);
    if (peer_count > SL_LOGGED_COLUMN_ITEMS) {
        sl_by_peer.sent_bytes = grow_on_heap(sl_by_peer.sent_bytes, peer_count);
        sl_by_peer.fetched_bytes = grow_on_heap(sl_by_peer.fetched_bytes, peer_count);
        sl_by_peer.stalls = grow_on_heap(sl_by_peer.stalls, peer_count);
    }
    sl_logbook.traffic.peer_count = sl_by_peer.count = peer_count;
}

void sl_traffic_hold(int peer)
{
    if (holds[peer]++ > 0)
        return;
    int64_t now_ns = sl_now_ns();
    sl_by_peer.stalls[peer] -= now_ns;
    if (stalled_peers++ == 0)
        sl_logbook.traffic.stalled -= now_ns;
}

void sl_traffic_release(int peer)
{
    if (--holds[peer] > 0)
        return;
    int64_t now_ns = sl_now_ns();
    sl_by_peer.stalls[peer] += now_ns;
    if (--stalled_peers == 0)
        sl_logbook.traffic.stalled += now_ns;
}

void sl_traffic_release_all(void)
{
    for (int peer = 0; stalled_peers > 0; peer++)
        while (holds[peer] > 0)
            sl_traffic_release(peer);
}

void sl_depths_add(struct sl_depths *depths, uint64_t depth, uint64_t matches)
{
    if (matches == 0)
        return;
    depths->matches[SL_MIN(63 - __builtin_clzll(depth), SL_DEPTH_CLASSES - 1)] += matches;
    depths->sum += depth * matches;
    depths->most = SL_MAX(depths->most, depth);
}

uint64_t sl_depths_count(const struct sl_depths *depths)
{
    uint64_t count = 0;
    for (int i = 0; i < SL_DEPTH_CLASSES; i++)
        count += depths->matches[i];
    return count;
}
