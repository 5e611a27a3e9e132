#include "mpi/p2p/protocol.h"

#include "base/memory.h"
#include "boot/boot.h"
#include "mpi/p2p/attached.h"
#include "mpi/p2p/errand.h"
#include "mpi/p2p/receive.h"
#include "mpi/p2p/send.h"
#include "mpi/p2p/stall.h"
#include "transport/outsider.h"

#include <stdlib.h>

struct sl_tally *sl_tallies;

void sl_p2p_start(void)
{
    sl_tallies = sl_alloc_zeroed((size_t)sl_job.size, sizeof *sl_tallies);
    sl_sends_start();
    sl_receives_start();
    sl_stall_start();
}

void sl_p2p_stop(void)
{
    sl_errands_stop();
    sl_stall_stop();
    sl_unexpected_stop();
    sl_receives_stop();
    sl_sends_stop();
    sl_attached_stop();
    free(sl_tallies);
    sl_tallies = NULL;
}

void sl_p2p_grow(int peer_limit)
{
    sl_tallies = sl_grow_zeroed(sl_tallies, sl_peer_limit(), peer_limit, sizeof *sl_tallies);
    sl_sends_grow(peer_limit);
    sl_stall_grow(peer_limit);
}

void sl_p2p_reset(int peer)
{
    sl_tallies[peer] = (struct sl_tally){0};
    sl_stall_reset(peer);
}

struct sl_request *sl_request_named(int peer, uint32_t index)
{
    struct sl_request *request = sl_table_find(&sl_requests, index);
    if (!request || !sl_request_is_pending(request))
        sl_die("rank %d answered for request %u, which is not under way", peer, index);
    return request;
}
