#include "inspect/live.h"

#include "base/clock.h"
#include "base/own_user.h"
#include "inspect/nearby.h"
#include "launch/desk.h"
#include "launch/process.h"

#include <errno.h>

enum { PATIENCE_S = 3 };

static sl_status say_ended(const struct sl_live_job *job)
{
    return sl_fail(SL_ERR_NAME, "the job of process %d has ended", job->pid);
}

static sl_status call_front(const struct sl_live_job *job, struct sl_launch_link *link)
{
    struct sockaddr_un address;
    socklen_t length = sl_desk_address(job->pid, &address);
    *link = sl_link_over(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
    if (connect(link->fd, (struct sockaddr *)&address, length) != 0)
        return errno == ECONNREFUSED ? say_ended(job)
                                     : sl_fail_errno("cannot reach process %d", job->pid);
    if (!sl_peer_is_own_user(link->fd))
        return sl_fail(SL_ERR_OTHER, "another user answers for process %d", job->pid);
    return SL_OK;
}

static sl_status take_answers(const struct sl_live_job *job, struct sl_launch_link *link,
                              struct sl_inbox *inbox)
{
    bool has_heard = false;
    for (;;) {
        struct pollfd watched = {link->fd, POLLIN, 0};
        int ready = poll(&watched, 1, PATIENCE_S * (SL_NS_PER_S / SL_NS_PER_MS));
        if (ready == 0 && !has_heard)
            return sl_fail(SL_ERR_OTHER, "mpiexec, process %d, does not answer; is it stopped?",
                           job->pid);
        if (ready == 0 || !sl_link_read(link))
            return has_heard ? SL_OK : say_ended(job);
        has_heard |= link->received.length > 0;
        sl_inbox_take(inbox, link);
    }
}

static sl_status ask_front(const struct sl_live_job *job, struct sl_inbox *inbox)
{
    struct sl_launch_link link;
    sl_status status = call_front(job, &link);
    if (status == SL_OK) {
        sl_link_send(&link, (struct sl_link_message){.kind = inbox->reader->wants_peers ? SL_ASK_ALL
                                                                                        : SL_ASK});
        sl_link_flush(&link);
        status = take_answers(job, &link, inbox);
    }
    sl_link_close(&link);
    return status;
}

sl_status sl_live_read(const struct sl_live_job *job, const struct sl_logbook_reader *reader)
{
    struct sl_inbox inbox = {.reader = reader};
    sl_status status = SL_OK;
    if (job->id == 0)
        status = ask_front(job, &inbox);
    else if (sl_nearby_read(job->id, &inbox) == 0)
        status = say_ended(job);
    sl_inbox_release(&inbox);
    if (status == SL_OK && inbox.has_met_stranger)
        return sl_fail(SL_ERR_OTHER,
                       "the job runs another release of Sluice; use that one's tools");
    return status;
}
