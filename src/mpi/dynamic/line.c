#include "mpi/dynamic/line.h"

#include "stream/engine.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>

enum { LONGEST_WAIT_MS = 4 };

static bool never(void *unused SL_UNUSED)
{
    return false;
}

void sl_await_sockets(struct pollfd *sockets, int count)
{
    bool is_busy = sl_engine_run();
    sl_engine_test(never, NULL);
    unsigned depth = sl_engine_step_out();
    poll(sockets, (nfds_t)count, is_busy ? 0 : LONGEST_WAIT_MS);
    sl_engine_step_in(depth);
}

static void set_low_water(int fd, size_t bytes)
{
    setsockopt(fd, SOL_SOCKET, SO_RCVLOWAT, &(int){(int)bytes}, sizeof(int));
}

int sl_take_record(int fd, void *record, size_t bytes)
{
    set_low_water(fd, bytes);
    if (poll(&(struct pollfd){.fd = fd, .events = POLLIN}, 1, 0) <= 0)
        return 0;
    set_low_water(fd, 1);
    return recv(fd, record, bytes, MSG_DONTWAIT) == (ssize_t)bytes ? 1 : -1;
}

/* Counts what a send or a receive has moved. Returns false if the line has broken. */
static bool count_moved(ssize_t bytes, size_t *done)
{
    if (bytes == 0)
        errno = ECONNRESET;
    *done += (size_t)SL_MAX(bytes, 0);
    return bytes > 0 || errno == EAGAIN || errno == EINTR;
}

static sl_status swap(struct sl_channel *channel, const void *ours, size_t our_bytes, void *theirs,
                      size_t their_bytes)
{
    const struct sl_line *line = SL_CONTAINER_OF(channel, struct sl_line, channel);
    int flags = MSG_DONTWAIT | MSG_NOSIGNAL;
    for (size_t sent = 0, got = 0;;) {
        if ((sent < our_bytes &&
             !count_moved(send(line->fd, (const char *)ours + sent, our_bytes - sent, flags),
                          &sent)) ||
            (got < their_bytes &&
             !count_moved(recv(line->fd, (char *)theirs + got, their_bytes - got, flags), &got)))
            return sl_fail(line->failure, "cannot talk to the other side: %s", strerror(errno));
        short events = (short)((sent < our_bytes ? POLLOUT : 0) | (got < their_bytes ? POLLIN : 0));
        if (!events)
            return SL_OK;
        sl_await_sockets(&(struct pollfd){.fd = line->fd, .events = events}, 1);
    }
}

struct sl_line sl_line_over(int fd, bool goes_first, sl_status failure)
{
    return (struct sl_line){{swap, goes_first}, fd, failure};
}
