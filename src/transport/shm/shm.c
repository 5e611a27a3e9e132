#include "transport/shm/shm.h"

#include "transport/shm/bell.h"
#include "transport/shm/cpus.h"
#include "transport/shm/tray.h"

sl_status sl_shm_start(size_t annex_bytes_each)
{
    sl_status status = sl_segment_open(annex_bytes_each * (size_t)sl_host.size);
    if (status != SL_OK)
        return status;
    sl_own_mailbox = &sl_segment.mailboxes[sl_host.rank];
    sl_shm_show_presence(true);
    sl_trays_start();
    sl_shm_start_sending();
    sl_shm_start_receiving();
    sl_host.is_crowded = sl_cpus_are_too_few();
    return SL_OK;
}

void sl_shm_stop(void)
{
    sl_bell_close_socket();
    sl_shm_stop_receiving();
    sl_shm_stop_sending();
    sl_shm_show_presence(false);
    sl_segment_close();
}
