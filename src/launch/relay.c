#include "launch/relay.h"

#include "base/memory.h"
#include "launch/crew.h"
#include "launch/orders.h"
#include "launch/process.h"
#include "launch/program.h"
#include "launch/pulse.h"
#include "launch/topology.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <unistd.h>

enum {
    BACKLOG_BYTES = 256 * SL_KIB, /* With more unsent, the agents must wait. */
    ORDERS_TIMEOUT_S = 60         /* Until the orders say how long to wait for the front. */
};

enum { WATCH_READ, WATCH_WRITE, WATCH_INPUT, RELAY_WATCHES };

struct relay {
    struct sl_launch_link link;
    struct sl_pulse pulse;
    char *orders;
    struct sl_plan plan;
    struct sl_heritage heritage;
    struct sl_crew crew;
    struct pollfd *watched; /* The relay's own, and then the crew's. */
    int input_pipe;         /* To rank 0, or -1. */
    struct sl_buffer input;
    bool front_is_stopped; /* By Ctrl-Z, and so cannot beat. */
    bool said_farewell;
};

static void pass_up(void *context, const struct sl_link_message *message)
{
    sl_link_send(&((struct relay *)context)->link, *message);
}

static void tell_front(struct relay *relay, enum sl_message_kind kind)
{
    sl_link_send(&relay->link, (struct sl_link_message){.kind = kind});
}

/* A directory that this host lacks does no harm where -wdir leads away from it. */
static sl_status enter_directory(const struct sl_plan *plan)
{
    if (chdir(plan->directory) == 0)
        return SL_OK;
    for (int i = 0; i < plan->here.count; i++) {
        const char *own =
            plan->programs[sl_plan_application(plan, plan->here.numbers[i])].directory;
        if (!own || *own != '/')
            return sl_fail(SL_ERR_ARG, "cannot work in '%.160s': %s; give -wdir", plan->directory,
                           strerror(errno));
    }
    return SL_OK;
}

static sl_status open_input(struct relay *relay)
{
    int ends[2];
    if (relay->plan.here.numbers[0] != 0)
        return SL_OK;
    if (pipe2(ends, O_CLOEXEC) != 0)
        return sl_fail_errno("cannot start rank 0");
    relay->heritage.input = ends[0];
    relay->input_pipe = ends[1];
    fcntl(relay->input_pipe, F_SETFL, O_NONBLOCK);
    return SL_OK;
}

static sl_status prepare(struct relay *relay, const struct sl_link_message *orders)
{
    struct sl_plan *plan = &relay->plan;
    relay->orders = memcpy(sl_alloc(orders->length + 1), orders->bytes, orders->length);
    if (!sl_orders_decode(relay->orders, orders->length, plan))
        return sl_fail(SL_ERR_OTHER, "the plan of the job arrived damaged");
    sl_status status = enter_directory(plan);
    if (status == SL_OK)
        status = sl_programs_prepare(plan);
    if (status == SL_OK)
        status = sl_topology_fit(plan);
    return status == SL_OK ? open_input(relay) : status;
}

static void start_ranks(struct relay *relay, const struct sl_link_message *orders)
{
    sl_status status = prepare(relay, orders);
    relay->pulse.due_ns = 0;
    if (status != SL_OK) {
        sl_report_failure(&relay->crew.listener, sl_exit_status_for(status), "%s",
                          sl_failure_text());
        return;
    }
    const int ours[] = {relay->link.fd, relay->link.write_fd, relay->input_pipe};
    sl_crew_start(&relay->crew, &relay->heritage, ours, SL_COUNT_OF(ours));
}

static void obey(struct relay *relay, const struct sl_link_message *message)
{
    if (message->kind == SL_SIGNAL && (message->value == SIGTSTP || message->value == SIGCONT))
        relay->front_is_stopped = message->value == SIGTSTP;
    if (message->kind == SL_BEAT)
        relay->front_is_stopped = false;
    else if (message->kind == SL_ORDERS && !relay->orders)
        start_ranks(relay, message);
    else if (message->kind == SL_INPUT && message->length == 0)
        sl_close(&relay->input_pipe);
    else if (message->kind == SL_INPUT)
        sl_buffer_append(&relay->input, message->bytes, message->length);
    else
        sl_crew_tell(&relay->crew, *message);
}

