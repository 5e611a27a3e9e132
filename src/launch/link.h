/* The one byte stream between the front and an agent or a relay, or between a relay and an
 * agent, and the messages that it carries.
 *
 * The front never blocks on a link and always reads it, so an agent may block on its end. Output
 * is held back by SL_PAUSE, not by a full link, and so cannot delay the news of a failure. */
#ifndef SL_LAUNCH_LINK_H
#define SL_LAUNCH_LINK_H
#include "base/buffer.h"

#include <stdbool.h>
#include <stdint.h>

enum sl_stream { SL_STDOUT, SL_STDERR, SL_STREAM_COUNT };

enum { SL_AGENT_MESSAGE_BYTES = 64 * SL_KIB };

enum sl_message_kind {
    /* From an agent, each about one rank. */
    SL_OUTPUT,        /* It wrote `bytes` to the stream `value`. No bytes mean the stream's end. */
    SL_PMI_REQUEST,   /* It sent the line `bytes`. */
    SL_EXITED,        /* It ended with the wait status `value`. */
    SL_PROGRAM_ENDED, /* It is a wrapper that goes on, a moment after its MPI program ended. */
    SL_LOGBOOK, /* In answer to the question `value`: a piece of its logbook, as in copies.h. */

    /* From an agent or a relay. */
    SL_FAILED, /* For the reason `bytes`. The job's exit status is to be `value`. */

    /* From remote.h, in place of that, in a job that survives failures. */
    SL_HOST_LOST, /* The host of `rank` is gone, and the string `bytes` says how. */
    /* From the front. */
    SL_DEATH,     /* Put the rank on the roll (boot/roll.h). */
    SL_VOTED,     /* Put the outcome `value` of a vote there. */
    SL_PMI_REPLY, /* Send `bytes` to the rank. */
    SL_SIGNAL,    /* Send the signal `value` to every rank. */
    SL_PAUSE,     /* Leave unread the streams whose bits are set in `value`. */
    SL_ASK,       /* The question `value`: send each rank's logbook, without `by_peer`. */
    SL_ASK_ALL,   /* The same, with it. */
    SL_END,       /* Kill what still runs `value` milliseconds from now, and exit. */

    /* Between the front and a relay only. */
    SL_ORDERS,      /* The front's first message: `bytes` are as in orders.h. */
    SL_INPUT,       /* Give `bytes` to rank 0. No bytes mean the input's end. */
    SL_INPUT_TAKEN, /* The front may send the next SL_INPUT. */
    SL_BEAT,        /* Either end is still there. */
    SL_FAREWELL     /* After SL_END: nothing is left on the relay's host, and all has been said. */
};

struct sl_link_message {
    enum sl_message_kind kind;
    int rank, value;
    const char *bytes;
    size_t length;
};

/* Whoever acts on the messages that come up from a host. */
struct sl_listener {
    void (*take)(void *context, const struct sl_link_message *message);
    void *context;
};

/* Gives a listener an SL_FAILED. */
void sl_report_failure(const struct sl_listener *listener, int exit_status, const char *format, ...)
    SL_PRINTF(3);

struct sl_launch_link {
    int fd;       /* -1 once closed. */
    int write_fd; /* The same for a socket. If it is not, neither may block or raise SIGPIPE. */
    struct sl_buffer received, unsent;
};

static inline struct sl_launch_link sl_link_over(int socket)
{
    return (struct sl_launch_link){.fd = socket, .write_fd = socket};
}

void sl_link_close(struct sl_launch_link *link);

/* Queues a message for sl_link_flush. */
void sl_link_send(struct sl_launch_link *link, struct sl_link_message message);

/* Writes as much as the socket takes. What a dead peer cannot take is dropped. */
void sl_link_flush(struct sl_launch_link *link);

/* Reads once. Returns false, and closes the link, if the peer has gone. */
bool sl_link_read(struct sl_launch_link *link);

/* Takes the next whole message that was read, if any. It is valid until the next read. */
bool sl_link_next(struct sl_launch_link *link, struct sl_link_message *message);

/* Shows the next message as soon as its kind and length are known, without its bytes. */
bool sl_link_peek(const struct sl_launch_link *link, struct sl_link_message *message);

#endif
