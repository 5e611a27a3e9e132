#include "launch/remote.h"

#include "launch/layout.h"
#include "launch/orders.h"
#include "launch/process.h"
#include "launch/relay.h"

#include <ctype.h>
#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    NOISE_BYTES = 400,
    GREETING_BYTES = 64,
    INPUT_BYTES = 64 * SL_KIB,
    LOGIN_TIMEOUTS = 6, /* A login, or a step of a busy Slurm, may take this many peer timeouts. */
    PARTING_MS = 500    /* For the carrier to say its last words and exit. */
};

enum { WATCH_LINK, WATCH_ERRORS, WATCH_INPUT };

static void keep_noise(struct sl_remote *remote, const char *bytes, size_t length)
{
    struct sl_buffer *noise = &remote->noise;
    sl_buffer_append(noise, bytes, length);
    if (noise->length > NOISE_BYTES)
        sl_buffer_consume(noise, noise->length - NOISE_BYTES);
}

/* The noise on one line, after a colon; or nothing. Free it. */
static char *quote_noise(const struct sl_buffer *noise)
{
    struct sl_buffer line = {0};
    const char *gap = ": ";
    for (size_t i = 0; i < noise->length; i++) {
        if (iscntrl((unsigned char)noise->bytes[i])) {
            gap = line.length > 0 ? " " : gap;
            continue;
        }
        sl_buffer_append(&line, gap, strlen(gap));
        sl_buffer_append(&line, &noise->bytes[i], 1);
        gap = "";
    }
    char *text = sl_format("%.*s", (int)line.length, line.length ? line.bytes : "");
    sl_buffer_clear(&line);
    return text;
}

/* Ends the carrier, and reports the fault unless that is NULL. */
static void give_up(struct sl_remote *remote, const char *fault)
{
    int status = 0;
    kill(remote->carrier.pid, SIGKILL);
    waitpid(remote->carrier.pid, &status, 0);
    sl_link_close(&remote->link);
    sl_close(&remote->carrier.errors);
    remote->state = SL_REMOTE_GONE;
    if (!fault)
        return;
    bool not_found = WIFEXITED(status) && WEXITSTATUS(status) == SL_EXIT_NOT_FOUND;
    char *ranks = sl_name_ranks(&remote->host->ranks), *noise = quote_noise(&remote->noise);
    char *news =
        sl_format("%s %s%s%s", ranks, fault,
                  not_found ? ", as Sluice is not installed at the same path there" : "", noise);
    bool is_survived = remote->plan->survives && remote->has_greeted;
    remote->listener.take(remote->listener.context,
                          &(struct sl_link_message){is_survived ? SL_HOST_LOST : SL_FAILED,
                                                    remote->host->ranks.numbers[0], EXIT_FAILURE,
                                                    news, strlen(news)});
    free(news);
    free(noise);
    free(ranks);
}

static void start_parting(struct sl_remote *remote, const char *fault)
{
    remote->state = SL_REMOTE_PARTING;
    remote->fault = fault;
    remote->parted_ns = sl_now_ns() + PARTING_MS * SL_NS_PER_MS;
    if (remote->link.fd >= 0)
        shutdown(remote->link.fd, SHUT_WR);
}

void sl_remote_start(struct sl_remote *remote)
{
    if (sl_carrier_start(remote->plan, remote->host->name, &remote->carrier) != SL_OK) {
        sl_report_failure(&remote->listener, EXIT_FAILURE, "%s", sl_failure_text());
        return;
    }
    remote->state = SL_REMOTE_CALLED;
    remote->link = sl_link_over(remote->carrier.stream);
    struct sl_buffer orders = {0};
    sl_orders_encode(remote->plan, &remote->host->ranks, &orders);
    sl_link_send(&remote->link,
                 (struct sl_link_message){SL_ORDERS, 0, 0, orders.bytes, orders.length});
    sl_buffer_clear(&orders);
}

