#include "transport/loss.h"

#include "base/events.h"
#include "base/memory.h"
#include "transport/host.h"
#include "transport/shm/shm.h"
#include "transport/transport.h"

#include <stdlib.h>

int sl_failure_count;
bool *sl_failed_ranks;

bool sl_try_burial(void)
{
    int peer = sl_roll->dead[sl_failure_count], rank = sl_host.rank_of[peer];
    if (rank == SL_NOT_SHARED ? !sl_transport_try_bury(peer) : !sl_shm_try_bury(rank))
        return false;
    if (!sl_failed_ranks)
        sl_failed_ranks = sl_alloc_zeroed((size_t)sl_job.size, sizeof *sl_failed_ranks);
    sl_failed_ranks[peer] = true;
    sl_failure_count++;
    sl_event_raise((struct sl_event){SL_EVENT_RANK_FAILED, {peer}});
    return true;
}

void sl_losses_stop(void)
{
    free(sl_failed_ranks);
    sl_failed_ranks = NULL;
    sl_failure_count = 0;
}
