#include "launch/link.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum { READ_BYTES = 128 * SL_KIB };

struct header {
    int32_t kind, rank, value;
    uint32_t length;
};

void sl_link_send(struct sl_link *link, struct sl_message message)
{
    if (link->fd < 0)
        return;
    struct header header = {message.kind, message.rank, message.value, (uint32_t)message.length};
    sl_buffer_append(&link->unsent, &header, sizeof header);
    sl_buffer_append(&link->unsent, message.bytes, message.length);
}

void sl_link_flush(struct sl_link *link)
{
    while (link->unsent.length > 0) {
        ssize_t sent = send(link->fd, link->unsent.bytes, link->unsent.length, MSG_NOSIGNAL);
        if (sent >= 0)
            sl_buffer_consume(&link->unsent, (size_t)sent);
        else if (errno == EAGAIN)
            return;
        else if (errno != EINTR)
            sl_buffer_clear(&link->unsent);
    }
}

bool sl_link_read(struct sl_link *link)
{
    char *room = sl_buffer_reserve(&link->received, READ_BYTES);
    ssize_t got = recv(link->fd, room, READ_BYTES, MSG_DONTWAIT);
    if (got > 0)
        link->received.length += (size_t)got;
    if (got > 0 || (got < 0 && errno == EAGAIN))
        return true;
    close(link->fd);
    link->fd = -1;
    sl_buffer_clear(&link->received);
    sl_buffer_clear(&link->unsent);
    return false;
}

bool sl_link_next(struct sl_link *link, struct sl_message *message)
{
    struct header header;
    if (link->received.length < sizeof header)
        return false;
    memcpy(&header, link->received.bytes, sizeof header);
    if (link->received.length - sizeof header < header.length)
        return false;
    *message = (struct sl_message){(enum sl_message_kind)header.kind, header.rank, header.value,
                                   link->received.bytes + sizeof header, header.length};
    sl_buffer_consume(&link->received, sizeof header + header.length);
    return true;
}
