#include "launch/desk.h"

#include "base/own_user.h"
#include "base/scribe.h"
#include "launch/copies.h"
#include "launch/process.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

socklen_t sl_desk_address(pid_t front, struct sockaddr_un *address)
{
    *address = (struct sockaddr_un){.sun_family = AF_UNIX};
    int length = snprintf(address->sun_path + 1, sizeof address->sun_path - 1,
                          SL_DESK_PREFIX "%u-%d", geteuid(), front);
    return (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + (size_t)length);
}

void sl_desk_open(struct sl_desk *desk)
{
    for (int i = 0; i < SL_DESK_VISITORS; i++)
        desk->visitors[i].link = sl_link_over(-1);
    desk->failure.link = sl_link_over(-1);
    struct sockaddr_un address;
    socklen_t length = sl_desk_address(getpid(), &address);
    desk->door = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (bind(desk->door, (struct sockaddr *)&address, length) != 0 ||
        listen(desk->door, SOMAXCONN) != 0)
        sl_close(&desk->door);
}

void sl_desk_watch(struct sl_desk *desk, struct pollfd watched[SL_DESK_WATCHES])
{
    for (int i = 0; i < SL_DESK_VISITORS; i++) {
        struct sl_launch_link *link = &desk->visitors[i].link;
        sl_link_flush(link);
        if (desk->visitors[i].answer_count == desk->rank_count && link->unsent.length == 0)
            sl_link_close(link);
        watched[i] = (struct pollfd){link->fd, POLLIN | (link->unsent.length ? POLLOUT : 0), 0};
    }
    watched[SL_DESK_VISITORS] = (struct pollfd){desk->door, POLLIN, 0};
}

static void ask(struct sl_desk *desk, struct sl_desk_visitor *visitor, enum sl_message_kind kind)
{
    visitor->question = desk->question_count = desk->question_count % INT32_MAX + 1;
    desk->agents.take(desk->agents.context,
                      &(struct sl_link_message){.kind = kind, .value = visitor->question});
}

static void listen_to(struct sl_desk *desk, struct sl_desk_visitor *visitor)
{
    struct sl_link_message question;
    if (!sl_link_read(&visitor->link) || !sl_link_peek(&visitor->link, &question))
        return;
    sl_buffer_clear(&visitor->link.received);
    if (!visitor->question && (question.kind == SL_ASK || question.kind == SL_ASK_ALL))
        ask(desk, visitor, question.kind);
    else
        sl_link_close(&visitor->link);
}

/* When all are taken, one visitor after another loses its seat: it may have been stopped. */
static struct sl_desk_visitor *find_seat(struct sl_desk *desk)
{
    for (int i = 0; i < SL_DESK_VISITORS; i++)
        if (desk->visitors[i].link.fd < 0)
            return &desk->visitors[i];
    desk->next_seat = (desk->next_seat + 1) % SL_DESK_VISITORS;
    sl_link_close(&desk->visitors[desk->next_seat].link);
    return &desk->visitors[desk->next_seat];
}

static void admit(struct sl_desk *desk)
{
    int fd = accept4(desk->door, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);
    if (fd < 0 && (errno == EMFILE || errno == ENFILE))
        sl_close(&desk->door);
    else if (fd >= 0 && !sl_peer_is_own_user(fd))
        close(fd);
    else if (fd >= 0)
        *find_seat(desk) = (struct sl_desk_visitor){.link = sl_link_over(fd)};
}

void sl_desk_serve(struct sl_desk *desk, const struct pollfd watched[SL_DESK_WATCHES])
{
    for (int i = 0; i < SL_DESK_VISITORS; i++)
        if (watched[i].revents & ~POLLOUT)
            listen_to(desk, &desk->visitors[i]);
    if (watched[SL_DESK_VISITORS].revents)
        admit(desk);
}

static void offer(struct sl_desk_visitor *visitor, const struct sl_link_message *message)
{
    if (visitor->question != message->value)
        return;
    sl_link_send(&visitor->link, *message);
    visitor->answer_count += message->length == 0;
}

void sl_desk_take(struct sl_desk *desk, const struct sl_link_message *message)
{
    for (int i = 0; i < SL_DESK_VISITORS; i++)
        offer(&desk->visitors[i], message);
    offer(&desk->failure, message);
}

/* Ctrl-C is no failure, and neither is an ending of which mpiexec says nothing. */
void sl_desk_note_ending(struct sl_desk *desk, const struct sl_job_outcome *outcome)
{
    if (desk->failure.question || !*outcome->cause || !sl_records_are_wanted() ||
        outcome->exit_status == SL_EXIT_SIGNAL_BASE + SIGINT || outcome->most_inits == 0)
        return;
    desk->failure.link = sl_copies_open_file();
    ask(desk, &desk->failure, SL_ASK);
}

static enum sl_ending ending_of(const struct sl_job_outcome *outcome)
{
    if (!outcome->failed)
        return SL_ENDING_BY_RANK;
    if (outcome->interruption &&
        outcome->exit_status == SL_EXIT_SIGNAL_BASE + outcome->interruption)
        return SL_ENDING_SIGNALLED;
    return outcome->has_timed_out ? SL_ENDING_TIMED_OUT : SL_ENDING_FAILED;
}

void sl_desk_close(struct sl_desk *desk, const struct sl_job_outcome *outcome)
{
    sl_close(&desk->door);
    for (int i = 0; i < SL_DESK_VISITORS; i++)
        sl_link_close(&desk->visitors[i].link);
    int logbooks = desk->failure.answer_count ? sl_copies_to_file(&desk->failure.link) : -1;
    if (logbooks >= 0)
        sl_scribe_run(&(struct sl_scribe_orders){logbooks, 0, ending_of(outcome), outcome->cause});
    sl_link_close(&desk->failure.link);
}
