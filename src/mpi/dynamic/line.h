/* A socket between two leaders that are not yet each other's peers, and waiting for one.
 * The engine runs within every wait here, and other threads may own it. */
#ifndef SL_MPI_DYNAMIC_LINE_H
#define SL_MPI_DYNAMIC_LINE_H
#include "mpi/construct/meeting.h"

#include <poll.h>

/* Waits for an event, but for some milliseconds at most. */
void sl_await_sockets(struct pollfd *sockets, int count);

/* Takes a short record whole. Returns 1 if it has, 0 if that is yet to come, and -1 if it never
 * will. The socket is readable only when the record is there or the socket has ended. */
int sl_take_record(int fd, void *record, size_t bytes);

struct sl_line {
    struct sl_channel channel;
    int fd;
    sl_status failure; /* The class of a break. */
};

/* The socket stays the caller's, and its modes as they are. */
struct sl_line sl_line_over(int fd, bool goes_first, sl_status failure);

#endif