void sl_remote_tell(struct sl_remote *remote, struct sl_link_message message)
{
    if (remote->state == SL_REMOTE_CALLED && message.kind == SL_END)
        give_up(remote, NULL);
    if (remote->state == SL_REMOTE_CALLED || remote->state == SL_REMOTE_LINKED)
        sl_link_send(&remote->link, message);
    if (remote->state == SL_REMOTE_LINKED && message.kind != SL_PMI_REPLY)
        sl_link_flush(&remote->link);
}

int64_t sl_remote_watch(struct sl_remote *remote, struct pollfd watched[SL_REMOTE_WATCHES])
{
    for (int i = 0; i < SL_REMOTE_WATCHES; i++)
        watched[i] = (struct pollfd){.fd = -1, .events = POLLIN};
    if (remote->state == SL_REMOTE_GONE)
        return SL_NEVER;
    watched[WATCH_LINK].fd = remote->link.fd;
    watched[WATCH_ERRORS].fd = remote->carrier.errors;
    if (remote->state == SL_REMOTE_LINKED) {
        sl_link_flush(&remote->link);
        watched[WATCH_LINK].events |= remote->link.unsent.length ? POLLOUT : 0;
        watched[WATCH_INPUT].fd = remote->input_in_flight ? -1 : remote->input;
    }
    return remote->state == SL_REMOTE_PARTING ? remote->parted_ns : remote->pulse.due_ns;
}

/* Moves all but the last `kept` bytes that were received to the noise. */
static void take_as_noise(struct sl_remote *remote, size_t kept)
{
    struct sl_buffer *received = &remote->link.received;
    size_t length = received->length - SL_MIN(kept, received->length);
    keep_noise(remote, received->bytes, length);
    sl_buffer_consume(received, length);
}

static void await_greeting(struct sl_remote *remote)
{
    struct sl_buffer *received = &remote->link.received;
    const char *start = memrchr(received->bytes, SL_RELAY_GREETING[0], received->length);
    const char *mark =
        memmem(received->bytes, received->length, SL_RELAY_MARK, strlen(SL_RELAY_MARK));
    if (!mark) {
        size_t tail = start ? received->length - (size_t)(start - received->bytes) : 0;
        take_as_noise(remote, tail < strlen(SL_RELAY_MARK) ? tail : 0);
        return;
    }
    sl_buffer_consume(received, (size_t)(mark - received->bytes));
    const char *end = memchr(mark, '\n', received->length);
    if (!end && received->length < GREETING_BYTES)
        return;
    sl_buffer_clear(&remote->noise);
    if (!end || strncmp(mark, SL_RELAY_GREETING, strlen(SL_RELAY_GREETING)) != 0) {
        keep_noise(remote, mark, end ? (size_t)(end - mark) : GREETING_BYTES);
        give_up(remote, "not started, as the Sluice there is not " SL_RELAY_VERSION);
        return;
    }
    sl_buffer_consume(received, strlen(SL_RELAY_GREETING));
    remote->state = SL_REMOTE_LINKED;
    remote->has_greeted = true;
}

static bool is_well_formed(const struct sl_remote *remote, const struct sl_link_message *message)
{
    if (message->length > SL_AGENT_MESSAGE_BYTES)
        return false;
    bool is_its_rank = sl_ranks_find(&remote->host->ranks, message->rank) >= 0;
    switch (message->kind) {
    case SL_OUTPUT:
        return is_its_rank && message->value >= 0 && message->value < SL_STREAM_COUNT;
    case SL_PMI_REQUEST:
    case SL_EXITED:
    case SL_LOGBOOK:
    case SL_PROGRAM_ENDED:
        return is_its_rank;
    case SL_FAILED:
    case SL_INPUT_TAKEN:
    case SL_FAREWELL:
    case SL_BEAT:
        return true;
    default:
        return false;
    }
}

