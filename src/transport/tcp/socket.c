#include "transport/tcp/socket.h"

#include "base/clock.h"
#include "base/settings.h"

#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <string.h>
#include <unistd.h>

enum { KEEPALIVE_PROBES = 5, UNANSWERED_TRIES = 2, CONGESTION_NAME_BYTES = 17 };

int sl_epoll_fd = -1;

sl_status sl_sockets_start(void)
{
    sl_epoll_fd = epoll_create1(EPOLL_CLOEXEC);
    return sl_epoll_fd >= 0 ? SL_OK : sl_fail_errno("cannot make an epoll set");
}

void sl_sockets_stop(void)
{
    close(sl_epoll_fd);
    sl_epoll_fd = -1;
}

void sl_socket_watch(struct sl_socket *socket, uint32_t events)
{
    if (events == socket->events)
        return;
    int operation = !socket->events ? EPOLL_CTL_ADD : events ? EPOLL_CTL_MOD : EPOLL_CTL_DEL;
    if (epoll_ctl(sl_epoll_fd, operation, socket->fd, &(struct epoll_event){events, {socket}}) != 0)
        sl_die("cannot watch a socket: %s", strerror(errno));
    socket->events = events;
}

int sl_socket_release(struct sl_socket *socket)
{
    int fd = socket->fd;
    sl_socket_watch(socket, 0);
    socket->fd = -1;
    return fd;
}

void sl_socket_close(struct sl_socket *socket)
{
    if (socket->fd >= 0)
        close(sl_socket_release(socket));
}

bool sl_sockets_poll(void)
{
    struct epoll_event event;
    if (epoll_wait(sl_epoll_fd, &event, 1, 0) != 1)
        return false;
    struct sl_socket *socket = event.data.ptr;
    socket->on_ready(socket, event.events);
    return true;
}

static void set_option(int fd, int level, int name, int value)
{
    setsockopt(fd, level, name, &value, sizeof value);
}

/* BBR paces by timers and probes the path now and then, which suits long flows over long paths. It
 * slows a job's bursts by half. Reno is the one algorithm that every user may choose. */
static void avoid_bbr(int fd)
{
    char name[CONGESTION_NAME_BYTES] = "";
    getsockopt(fd, IPPROTO_TCP, TCP_CONGESTION, name, &(socklen_t){sizeof name - 1});
    if (strncmp(name, "bbr", strlen("bbr")) == 0)
        setsockopt(fd, IPPROTO_TCP, TCP_CONGESTION, "reno", strlen("reno"));
}

void sl_socket_configure(int fd)
{
    avoid_bbr(fd);
    int patience_s = (int)(sl_patience_ns() / SL_NS_PER_S);
    int interval_s = SL_MAX(patience_s / (KEEPALIVE_PROBES + 1), 1);
    set_option(fd, IPPROTO_TCP, TCP_NODELAY, 1);
    set_option(fd, IPPROTO_TCP, TCP_KEEPIDLE, interval_s);
    set_option(fd, IPPROTO_TCP, TCP_KEEPINTVL, interval_s);
    set_option(fd, IPPROTO_TCP, TCP_KEEPCNT, SL_MAX(patience_s / interval_s - 1, 1));
    set_option(fd, SOL_SOCKET, SO_KEEPALIVE, 1);
}

bool sl_socket_is_unanswered(int fd)
{
    struct tcp_info info;
    socklen_t length = sizeof info;
    return getsockopt(fd, IPPROTO_TCP, TCP_INFO, &info, &length) == 0 &&
           SL_MAX(info.tcpi_retransmits, info.tcpi_probes) >= UNANSWERED_TRIES &&
           (int64_t)info.tcpi_last_ack_recv * SL_NS_PER_MS >= sl_patience_ns();
}
