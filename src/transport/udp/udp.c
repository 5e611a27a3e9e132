/* The transport's life, and the order in which a poll looks at things. */
#include "transport/udp/udp.h"

#include "base/clock.h"
#include "base/settings.h"
#include "boot/roll.h"
#include "transport/udp/cast.h"
#include "transport/udp/group.h"
#include "transport/udp/output.h"
#include "transport/udp/receive.h"
#include "transport/udp/seal.h"
#include "transport/udp/send.h"
#include "transport/udp/watch.h"

#include <poll.h>

enum {
    /* What a timer takes for lost may be in the socket, so timers wait for a poll that finds
     * nothing, or for this many. */
    POLLS_BETWEEN_TICKS = 32,
    FULL_SLEEP_NS = 100 * SL_NS_PER_US,
    MOST_DRAINING_POLLS = 1 << 14, /* More than a socket holds. */
    LAST_BYES = 2
};

static sl_status start(void)
{
    uint16_t port;
    sl_status status = sl_udp_watch_start();
    if (status == SL_OK)
        status = sl_udp_open(&port);
    return status == SL_OK ? sl_udp_channels_start(port) : status;
}

static int open_door(void)
{
    sl_udp_watch_open();
    return sl_udp_fd;
}

static bool hears_group(int64_t now_ns)
{
    return sl_udp_group_fd >= 0 && now_ns < sl_udp_cast_listen_ns;
}

/* The group comes first: a later packet that passed its packets would make them seem lost. */
static bool take_in(int64_t *now_ns)
{
    if (SL_UNLIKELY(sl_udp_group_fd >= 0) && hears_group(sl_now_ns()) &&
        sl_udp_take_in(sl_udp_group_fd, now_ns))
        return true;
    if (sl_udp_take_in(sl_udp_fd, now_ns))
        return true;
    *now_ns = sl_now_ns();
    return false;
}

static bool exchange(int64_t *now_ns)
{
    static unsigned fruitful_polls;
    bool flushes = sl_udp_end_bursts();
    bool has_sent = flushes && sl_udp_has_output() && sl_udp_flush();
    bool has_received = take_in(now_ns);
    if (*now_ns >= sl_udp_due_ns)
        sl_udp_run_timers(*now_ns, *now_ns,
                          !has_received || ++fruitful_polls % POLLS_BETWEEN_TICKS == 0);
    has_sent |= flushes && sl_udp_has_output() && sl_udp_flush();
    return has_sent || has_received;
}

static bool poll_network(void)
{
    int64_t now_ns;
    bool has_moved = exchange(&now_ns);
    if (SL_UNLIKELY(sl_udp_cast_due_ns != SL_NEVER))
        has_moved |= sl_udp_cast_advance(now_ns);
    if (SL_UNLIKELY(now_ns >= sl_udp_watch_due_ns))
        has_moved |= sl_udp_watch(now_ns);
    return has_moved;
}

/* No data is about to carry what is owed. */
static int64_t limit_sleep(int64_t now_ns, int64_t limit_ns)
{
    sl_udp_run_timers(now_ns, SL_NEVER, false);
    int64_t due_ns = SL_MIN(sl_udp_due_ns, sl_udp_cast_due_ns);
    if (sl_udp_has_output() || (sl_udp_is_full && sl_udp_cast_due_ns != SL_NEVER))
        due_ns = SL_MIN(due_ns, now_ns + (sl_udp_is_full ? FULL_SLEEP_NS : 0));
    return SL_MIN(limit_ns, SL_MAX(due_ns - now_ns, 0));
}

static int prepare_to_sleep(int64_t *limit_ns)
{
    int64_t now_ns = sl_now_ns();
    sl_udp_sleep_end_ns = 0;
    sl_udp_watch_limit_sleep(now_ns, limit_ns);
    *limit_ns = limit_sleep(now_ns, *limit_ns);
    sl_udp_sleep_end_ns = now_ns + *limit_ns;
    return hears_group(now_ns) ? sl_udp_both_fd : sl_udp_fd;
}

static struct sl_udp_channel *channel_of(struct sl_link *link)
{
    return SL_CONTAINER_OF(link, struct sl_udp_channel, link);
}