static void take_messages(struct sl_remote *remote)
{
    struct sl_link_message message;
    while (remote->state == SL_REMOTE_LINKED && sl_link_peek(&remote->link, &message)) {
        if (!is_well_formed(remote, &message)) {
            keep_noise(remote, remote->link.received.bytes,
                       SL_MIN(remote->link.received.length, GREETING_BYTES));
            give_up(remote, "lost, as something else there writes to the login's output");
        } else if (!sl_link_next(&remote->link, &message)) {
            return;
        } else if (message.kind == SL_FAREWELL) {
            start_parting(remote, NULL);
        } else if (message.kind == SL_INPUT_TAKEN) {
            remote->input_in_flight = false;
        } else {
            remote->listener.take(remote->listener.context, &message);
        }
    }
}

static void serve_link(struct sl_remote *remote)
{
    if (!sl_link_read(&remote->link)) {
        if (remote->state != SL_REMOTE_PARTING)
            start_parting(remote, remote->state == SL_REMOTE_CALLED
                                      ? "not started"
                                      : "lost, as the relay there or the connection to it ended");
        return;
    }
    if (remote->state == SL_REMOTE_CALLED)
        await_greeting(remote);
    if (remote->state == SL_REMOTE_LINKED)
        remote->pulse.silent_beats = 0;
    take_messages(remote);
    if (remote->state == SL_REMOTE_PARTING)
        sl_buffer_clear(&remote->link.received);
}

static void read_errors(struct sl_remote *remote)
{
    char bytes[4 * SL_KIB];
    ssize_t got = read(remote->carrier.errors, bytes, sizeof bytes);
    if (got > 0)
        keep_noise(remote, bytes, (size_t)got);
    else if (got == 0 || errno != EAGAIN)
        sl_close(&remote->carrier.errors);
}

static void pass_input(struct sl_remote *remote)
{
    static char bytes[INPUT_BYTES];
    ssize_t got = read(remote->input, bytes, sizeof bytes);
    if (got < 0 && errno == EAGAIN)
        return;
    /* The end is never answered, and so nothing is read after it. */
    remote->input_in_flight = true;
    sl_remote_tell(remote, (struct sl_link_message){SL_INPUT, 0, 0, bytes, (size_t)SL_MAX(got, 0)});
}

static void keep_time(struct sl_remote *remote)
{
    int64_t now_ns = sl_now_ns();
    if (remote->state == SL_REMOTE_PARTING) {
        if ((remote->link.fd < 0 && remote->carrier.errors < 0) || now_ns >= remote->parted_ns)
            give_up(remote, remote->fault);
        return;
    }
    if (!sl_pulse_beat(&remote->pulse, remote->plan->peer_timeout_s, now_ns))
        return;
    int silent_beats = remote->pulse.silent_beats;
    if (remote->state == SL_REMOTE_LINKED && silent_beats > SL_BEATS_UNTIL_LOST)
        give_up(remote, "lost, as the host has stopped answering (SLUICE_PEER_TIMEOUT)");
    else if (silent_beats > LOGIN_TIMEOUTS * SL_BEATS_PER_TIMEOUT)
        give_up(remote, "not started, as the login takes too long (SLUICE_PEER_TIMEOUT)");
    else if (remote->link.unsent.length == 0)
        sl_remote_tell(remote, (struct sl_link_message){.kind = SL_BEAT});
}

void sl_remote_serve(struct sl_remote *remote, const struct pollfd watched[SL_REMOTE_WATCHES])
{
    if (remote->state != SL_REMOTE_GONE && watched[WATCH_ERRORS].revents)
        read_errors(remote);
    if (remote->state != SL_REMOTE_GONE && watched[WATCH_LINK].revents & ~POLLOUT)
        serve_link(remote);
    if (remote->state == SL_REMOTE_LINKED && watched[WATCH_INPUT].revents)
        pass_input(remote);
    if (remote->state != SL_REMOTE_GONE)
        keep_time(remote);
}
