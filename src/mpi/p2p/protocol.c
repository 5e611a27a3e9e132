#include "mpi/p2p/protocol.h"

#include "mpi/p2p/receive.h"
#include "mpi/p2p/send.h"
#include "mpi/p2p/stall.h"

bool sl_p2p_has_one_caller;

void sl_p2p_start(bool has_one_caller)
{
    sl_p2p_has_one_caller = has_one_caller;
    sl_sends_start();
    sl_receives_start();
    sl_stall_start();
}

void sl_p2p_stop(void)
{
    sl_stall_stop();
    sl_unexpected_stop();
    sl_receives_stop();
    sl_sends_stop();
}

struct sl_request *sl_request_named(int peer, uint32_t index)
{
    struct sl_request *request = sl_table_find(&sl_requests, index);
    if (!request || !sl_request_is_pending(request))
        sl_die("rank %d answered for request %u, which is not under way", peer, index);
    return request;
}
