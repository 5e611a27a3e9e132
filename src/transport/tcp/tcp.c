/* The transport's life, and the order in which a poll looks at things. */
#include "transport/tcp/tcp.h"

#include "base/clock.h"
#include "transport/outsider.h"
#include "transport/tcp/dial.h"
#include "transport/tcp/handshake.h"

#include <errno.h>
#include <linux/sockios.h>
#include <poll.h>
#include <sodium.h>
#include <sys/ioctl.h>

enum {
    /* The awaited connection is polled by itself, which is quicker. The set is asked as well, this
     * often: seldom, if all that it could add is a new caller. */
    SET_PERIOD_NS = 2 * SL_NS_PER_US,
    LONE_SET_PERIOD_NS = 100 * SL_NS_PER_US,
    CHECK_PERIOD_NS = SL_NS_PER_S / 2,
    CLOSING_TICK_MS = 5
};

static int64_t set_due_ns, check_due_ns;

static sl_status prepare(void)
{
    sl_connections_start();
    sl_status status = sl_sockets_start();
    return status == SL_OK ? sl_addresses_start() : status;
}

static sl_status start(void)
{
    uint16_t port;
    sl_status status = prepare();
    if (status == SL_OK)
        status = sl_listen(&port);
    return status == SL_OK ? sl_addresses_publish(port) : status;
}

/* Of those that this rank writes to. */
static bool holds_of_any_socket(const struct sl_connection *connection, bool (*holds)(int fd))
{
    for (int i = 0; i < SL_MOST_STRIPES; i++)
        if (connection->out.stripes >> i & 1 && holds(connection->stripes->out[i].socket.fd))
            return true;
    return holds(connection->socket.fd);
}

static bool is_unanswered(const struct sl_connection *connection)
{
    return holds_of_any_socket(connection, sl_socket_is_unanswered);
}

static void check_peers(int64_t now_ns)
{
    check_due_ns = now_ns + CHECK_PERIOD_NS;
    sl_drop_slow_callers(now_ns);
    sl_outsiders_check(now_ns);
    sl_network_check_doubts(now_ns);
    for (struct sl_link *link = sl_connections.first; link; link = link->next)
        if (sl_connection_of(link)->socket.fd >= 0 && is_unanswered(sl_connection_of(link)))
            sl_connection_end(sl_connection_of(link), ETIMEDOUT);
}

static bool poll_set(int64_t now_ns)
{
    if (sl_sockets_poll())
        return true;
    bool is_lone = sl_connections.first == sl_connections.last;
    set_due_ns = now_ns + (is_lone ? LONE_SET_PERIOD_NS : SET_PERIOD_NS);
    return false;
}

/* A read locks the socket, and one that finds nothing holds up the packet that is coming in. So
 * unless the last read found something, poll asks first: that takes no lock. */
static bool poll_awaited(void)
{
    static bool is_flowing;
    struct sl_connection *connection = sl_awaited_connection;
    if (!connection)
        return false;
    struct pollfd socket = {.fd = connection->socket.fd, .events = POLLIN};
    is_flowing = (is_flowing || connection->in.stripes || poll(&socket, 1, 0) > 0) &&
                 sl_tcp_receive(connection);
    return is_flowing;
}

static bool poll_network(void)
{
    bool has_sent = sl_tcp_flush();
    if (sl_tcp_receive_buffered())
        return true;
    int64_t now_ns = sl_now_ns();
    if (now_ns >= set_due_ns || !sl_awaited_connection) {
        sl_advance_dialling(now_ns);
        if (now_ns >= check_due_ns)
            check_peers(now_ns);
        if (poll_set(now_ns))
            return true;
    }
    return poll_awaited() || has_sent;
}

static int prepare_to_sleep(int64_t *limit_ns)
{
    int64_t now_ns = sl_now_ns(), due_ns = SL_MIN(sl_advance_dialling(now_ns), check_due_ns);
    *limit_ns = sl_tcp_has_buffered() ? 0 : SL_MIN(*limit_ns, SL_MAX(due_ns - now_ns, 0));
    set_due_ns = 0;
    return sl_epoll_fd;
}

