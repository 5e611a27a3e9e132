#include "transport/udp/channel.h"

#include "base/clock.h"
#include "base/events.h"
#include "base/memory.h"
#include "base/settings.h"
#include "transport/udp/cast.h"
#include "transport/udp/output.h"
#include "transport/udp/receive.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CONTACT_TOPIC "udp"

enum {
    TERMS_BYTES = 16,
    STAGGER_NS = 100 * SL_NS_PER_MS,
    MOST_EARLY_BYTES = 8 * SL_MIB,
    UNKNOWN_MEGABITS = 100000,
    BYTES_A_MEGABIT = 125000,
};

_Static_assert(sizeof(struct sl_udp_peer) <= SL_CACHE_LINE, "an idle peer costs little");

struct sl_udp_search {
    struct sl_candidates candidates;
    int tried;
    int64_t next_ns;
};

struct sl_udp_peer *sl_udp_peers;
struct sl_list sl_udp_channels, sl_udp_busy;
struct sl_intake sl_udp_intake;
int64_t sl_udp_due_ns, sl_udp_sleep_end_ns;

enum sl_controller sl_udp_controller(void)
{
    static const enum sl_controller controllers[] = {
        [SL_CONGESTION_SWIFT] = SL_SWIFT, [SL_CONGESTION_DCTCP] = SL_DCTCP,
        [SL_CONGESTION_DCQCN] = SL_DCQCN, [SL_CONGESTION_MVCM] = SL_MVCM,
        [SL_CONGESTION_RLCC] = SL_RLCC,   [SL_CONGESTION_NONE] = SL_UNCONTROLLED};
    return controllers[sl_settings.congestion];
}

/* What two ranks must agree on, or each would drop the other's packets as a stranger's. */
static size_t write_terms(char terms[TERMS_BYTES])
{
    return (size_t)snprintf(terms, TERMS_BYTES, "%d.%d/", SL_PACKET_VERSION,
                            (int)sl_settings.authenticate);
}

sl_status sl_udp_channels_start(uint16_t port)
{
    sl_udp_peers = sl_alloc_zeroed((size_t)sl_job.size, sizeof *sl_udp_peers);
    sl_udp_intake = (struct sl_intake){.budget_bytes = sl_udp_capacity_bytes(),
                                       .most_early_bytes = MOST_EARLY_BYTES,
                                       .deliver = sl_udp_deliver};
    sl_udp_due_ns = SL_NEVER;
    char value[TERMS_BYTES + SL_CONTACT_BYTES];
    sl_contact_format(port, value + write_terms(value), SL_CONTACT_BYTES);
    return sl_boot_put_own(CONTACT_TOPIC, value);
}

void sl_udp_channels_stop(void)
{
    while (sl_udp_channels.first)
        sl_udp_close_channel(SL_CONTAINER_OF(sl_udp_channels.first, struct sl_udp_channel, link));
    sl_segments_trim();
    free(sl_udp_peers);
    sl_udp_peers = NULL;
}

static sl_status look_up(int peer, struct sl_candidates *candidates)
{
    char value[SL_BOOT_VALUE_BYTES], terms[TERMS_BYTES];
    if (sl_boot_get_of(peer, CONTACT_TOPIC, value) != SL_OK)
        return SL_ERR_OTHER;
    size_t length = write_terms(terms);
    if (strncmp(value, terms, length) != 0)
        return sl_fail(SL_ERR_OTHER, "it has another SLUICE_AUTHENTICATE, or another Sluice");
    return sl_contact_resolve(value + length, candidates);
}

/* A rank that died early has no address. */
static void begin_search(struct sl_udp_channel *channel)
{
    struct sl_udp_search *search = channel->search = sl_alloc_zeroed(1, sizeof *search);
    channel->address = &search->candidates.of[0].address;
    search->next_ns = sl_now_ns() + STAGGER_NS;
    if (look_up(channel->peer, &search->candidates) != SL_OK) {
        sl_network_doubt(channel->peer, sl_failure_text());
        sl_udp_peers[channel->peer].has_ended = true;
    }
}

void sl_udp_search_further(struct sl_udp_channel *channel, int64_t now_ns)
{
    struct sl_udp_search *search = channel->search;
    if (now_ns >= search->next_ns)
        channel->address =
            &search->candidates.of[++search->tried % search->candidates.count].address;
}

void sl_udp_end_search(struct sl_udp_channel *channel, const union sl_address *from)
{
    sl_event_raise((struct sl_event){SL_EVENT_CONNECTED, {channel->peer}});
    sl_udp_peers[channel->peer].address = *from;
    channel->address = &sl_udp_peers[channel->peer].address;
    free(channel->search);
    channel->search = NULL;
}

