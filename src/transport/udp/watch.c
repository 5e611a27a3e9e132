#include "transport/udp/watch.h"

#include "base/clock.h"
#include "base/settings.h"
#include "transport/tcp/dial.h"
#include "transport/tcp/tcp.h"
#include "transport/udp/channel.h"

#include <stdio.h>

enum {
    TCP_PERIOD_NS = 2 * SL_NS_PER_MS,
    CHECK_PERIOD_NS = SL_NS_PER_S / 4,
    CHECKS_UNTIL_IDLE = 4,
    /* Knocking begins after this part of the patience, and TCP then takes all of it. */
    PARTS_OF_PATIENCE = 8,
    ANSWERS_AS_PROOF = 4
};

int64_t sl_udp_watch_due_ns;

static bool has_tcp;
static int64_t check_due_ns;
static unsigned checks;

static bool knock(int peer, uint64_t is_answer)
{
    return sl_tcp_network.try_send(peer, SL_HANDLER_UDP, &is_answer, sizeof is_answer, NULL, 0);
}

static struct sl_sink *on_knock(int peer, const void *head, const void *whole_body SL_UNUSED,
                                size_t body_bytes SL_UNUSED)
{
    struct sl_udp_channel *channel = sl_is_outsider(peer) ? NULL : sl_udp_peers[peer].channel;
    if (!*(const uint64_t *)head) {
        knock(peer, true);
    } else if (channel) {
        channel->silence.answers += channel->silence.has_knocked;
        channel->silence.has_knocked = false;
    }
    return NULL;
}

sl_status sl_udp_watch_start(void)
{
    sl_handlers[SL_HANDLER_UDP] = on_knock;
    has_tcp = sl_job.host_count > 1;
    return has_tcp ? sl_tcp_network.start() : SL_OK;
}

void sl_udp_watch_open(void)
{
    if (has_tcp && sl_first_rank_on(sl_job.host_of[sl_job.rank]) == sl_job.rank)
        sl_seek_next_host();
}

void sl_udp_watch_stop(void)
{
    if (has_tcp)
        sl_tcp_network.stop();
    has_tcp = false;
}

bool sl_udp_watch_try_bury(int peer)
{
    return !has_tcp || sl_tcp_network.try_bury(peer);
}

static void report_filter(struct sl_udp_channel *channel)
{
    char cause[SL_FAILURE_TEXT_BYTES], text[SL_ADDRESS_TEXT_BYTES];
    snprintf(cause, sizeof cause,
             "it answers over TCP, but not on its UDP port %u at %s; a firewall may be in the way",
             ntohs(channel->address->v4.sin_port), sl_address_text(channel->address, text));
    sl_network_doubt(channel->peer, cause);
    channel->silence.answers = 0;
}

/* Silence is counted in checks, not by the clock, so time that this rank is away does not count. */
static void check_silence(struct sl_udp_channel *channel)
{
    const struct sl_sender *sender = &channel->sender;
    uint64_t progress = sender->acked + (uint64_t)sender->ack.stamp_ns;
    if (sender->timeouts == 0 || progress != channel->silence.progress) {
        channel->silence.progress = progress;
        channel->silence.ns = channel->silence.answers = 0;
        return;
    }
    channel->silence.ns += CHECK_PERIOD_NS;
    if (channel->silence.ns >= sl_patience_ns() && channel->silence.answers >= ANSWERS_AS_PROOF)
        report_filter(channel);
    if (channel->silence.ns >= sl_patience_ns() / PARTS_OF_PATIENCE &&
        !channel->silence.has_knocked)
        channel->silence.has_knocked = knock(channel->peer, false);
}

static void check(int64_t now_ns)
{
    check_due_ns = now_ns + CHECK_PERIOD_NS;
    sl_udp_compare_clocks();
    sl_network_check_doubts(now_ns);
    for (struct sl_link *link = sl_udp_busy.first; has_tcp && link; link = link->next)
        check_silence(SL_CONTAINER_OF(link, struct sl_udp_channel, busy_link));
    if (++checks % CHECKS_UNTIL_IDLE == 0)
        sl_udp_close_idle_channels();
}

bool sl_udp_watch(int64_t now_ns)
{
    if (now_ns >= check_due_ns)
        check(now_ns);
    bool has_moved = has_tcp && sl_tcp_network.poll();
    sl_udp_watch_due_ns = has_moved ? now_ns : has_tcp ? now_ns + TCP_PERIOD_NS : check_due_ns;
    return has_moved;
}

void sl_udp_watch_limit_sleep(int64_t now_ns, int64_t *limit_ns)
{
    if (has_tcp || sl_udp_channels.first)
        *limit_ns = SL_MIN(*limit_ns, SL_MAX(check_due_ns - now_ns, 0));
}
