#include "transport/fabric/lifeline.h"

#include "boot/boot.h"
#include "transport/tcp/dial.h"
#include "transport/tcp/tcp.h"

static bool has_lifeline;

sl_status sl_lifeline_start(void)
{
    has_lifeline =
        sl_job.host_count > 1 && sl_first_rank_on(sl_job.host_of[sl_job.rank]) == sl_job.rank;
    return has_lifeline ? sl_tcp_network.start() : SL_OK;
}

int sl_lifeline_open(void)
{
    if (!has_lifeline)
        return -1;
    sl_seek_next_host();
    return sl_epoll_fd;
}

void sl_lifeline_stop(void)
{
    if (has_lifeline)
        sl_tcp_network.stop();
    has_lifeline = false;
}

int64_t sl_lifeline_check(void)
{
    int64_t limit_ns = INT64_MAX;
    if (has_lifeline) {
        sl_tcp_network.poll();
        sl_tcp_network.prepare_to_sleep(&limit_ns);
    }
    return limit_ns;
}