struct sl_udp_channel *sl_udp_open_channel(int peer, const union sl_address *from)
{
    struct sl_udp_peer *known = &sl_udp_peers[peer];
    struct sl_udp_channel *channel = known->channel = sl_alloc(sizeof *channel);
    *channel = (struct sl_udp_channel){
        .peer = peer,
        .was_used = true,
        .address = &known->address,
        .receiver = {.delivered = known->delivered, .newest_stamp_ns = known->newest_stamp_ns},
        .cast_in.probe_stamp_ns = known->newest_stamp_ns,
        .in.priority = SL_PRIORITY_NORMAL};
    sl_list_append(&sl_udp_channels, &channel->link);
    int64_t megabits = sl_addresses_megabits();
    struct sl_sender_terms terms = {
        .offset = known->sent,
        .controller = sl_udp_controller(),
        .line_bytes_per_s = (megabits ? megabits : UNKNOWN_MEGABITS) * BYTES_A_MEGABIT,
        .base_rtt_ns = (int64_t)known->base_rtt_us * SL_NS_PER_US,
        .packet_bytes = known->packet_bytes ? known->packet_bytes : SL_SAFE_PACKET_BYTES};
    sl_sender_open(&channel->sender, &terms, sl_now_ns());
    channel->sender.ack.stamp_ns = known->newest_stamp_ns;
    if (!known->address.any.sa_family && from)
        sl_udp_end_search(channel, from);
    else if (!known->address.any.sa_family)
        begin_search(channel);
    return channel;
}

void sl_udp_find_route(struct sl_udp_channel *channel)
{
    if (channel->sender.mtu.ceiling_bytes || channel->search)
        return;
    struct sl_udp_route route = sl_udp_route_to(channel->address);
    channel->sender.mtu.ceiling_bytes = SL_MAX(route.packet_bytes, SL_SAFE_PACKET_BYTES);
    channel->source = route.source;
}

static void set_busy(struct sl_udp_channel *channel, bool is_busy)
{
    if (is_busy == channel->is_busy)
        return;
    channel->is_busy = is_busy;
    if (!is_busy)
        sl_list_remove(&sl_udp_busy, &channel->busy_link);
    if (!sl_udp_busy.first)
        sl_transport_on_holding(is_busy);
    if (is_busy)
        sl_list_append(&sl_udp_busy, &channel->busy_link);
}

void sl_udp_review(struct sl_udp_channel *channel, int64_t now_ns)
{
    int64_t ack_at_ns = channel->receiver.ack_at_ns;
    int64_t due_ns =
        SL_MIN(sl_sender_due_ns(&channel->sender, now_ns), ack_at_ns ? ack_at_ns : SL_NEVER);
    sl_udp_due_ns = SL_MIN(sl_udp_due_ns, due_ns);
    channel->was_used = true;
    if (SL_UNLIKELY(sl_sender_is_held_back(&channel->sender, now_ns)))
        sl_transport_lull_ends_ns = now_ns + channel->sender.rtt_ns;
    set_busy(channel, channel->sender.segments.first || channel->sender.has_more || ack_at_ns);
    if (SL_UNLIKELY(due_ns < sl_udp_sleep_end_ns)) {
        sl_udp_sleep_end_ns = 0;
        sl_transport_wake();
    }
}

static void drop_output(struct sl_udp_channel *channel)
{
    sl_udp_cast_forget(channel);
    sl_udp_rest(channel);
    sl_sender_clear(&channel->sender);
    channel->out.is_in_body = channel->sender.has_more = false;
}

void sl_udp_end_peer(int peer)
{
    struct sl_udp_channel *channel = sl_udp_peers[peer].channel;
    sl_udp_peers[peer].has_ended = true;
    if (channel) {
        drop_output(channel);
        set_busy(channel, channel->receiver.ack_at_ns);
    }
}

void sl_udp_close_channel(struct sl_udp_channel *channel)
{
    const struct sl_sender *sender = &channel->sender;
    struct sl_udp_peer *known = &sl_udp_peers[channel->peer];
    int64_t base_rtt_us = (sender->path.base_rtt_ns + SL_NS_PER_US - 1) / SL_NS_PER_US;
    known->channel = NULL;
    known->sent = sender->end;
    known->delivered = channel->receiver.delivered;
    known->newest_stamp_ns = SL_MAX(channel->receiver.newest_stamp_ns, sender->ack.stamp_ns);
    known->newest_stamp_ns = SL_MAX(known->newest_stamp_ns, channel->cast_in.probe_stamp_ns);
    known->base_rtt_us = sender->has_rtt && base_rtt_us <= UINT16_MAX ? (uint16_t)base_rtt_us : 0;
    known->packet_bytes = sender->mtu.bytes & 0x3fff;
    drop_output(channel);
    sl_receiver_clear(&channel->receiver, &sl_udp_intake);
    set_busy(channel, false);
    sl_list_remove(&sl_udp_channels, &channel->link);
    free(channel->search);
    free(channel);
}

static bool is_between_messages(const struct sl_udp_channel *channel)
{
    return !channel->out.is_in_body && !channel->receiver.early.first &&
           channel->in.reader.filled_bytes == 0 && !sl_missing_bytes(&channel->in.short_body) &&
           !sl_missing_bytes(&channel->in.long_body);
}

void sl_udp_close_idle_channels(void)
{
    for (struct sl_link *link = sl_udp_channels.first; link;) {
        struct sl_udp_channel *channel = SL_CONTAINER_OF(link, struct sl_udp_channel, link);
        link = link->next;
        if (!channel->was_used && !channel->is_busy && is_between_messages(channel))
            sl_udp_close_channel(channel);
        else
            channel->was_used = false;
    }
    if (!sl_udp_channels.first)
        sl_segments_trim();
}
