#include "transport/shm/shm.h"

#include "boot/boot.h"
#include "transport/shm/bell.h"
#include "transport/shm/cpus.h"

static bool crowded;

sl_status sl_transport_start(size_t annex_bytes)
{
    if (sl_job.host_count > 1)
        return sl_fail(SL_ERR_OTHER, "the job spans %d hosts, and Sluice runs a job on one",
                       sl_job.host_count);
    sl_status status = sl_segment_open(annex_bytes);
    if (status != SL_OK)
        return status;
    sl_own_mailbox = &sl_segment.mailboxes[sl_job.rank];
    sl_shm_start_sending();
    sl_shm_start_receiving();
    crowded = sl_cpus_are_too_few();
    return SL_OK;
}

void sl_transport_stop(void)
{
    sl_shm_stop_receiving();
    sl_shm_stop_sending();
    sl_segment_close();
}

bool sl_host_is_crowded(void)
{
    return crowded;
}