static void pass_input(struct relay *relay)
{
    ssize_t written = write(relay->input_pipe, relay->input.bytes, relay->input.length);
    if (written >= 0)
        sl_buffer_consume(&relay->input, (size_t)written);
    else if (errno != EAGAIN)
        sl_close(&relay->input_pipe);
    if (relay->input.length == 0)
        tell_front(relay, SL_INPUT_TAKEN);
}

static void serve_once(struct relay *relay)
{
    struct sl_launch_link *link = &relay->link;
    sl_link_flush(link);
    bool has_room = link->unsent.length < BACKLOG_BYTES;
    int count = RELAY_WATCHES + (has_room ? relay->crew.agent_count : 0);
    struct pollfd *watched = relay->watched =
        sl_resize(relay->watched, RELAY_WATCHES + (size_t)relay->crew.agent_count, sizeof *watched);
    watched[WATCH_READ] = (struct pollfd){link->fd, POLLIN, 0};
    watched[WATCH_WRITE] = (struct pollfd){link->unsent.length ? link->write_fd : -1, POLLOUT, 0};
    watched[WATCH_INPUT] =
        (struct pollfd){relay->input.length ? relay->input_pipe : -1, POLLOUT, 0};
    sl_crew_watch(&relay->crew, watched + RELAY_WATCHES);
    sl_poll_until(watched, count, relay->pulse.due_ns);

    if (has_room)
        sl_crew_serve(&relay->crew, watched + RELAY_WATCHES);
    if (watched[WATCH_INPUT].revents)
        pass_input(relay);
    if (watched[WATCH_READ].revents && sl_link_read(link))
        for (struct sl_link_message message; sl_link_next(link, &message);)
            obey(relay, &message);
    if (watched[WATCH_READ].revents || relay->front_is_stopped)
        relay->pulse.silent_beats = 0;
}

/* The link leaves the standard streams, where agents would hold it open. */
static bool open_link(struct sl_launch_link *link)
{
    link->fd = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
    link->write_fd = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
    sl_buffer_append(&link->unsent, SL_RELAY_GREETING, strlen(SL_RELAY_GREETING));
    return fcntl(link->fd, F_SETFL, O_NONBLOCK) == 0 &&
           fcntl(link->write_fd, F_SETFL, O_NONBLOCK) == 0 && freopen("/dev/null", "r", stdin) &&
           freopen("/dev/null", "w", stdout);
}

/* A scheduler may send the user's signals to every process of a job. */
static void block_signals(sigset_t *blocked_before)
{
    sigset_t blocked;
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGPIPE);
    sigaddset(&blocked, SIGUSR1);
    sigaddset(&blocked, SIGUSR2);
    sigprocmask(SIG_BLOCK, &blocked, blocked_before);
    signal(SIGCHLD, SIG_DFL);
}

int sl_relay_run(void)
{
    static struct relay relay;
    relay = (struct relay){.plan.peer_timeout_s = ORDERS_TIMEOUT_S,
                           .crew = {.plan = &relay.plan, .listener = {pass_up, &relay}},
                           .input_pipe = -1};
    if (!open_link(&relay.link))
        sl_die("mpiexec cannot use its standard streams: %s", strerror(errno));
    prctl(PR_SET_NAME, "sluice-relay");
    block_signals(&relay.heritage.blocked_signals);
    sl_adopt_orphans();
    while (relay.link.fd >= 0 && relay.pulse.silent_beats <= SL_BEATS_UNTIL_LOST) {
        if (relay.crew.ending && relay.crew.linked_count == 0 && !relay.said_farewell) {
            sl_kill_descendants();
            tell_front(&relay, SL_FAREWELL);
            relay.said_farewell = true;
        }
        serve_once(&relay);
        if (sl_pulse_beat(&relay.pulse, relay.plan.peer_timeout_s, sl_now_ns()) &&
            relay.link.unsent.length == 0)
            tell_front(&relay, SL_BEAT);
    }
    /* An agent that is too new to be found sees its link close when we exit. */
    sl_kill_descendants();
    return relay.said_farewell ? EXIT_SUCCESS : EXIT_FAILURE;
}