static bool is_sending(void)
{
    for (struct sl_link *link = sl_udp_channels.first; link; link = link->next)
        if (channel_of(link)->sender.segments.first)
            return true;
    return false;
}

static bool describe(struct sl_logged_connection *logged)
{
    const struct sl_udp_peer *peer = &sl_udp_peers[logged->peer];
    const struct sl_udp_channel *channel = peer->channel;
    bool is_heard = peer->address.any.sa_family;
    logged->state = peer->has_ended ? SL_LINK_ENDED : is_heard ? SL_LINK_OPEN : SL_LINK_CONNECTING;
    logged->unsent_bytes = channel ? (int64_t)(channel->sender.end - channel->sender.acked) : 0;
    return channel || is_heard || peer->has_ended;
}

static bool try_bury(int peer)
{
    int64_t now_ns;
    for (int i = 0; i < MOST_DRAINING_POLLS && take_in(&now_ns); i++)
        continue;
    if (!sl_udp_watch_try_bury(peer))
        return false;
    sl_udp_end_peer(peer);
    if (sl_udp_peers[peer].channel)
        sl_udp_close_channel(sl_udp_peers[peer].channel);
    return true;
}

/* A body that is unfinished now is one that nothing will receive, and its memory may be gone. */
static void blank_loans(void)
{
    static const char zeros[SL_LARGEST_PACKET_BYTES];
    for (struct sl_link *link = sl_udp_channels.first; link; link = link->next) {
        sl_udp_cast_forget(channel_of(link));
        for (struct sl_link *each = channel_of(link)->sender.segments.first; each;
             each = each->next) {
            struct sl_data_segment *segment = SL_CONTAINER_OF(each, struct sl_data_segment, link);
            segment->loan = segment->loan ? zeros : NULL;
        }
    }
}

static void end_refusers(void)
{
    for (union sl_address address; sl_udp_take_refusal(&address);)
        for (struct sl_link *link = sl_udp_channels.first; link; link = link->next)
            if (sl_is_same_endpoint(&address, channel_of(link)->address))
                sl_udp_end_peer(channel_of(link)->peer);
}

/* A peer may still need this rank's last ballot. It is awaited until it has acknowledged that, has
 * said that it needs nothing, or has closed its socket. */
static void linger(void)
{
    int64_t now_ns = sl_now_ns();
    for (int64_t end_ns = now_ns + sl_patience_ns(); is_sending() && now_ns < end_ns;) {
        end_refusers();
        if (exchange(&now_ns) || !is_sending())
            continue;
        int64_t sleep_ns = limit_sleep(now_ns, SL_NS_PER_S - 1);
        ppoll(&(struct pollfd){.fd = sl_udp_fd, .events = POLLIN}, 1,
              &(struct timespec){.tv_nsec = sleep_ns}, NULL);
    }
}

static void say_bye(bool to_all)
{
    for (int peer = 0; peer < sl_job.size; peer++)
        if (sl_udp_peers[peer].address.any.sa_family && (to_all || sl_udp_peers[peer].channel))
            sl_udp_say_bye(peer);
}

static void stop(void)
{
    if (sl_udp_peers) {
        sl_udp_end_bursts();
        sl_udp_stop_delivering();
        blank_loans();
        say_bye(true);
        /* Under --survive the launcher counts the ballots. */
        if (!sl_roll)
            linger();
        for (int i = 0; i < LAST_BYES; i++)
            say_bye(false);
        sl_udp_channels_stop();
        sl_udp_group_leave();
        sl_udp_close();
    }
    sl_udp_forget_keys();
    sl_udp_watch_stop();
}

const struct sl_network sl_udp_network = {
    .start = start,
    .open_door = open_door,
    .stop = stop,
    .try_send = sl_udp_try_send,
    .push = sl_udp_push,
    .poll = poll_network,
    .prepare_to_sleep = prepare_to_sleep,
    .is_sending = is_sending,
    .describe = describe,
    .try_bury = try_bury,
    .expect_copy = sl_udp_cast_expect,
    .lets_short_pass = true,
};
