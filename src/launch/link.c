#include "launch/link.h"

#include "launch/process.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum { READ_BYTES = 128 * SL_KIB };

struct header {
    int32_t kind, rank, value;
    uint32_t length;
};

void sl_report_failure(const struct sl_listener *listener, int exit_status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *cause = sl_vformat(format, arguments);
    va_end(arguments);
    listener->take(listener->context,
                   &(struct sl_link_message){SL_FAILED, 0, exit_status, cause, strlen(cause)});
    free(cause);
}

static bool is_socket(const struct sl_launch_link *link)
{
    return link->fd == link->write_fd;
}

void sl_link_close(struct sl_launch_link *link)
{
    if (!is_socket(link))
        sl_close(&link->write_fd);
    sl_close(&link->fd);
    link->write_fd = -1;
    sl_buffer_clear(&link->received);
    sl_buffer_clear(&link->unsent);
}

void sl_link_send(struct sl_launch_link *link, struct sl_link_message message)
{
    if (link->fd < 0)
        return;
    struct header header = {message.kind, message.rank, message.value, (uint32_t)message.length};
    sl_buffer_append(&link->unsent, &header, sizeof header);
    sl_buffer_append(&link->unsent, message.bytes, message.length);
}

void sl_link_flush(struct sl_launch_link *link)
{
    while (link->unsent.length > 0) {
        ssize_t sent = is_socket(link)
                           ? send(link->fd, link->unsent.bytes, link->unsent.length, MSG_NOSIGNAL)
                           : write(link->write_fd, link->unsent.bytes, link->unsent.length);
        if (sent >= 0)
            sl_buffer_consume(&link->unsent, (size_t)sent);
        else if (errno == EAGAIN)
            return;
        else if (errno != EINTR)
            sl_buffer_clear(&link->unsent);
    }
}

bool sl_link_read(struct sl_launch_link *link)
{
    char *room = sl_buffer_reserve(&link->received, READ_BYTES);
    ssize_t got = is_socket(link) ? recv(link->fd, room, READ_BYTES, MSG_DONTWAIT)
                                  : read(link->fd, room, READ_BYTES);
    if (got > 0)
        link->received.length += (size_t)got;
    if (got > 0 || (got < 0 && errno == EAGAIN))
        return true;
    sl_link_close(link);
    return false;
}

bool sl_link_peek(const struct sl_launch_link *link, struct sl_link_message *message)
{
    struct header header;
    if (link->received.length < sizeof header)
        return false;
    memcpy(&header, link->received.bytes, sizeof header);
    *message = (struct sl_link_message){(enum sl_message_kind)header.kind, header.rank,
                                        header.value, NULL, header.length};
    return true;
}

bool sl_link_next(struct sl_launch_link *link, struct sl_link_message *message)
{
    if (!sl_link_peek(link, message) ||
        link->received.length - sizeof(struct header) < message->length)
        return false;
    message->bytes = link->received.bytes + sizeof(struct header);
    sl_buffer_consume(&link->received, sizeof(struct header) + message->length);
    return true;
}
