/* Writing to a connection. A message goes in one call, unless it is part of a burst: short ones are
 * then gathered, until there are enough or the engine runs, which the agent sees to. */
#include "base/copy.h"
#include "boot/roll.h"
#include "transport/outsider.h"
#include "transport/tcp/connection.h"
#include "transport/tcp/dial.h"

#include <errno.h>
#include <sys/socket.h>

enum {
    MOST_SHORT_BYTES = 16 * SL_KIB,
    MOST_PENDING_BYTES = 48 * SL_KIB,
    MOST_IDLE_ROOM = SL_KIB, /* A connection with nothing to send keeps no more. */
    PACK_BYTES = 64 * SL_KIB,
    LEAST_STRIPED_BYTES = 4 * SL_STRIPE_UNIT_BYTES
};

static struct sl_list holding; /* The connections that have bytes pending. */
static bool is_minded;         /* Someone will poll soon, whatever the program does. */
static uint32_t polls;

/* Keeps `holding` true of this connection. Each has a bracket of its own, since the agent may be
 * sound asleep over another that is clogged. */
static void relist(struct sl_connection *connection)
{
    bool has_pending = connection->out.pending.length > 0;
    if (has_pending == connection->out.is_listed)
        return;
    connection->out.is_listed = has_pending;
    if (has_pending) {
        is_minded = sl_transport_on_holding(true);
        sl_list_append(&holding, &connection->out.link);
        return;
    }
    sl_list_remove(&holding, &connection->out.link);
    sl_transport_on_holding(false);
}

/* Returns how many bytes went. A peer that has finished takes all. */
static size_t write_some(struct sl_connection *connection, struct sl_socket *socket,
                         struct iovec first, struct iovec second)
{
    size_t wanted = first.iov_len + second.iov_len;
    if (connection->has_ended || wanted == 0)
        return wanted;
    struct msghdr both = {.msg_iov = (struct iovec[]){first, second}, .msg_iovlen = 2};
    ssize_t bytes = second.iov_len ? sendmsg(socket->fd, &both, MSG_NOSIGNAL)
                                   : send(socket->fd, first.iov_base, first.iov_len, MSG_NOSIGNAL);
    if (bytes == (ssize_t)wanted)
        return wanted;
    if (bytes < 0 && errno != EAGAIN) {
        /* What the peer sent before it finished is still to be read, and its end after that. */
        bool may_have_finished =
            sl_network_is_closing || sl_roll || sl_is_outsider(connection->peer);
        if (!may_have_finished || (errno != EPIPE && errno != ECONNRESET))
            sl_connection_end(connection, errno);
        return wanted;
    }
    sl_socket_watch(socket, socket->events | EPOLLOUT);
    return bytes < 0 ? 0 : (size_t)bytes;
}

/* Writes what is pending and then the body, in one call. Returns how much of the body went. */
static size_t write_pending(struct sl_connection *connection, char *body, size_t body_bytes)
{
    struct sl_buffer *pending = &connection->out.pending;
    size_t length = pending->length;
    struct iovec first = {pending->bytes, length};
    size_t bytes =
        write_some(connection, &connection->socket, first, (struct iovec){body, body_bytes});
    sl_buffer_consume(pending, SL_MIN(bytes, length));
    if (bytes >= length && pending->capacity > MOST_IDLE_ROOM && !connection->out.is_in_body)
        sl_buffer_clear(pending);
    return bytes - SL_MIN(bytes, length);
}

/* Returns where `attached_bytes` of the body go. */
static char *add_frame(struct sl_buffer *buffer, struct sl_frame frame, const void *head,
                       size_t attached_bytes)
{
    char *place = sl_buffer_extend(buffer, sizeof frame + frame.head_bytes + attached_bytes);
    memcpy(place, &frame, sizeof frame);
    sl_copy_short(place + sizeof frame, head, frame.head_bytes);
    return place + sizeof frame + frame.head_bytes;
}

static void send_or_gather(struct sl_connection *connection)
{
    bool gathers = sl_burst_begin_send(&connection->out.burst, polls) &&
                   connection->out.pending.length < MOST_PENDING_BYTES;
    if (gathers)
        relist(connection);
    if (!gathers || !is_minded) {
        write_pending(connection, NULL, 0);
        relist(connection);
    }
    sl_awaited_connection = connection;
    sl_burst_end_send(&connection->out.burst);
}

static bool is_open(struct sl_connection *connection)
{
    if (SL_LIKELY(connection->socket.fd >= 0 || connection->has_ended))
        return true;
    sl_seek_connection(connection);
    return false;
}

/* Returns where the body goes, or NULL if there is no space. */
static char *add_short(struct sl_connection *connection, uint8_t handler, const void *head,
                       size_t head_bytes, size_t body_bytes)
{
    struct sl_buffer *buffer =
        connection->out.is_in_body ? &connection->out.later : &connection->out.pending;
    if (!is_open(connection) || buffer->length >= MOST_PENDING_BYTES)
        return NULL;
    struct sl_frame frame = {
        .handler = handler, .head_bytes = (uint8_t)head_bytes, .body_bytes = body_bytes};
    return add_frame(buffer, frame, head, body_bytes);
}