static bool has_unacknowledged_bytes(int fd)
{
    int bytes = 0;
    ioctl(fd, SIOCOUTQ, &bytes);
    return bytes > 0;
}

static bool has_bytes_under_way(const struct sl_connection *connection)
{
    return connection->out.is_listed || holds_of_any_socket(connection, has_unacknowledged_bytes);
}

static bool is_sending(void)
{
    for (struct sl_link *link = sl_connections.first; link; link = link->next)
        if (has_bytes_under_way(sl_connection_of(link)))
            return true;
    return false;
}

/* Returns false once the peer has hung up too. */
static bool discard_input(const struct sl_connection *connection)
{
    char unread[4 * SL_KIB];
    ssize_t bytes;
    while ((bytes = recv(connection->socket.fd, unread, sizeof unread, 0)) > 0)
        continue;
    return bytes < 0 && errno == EAGAIN;
}

/* Closing a socket that has unread input resets it, and loses what this rank has yet to get
 * through. So each side says that it is done, and reads until the other has said the same. An
 * outsider may go on for long: it is enough that its host has everything, however long that takes.
 */
static bool close_some(bool waits_for_ranks)
{
    bool any_is_awaited = false;
    sl_tcp_flush();
    for (struct sl_link *link = sl_connections.first; link; link = link->next) {
        struct sl_connection *connection = sl_connection_of(link);
        if (connection->socket.fd < 0)
            continue;
        if (!connection->out.is_listed)
            shutdown(connection->socket.fd, SHUT_WR);
        sl_socket_watch(&connection->socket,
                        connection->out.is_listed ? EPOLLIN | EPOLLOUT : EPOLLIN);
        bool is_outsider = sl_is_outsider(connection->peer);
        if (discard_input(connection) &&
            (!is_outsider || (has_bytes_under_way(connection) && !is_unanswered(connection))))
            any_is_awaited |= is_outsider || waits_for_ranks;
        else
            sl_connection_end(connection, 0);
    }
    return any_is_awaited;
}

static void say_farewell(void)
{
    sl_outsiders_check(INT64_MAX);
    for (struct sl_link *link = sl_connections.first; link; link = link->next) {
        const struct sl_connection *connection = sl_connection_of(link);
        if (sl_is_outsider(connection->peer) && connection->socket.fd >= 0)
            sl_tcp_push_farewell(sl_connection_of(link));
    }
}

static void stop(void)
{
    say_farewell();
    sl_stop_dialling();
    sl_handshakes_stop();
    for (int64_t deadline_ns = sl_now_ns() + sl_patience_ns();
         close_some(sl_now_ns() < deadline_ns);)
        poll(&(struct pollfd){.fd = sl_epoll_fd, .events = POLLIN}, 1, CLOSING_TICK_MS);
    sl_connections_stop();
    sl_tcp_stop_receiving();
    sl_tcp_stop_sending();
    sl_addresses_stop();
    sl_sockets_stop();
}

sl_status sl_tcp_open_up(int *door)
{
    if (sodium_init() < 0)
        return sl_fail(SL_ERR_OTHER, "cannot start libsodium");
    uint16_t port;
    bool was_running = sl_epoll_fd >= 0;
    sl_status status = was_running ? SL_OK : prepare();
    if (status == SL_OK)
        status = sl_listen_for_outsiders(door, &port);
    if (status == SL_OK) {
        sl_outsiders_start();
        sl_contact_format(port, sl_own_card.contact, sizeof sl_own_card.contact);
    } else if (!was_running) {
        stop();
    }
    return status;
}

const struct sl_network sl_tcp_network = {
    .start = start,
    .open_door = sl_listener_fd,
    .stop = stop,
    .try_send = sl_tcp_try_send,
    .push = sl_tcp_push,
    .poll = poll_network,
    .prepare_to_sleep = prepare_to_sleep,
    .is_sending = is_sending,
    .describe = sl_connection_describe,
    .try_bury = sl_connection_try_bury,
};
