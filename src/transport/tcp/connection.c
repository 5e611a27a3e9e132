#include "transport/tcp/connection.h"

#include "base/events.h"
#include "base/memory.h"
#include "boot/boot.h"
#include "transport/outsider.h"
#include "transport/tcp/handshake.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct sl_list sl_connections;
struct sl_connection *sl_awaited_connection;

static struct sl_connection **by_peer;

void sl_connections_start(void)
{
    by_peer = sl_alloc_zeroed((size_t)sl_job.size, sizeof(struct sl_connection *));
}

static void close_sockets(struct sl_connection *connection)
{
    sl_socket_close(&connection->socket);
    for (int i = 0; connection->stripes && i < SL_MOST_STRIPES; i++) {
        sl_socket_close(&connection->stripes->out[i].socket);
        sl_socket_close(&connection->stripes->in[i].socket);
    }
}

void sl_connections_grow(int peer_limit)
{
    by_peer = sl_grow_zeroed(by_peer, sl_peer_limit(), peer_limit, sizeof(struct sl_connection *));
}

static void destroy(struct sl_connection *connection)
{
    if (sl_awaited_connection == connection)
        sl_awaited_connection = NULL;
    by_peer[connection->peer] = NULL;
    close_sockets(connection);
    free(connection->stripes);
    sl_buffer_clear(&connection->out.pending);
    sl_buffer_clear(&connection->out.later);
    sl_buffer_clear(&connection->in.saved);
    free(connection);
}

bool sl_connection_try_forget(int peer)
{
    struct sl_connection *connection = by_peer[peer];
    if (!connection)
        return true;
    if (!connection->has_ended || connection->dialling || connection->out.is_listed ||
        sl_tcp_has_buffered())
        return false;
    sl_list_remove(&sl_connections, &connection->link);
    destroy(connection);
    return true;
}

void sl_connections_stop(void)
{
    while (sl_connections.first) {
        struct sl_connection *connection = sl_connection_of(sl_connections.first);
        sl_list_remove_first(&sl_connections);
        destroy(connection);
    }
    free(by_peer);
}

/* Space needs no more than the wake-up: whoever wants it tries again at every turn. */
static void take_events(struct sl_connection *connection, struct sl_socket *socket, uint32_t events)
{
    bool is_read = socket->events & EPOLLIN;
    sl_socket_watch(socket, socket->events & ~(uint32_t)EPOLLOUT);
    if (is_read && events != EPOLLOUT)
        sl_tcp_receive(connection);
}

static void on_main_ready(struct sl_socket *socket, uint32_t events)
{
    take_events(SL_CONTAINER_OF(socket, struct sl_connection, socket), socket, events);
}

static void on_stripe_ready(struct sl_socket *socket, uint32_t events)
{
    take_events(SL_CONTAINER_OF(socket, struct sl_stripe, socket)->connection, socket, events);
}

struct sl_connection *sl_connection_to(int peer)
{
    if (SL_UNLIKELY(!by_peer[peer])) {
        struct sl_connection *connection = sl_alloc_zeroed(1, sizeof *connection);
        connection->socket = (struct sl_socket){.fd = -1, .on_ready = on_main_ready};
        connection->peer = peer;
        sl_list_append(&sl_connections, &connection->link);
        by_peer[peer] = connection;
    }
    return by_peer[peer];
}

bool sl_connection_describe(struct sl_logged_connection *logged)
{
    const struct sl_connection *connection = by_peer[logged->peer];
    if (!connection)
        return false;
    logged->state = connection->has_ended        ? SL_LINK_ENDED
                    : connection->socket.fd >= 0 ? SL_LINK_OPEN
                                                 : SL_LINK_CONNECTING;
    logged->unsent_bytes = (int64_t)(connection->out.pending.length + connection->out.later.length);
    return true;
}

bool sl_connection_try_bury(int peer)
{
    struct sl_connection *connection = sl_connection_to(peer);
    if (sl_tcp_has_buffered() || sl_tcp_receive(connection))
        return false;
    sl_drop_handshakes_with(peer);
    connection->has_ended = true;
    close_sockets(connection);
    return true;
}

void sl_connection_adopt(struct sl_connection *connection, int fd, int stripe, bool is_dialled)
{
    if (connection->has_ended) {
        close(fd);
        return;
    }
    if (stripe == SL_MAIN_CONNECTION) {
        sl_event_raise((struct sl_event){SL_EVENT_CONNECTED, {connection->peer}});
        connection->socket.fd = fd;
        sl_socket_watch(&connection->socket, EPOLLIN);
        return;
    }
    if (!connection->stripes) {
        connection->stripes = sl_alloc(sizeof *connection->stripes);
        for (int i = 0; i < SL_MOST_STRIPES; i++)
            connection->stripes->in[i] = connection->stripes->out[i] =
                (struct sl_stripe){{.fd = -1, .on_ready = on_stripe_ready}, connection};
    }
    struct sl_stripe *side = is_dialled ? connection->stripes->out : connection->stripes->in;
    sl_socket_close(&side[stripe].socket);
    side[stripe].socket.fd = fd;
    connection->out.stripes |= (uint8_t)(is_dialled << stripe);
}

void sl_connection_end(struct sl_connection *connection, int error)
{
    sl_event_raise((struct sl_event){SL_EVENT_DISCONNECTED, {connection->peer, error}});
    bool has_hung_up = error == 0 || error == ECONNRESET || error == EPIPE;
    const char *cause = error == ETIMEDOUT ? "its host does not answer" : strerror(error);
    if (sl_is_outsider(connection->peer))
        sl_outsider_note_end(connection->peer,
                             has_hung_up ? "it has ended without calling MPI_Finalize" : cause);
    else if (has_hung_up)
        sl_network_hung_up(connection->peer);
    else
        sl_network_doubt(connection->peer, cause);
    connection->has_ended = true;
    close_sockets(connection);
}