bool sl_tcp_try_send(int peer, uint8_t handler, const void *head, size_t head_bytes,
                     const void *body, size_t body_bytes)
{
    struct sl_connection *connection = sl_connection_to(peer);
    char *place = body_bytes <= MOST_SHORT_BYTES
                      ? add_short(connection, handler, head, head_bytes, body_bytes)
                      : NULL;
    if (!place)
        return false;
    sl_copy(place, body, body_bytes);
    if (!connection->out.is_in_body)
        send_or_gather(connection);
    return true;
}

static bool push_short(struct sl_connection *connection, struct sl_outgoing *message)
{
    struct sl_body *body = &message->body;
    char *place =
        add_short(connection, message->handler, message->head, message->head_bytes, body->bytes);
    if (!place)
        return false;
    sl_body_read(body, 0, place, body->bytes);
    send_or_gather(connection);
    return true;
}

static void begin_body(struct sl_connection *connection, const struct sl_outgoing *message)
{
    bool could_be_striped = message->body.bytes >= LEAST_STRIPED_BYTES && !message->body.move;
    if (could_be_striped && !connection->out.has_sought_stripes) {
        connection->out.has_sought_stripes = true;
        sl_seek_stripes(connection);
    }
    bool is_striped = could_be_striped && __builtin_popcount(connection->out.stripes) > 1;
    connection->out.is_in_body = true;
    connection->out.body_stripes = is_striped ? connection->out.stripes : 0;
    struct sl_frame frame = {.handler = message->handler,
                             .head_bytes = SL_PADDED_HEAD_BYTES,
                             .stripes = connection->out.body_stripes,
                             .body_bytes = message->body.bytes};
    char head[SL_PADDED_HEAD_BYTES] = {0};
    memcpy(head, message->head, message->head_bytes);
    add_frame(&connection->out.pending, frame, head, 0);
}

static void end_body(struct sl_connection *connection)
{
    struct sl_buffer *later = &connection->out.later;
    connection->out.is_in_body = false;
    if (later->storage) {
        sl_buffer_append(&connection->out.pending, later->bytes, later->length);
        sl_buffer_clear(later);
    }
    write_pending(connection, NULL, 0);
}

static void push_striped(struct sl_connection *connection, struct sl_outgoing *message)
{
    write_pending(connection, NULL, 0);
    for (size_t wanted = 0, bytes = 0;
         bytes == wanted && message->pushed_bytes < message->body.bytes;) {
        size_t offset = message->pushed_bytes;
        int stripe = sl_stripe_at(connection->out.body_stripes, offset);
        wanted = SL_MIN(SL_STRIPE_UNIT_BYTES - offset % SL_STRIPE_UNIT_BYTES,
                        message->body.bytes - offset);
        bytes = write_some(connection, &connection->stripes->out[stripe].socket,
                           (struct iovec){message->body.start + offset, wanted}, (struct iovec){0});
        message->pushed_bytes += bytes;
    }
}

static void push_packed(struct sl_connection *connection, struct sl_outgoing *message)
{
    struct sl_body *body = &message->body;
    if (connection->out.pending.length < PACK_BYTES) {
        size_t bytes = SL_MIN(body->bytes - message->pushed_bytes, PACK_BYTES);
        body->move(body, message->pushed_bytes, sl_buffer_extend(&connection->out.pending, bytes),
                   bytes);
        message->pushed_bytes += bytes;
    }
    write_pending(connection, NULL, 0);
}

bool sl_tcp_push(int peer, struct sl_outgoing *message)
{
    struct sl_connection *connection = sl_connection_to(peer);
    struct sl_body *body = &message->body;
    if (body->bytes <= MOST_SHORT_BYTES)
        return push_short(connection, message);
    if (!is_open(connection))
        return false;
    if (!connection->out.is_in_body)
        begin_body(connection, message);

    if (connection->out.body_stripes)
        push_striped(connection, message);
    else if (!body->move)
        message->pushed_bytes += write_pending(connection, body->start + message->pushed_bytes,
                                               body->bytes - message->pushed_bytes);
    else
        do
            push_packed(connection, message);
        while (message->pushed_bytes < body->bytes && connection->out.pending.length == 0);

    bool has_gone = message->pushed_bytes == body->bytes;
    if (has_gone)
        end_body(connection);
    relist(connection);
    return has_gone;
}

/* It is the last message, and so needs no space. */
void sl_tcp_push_farewell(struct sl_connection *connection)
{
    if (!connection->out.is_in_body)
        add_frame(&connection->out.pending, (struct sl_frame){.handler = SL_HANDLER_FAREWELL}, "",
                  0);
    relist(connection);
}

bool sl_tcp_flush(void)
{
    bool has_moved = false;
    polls++;
    for (struct sl_link *link = holding.first; link;) {
        struct sl_connection *connection = SL_CONTAINER_OF(link, struct sl_connection, out.link);
        link = link->next;
        size_t before = connection->out.pending.length;
        write_pending(connection, NULL, 0);
        has_moved |= connection->out.pending.length < before;
        relist(connection);
    }
    return has_moved;
}

void sl_tcp_stop_sending(void)
{
    holding = (struct sl_list){0};
}
