/* Reading from connections. All share one buffer, which is emptied before the next read, so a
 * connection keeps at most part of a frame. A long body is read straight into its place. */
#include "base/copy.h"
#include "transport/tcp/connection.h"

#include <errno.h>
#include <sys/socket.h>

enum {
    BUFFER_BYTES = 64 * SL_KIB + 256,
    /* After a long body, another is likely: only its frame should go through the buffer. */
    LOOK_AHEAD_BYTES = 256,
    LONG_BODY_BYTES = 48 * SL_KIB
};

static char buffer[BUFFER_BYTES];
static const char *next, *end;
static struct sl_connection *buffered; /* Whose bytes those are. */

/* The one socket of the connection that is read, and so the one that is watched for that. */
static struct sl_socket *source_of(struct sl_connection *connection)
{
    if (!connection->in.stripes || connection->has_ended)
        return &connection->socket;
    int stripe = sl_stripe_at(connection->in.stripes, connection->in.body.arrived_bytes);
    if (!connection->stripes || connection->stripes->in[stripe].socket.fd < 0)
        sl_network_corrupt(connection->peer, "it sent a body on a link that it never opened");
    return &connection->stripes->in[stripe].socket;
}

static void move_watch(struct sl_socket *from, struct sl_socket *to)
{
    if (from == to)
        return;
    sl_socket_watch(from, from->events & ~(uint32_t)EPOLLIN);
    sl_socket_watch(to, to->events | EPOLLIN);
}

static void begin_striped_body(struct sl_connection *connection, uint8_t stripes)
{
    size_t bytes = (size_t)(end - next);
    sl_copy(sl_buffer_extend(&connection->in.saved, bytes), next, bytes);
    next = end;
    connection->in.stripes = stripes;
    move_watch(&connection->socket, source_of(connection));
}

/* The buffer is empty, as it is after any read from a stripe. */
static void end_striped_body(struct sl_connection *connection)
{
    struct sl_buffer *saved = &connection->in.saved;
    connection->in.stripes = 0;
    sl_copy(buffer, saved->bytes, saved->length);
    next = buffer;
    end = buffer + saved->length;
    sl_buffer_clear(saved);
}

static void take_frame(struct sl_connection *connection)
{
    struct sl_frame_reader *reader = &connection->in.reader;
    const struct sl_frame *frame = &reader->frame;
    enum sl_frame_state state = sl_read_frame(reader, &next, end);
    if (state == SL_FRAME_PARTIAL)
        return;
    if (state == SL_FRAME_CORRUPT || !sl_handlers[frame->handler])
        sl_network_corrupt(connection->peer, "a corrupt frame came from it");
    if (!frame->stripes && frame->body_bytes <= (size_t)(end - next)) {
        next += frame->body_bytes;
        sl_deliver_whole(connection->peer, frame->handler, reader->head, next - frame->body_bytes,
                         frame->body_bytes);
        return;
    }
    sl_deliver_head(&connection->in.body, connection->peer, frame->handler, reader->head,
                    frame->body_bytes);
    if (frame->stripes)
        begin_striped_body(connection, frame->stripes);
}

static void take_chunk(struct sl_connection *connection)
{
    size_t bytes = SL_MIN(sl_missing_bytes(&connection->in.body), (size_t)(end - next));
    next += bytes;
    sl_deliver_chunk(&connection->in.body, next - bytes, bytes);
}

void sl_tcp_stop_receiving(void)
{
    next = end;
}

bool sl_tcp_has_buffered(void)
{
    return next != end;
}

bool sl_tcp_receive_buffered(void)
{
    if (next == end)
        return false;
    if (sl_missing_bytes(&buffered->in.body) > 0)
        take_chunk(buffered);
    else
        take_frame(buffered);
    return true;
}

/* Reads up to `placed` bytes to `place`, and then up to `further` to the buffer. */
static bool read_some(struct sl_connection *connection, int fd, char *place, size_t placed,
                      size_t further)
{
    struct msghdr both = {.msg_iov = (struct iovec[]){{place, placed}, {buffer, further}},
                          .msg_iovlen = 2};
    ssize_t bytes = placed ? recvmsg(fd, &both, 0) : recv(fd, buffer, further, 0);
    if (bytes <= 0) {
        if (bytes == 0 || errno != EAGAIN)
            sl_connection_end(connection, bytes ? errno : 0);
        return false;
    }
    placed = SL_MIN(placed, (size_t)bytes);
    buffered = sl_awaited_connection = connection;
    next = buffer;
    end = buffer + ((size_t)bytes - placed);
    if (placed)
        sl_deliver_placed(&connection->in.body, placed);
    return true;
}

static bool read_stripe(struct sl_connection *connection, char *place, size_t room)
{
    struct sl_socket *socket = source_of(connection);
    size_t unit_left =
        SL_STRIPE_UNIT_BYTES - connection->in.body.arrived_bytes % SL_STRIPE_UNIT_BYTES;
    size_t wanted = SL_MIN(unit_left, sl_missing_bytes(&connection->in.body)),
           placed = SL_MIN(wanted, room);
    if (!read_some(connection, socket->fd, place, placed, wanted - placed))
        return false;
    sl_tcp_receive_buffered();
    if (sl_missing_bytes(&connection->in.body) == 0)
        end_striped_body(connection);
    if (!connection->has_ended)
        move_watch(socket, source_of(connection));
    return true;
}

bool sl_tcp_receive(struct sl_connection *connection)
{
    if (connection->socket.fd < 0)
        return false;
    char *place = NULL;
    size_t room =
        sl_missing_bytes(&connection->in.body) ? sl_deliver_room(&connection->in.body, &place) : 0;
    if (connection->in.stripes)
        return read_stripe(connection, place, room);
    bool expects_frame = room == sl_missing_bytes(&connection->in.body);
    bool is_long = connection->in.reader.frame.body_bytes >= LONG_BODY_BYTES;
    if (!read_some(connection, connection->socket.fd, place, room,
                   expects_frame && is_long ? LOOK_AHEAD_BYTES : BUFFER_BYTES))
        return false;
    sl_tcp_receive_buffered();
    return true;
}
