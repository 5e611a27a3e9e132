#include "transport/udp/cast.h"

#include "base/clock.h"
#include "base/counters.h"
#include "transport/udp/group.h"
#include "transport/udp/output.h"
#include "transport/udp/seal.h"
#include "transport/udp/send.h"

enum {
    MOST_MEMBERS = 256,
    /* A late member is awaited for about as long as a copy of its own would take at 1 Gb/s. */
    LEAST_WAIT_NS = 5 * SL_NS_PER_MS,
    WAIT_NS_A_BYTE = 8,
    STALL_NS = SL_NS_PER_S / 2,
    LISTEN_NS = 2 * STALL_NS,
    PROBE_PERIOD_NS = 20 * SL_NS_PER_MS,
    MOST_UNHEARD = 3 /* Casts in a row, after which a member is probed anew. */
};

int64_t sl_udp_cast_due_ns = SL_NEVER, sl_udp_cast_listen_ns;

static struct {
    enum { GATHERING, ANNOUNCED, FLOWING } phase;
    const char *start;
    size_t bytes, sent_bytes;
    uint64_t id;
    int count, arrived;
    struct sl_udp_channel *members[MOST_MEMBERS];
} cast;

static void release(struct sl_udp_channel *member)
{
    member->cast_out.is_member = false;
    member->cast_out.message = NULL;
}

static void end_cast(void)
{
    for (int i = 0; i < cast.count; i++)
        release(cast.members[i]);
    cast.count = cast.arrived = 0;
    cast.phase = GATHERING;
    sl_udp_cast_due_ns = SL_NEVER;
}

void sl_udp_cast_forget(const struct sl_udp_channel *channel)
{
    if (channel->cast_out.is_member)
        end_cast();
}

bool sl_udp_cast_has_stream(const struct sl_udp_channel *channel)
{
    return channel->cast_out.is_member && cast.phase != GATHERING;
}

/* Probing: a peer is asked to join, and when it answers, an empty packet goes to the group. */

static void probe(struct sl_udp_channel *channel, int64_t now_ns)
{
    if (now_ns < channel->cast_out.probe_at_ns)
        return;
    channel->cast_out.probe_at_ns = now_ns + PROBE_PERIOD_NS;
    channel->cast_out.awaits_join = true;
    sl_udp_ask(channel, SL_PACKET_JOIN, SL_HEADER_BYTES);
}

static void seal(struct sl_packet_header *header, const char *payload, size_t bytes)
{
    header->from = sl_job.rank;
    header->kind = SL_PACKET_CAST;
    header->tag = sl_udp_tag(header, SL_TO_GROUP, NULL, payload, bytes);
}

void sl_udp_cast_on_ack(struct sl_udp_channel *channel, bool hears_casts)
{
    if (hears_casts) {
        sl_udp_peers[channel->peer].hears_casts = true;
        channel->cast_out.unheard = 0;
    } else if (channel->cast_out.awaits_join) {
        sl_udp_find_route(channel);
        struct sl_packet_header header = {.stamp_ns = sl_udp_stamp(sl_now_ns())};
        seal(&header, NULL, 0);
        if (channel->source.s_addr)
            sl_udp_send(&(struct sl_train){sl_udp_group_on(channel->source),
                                           &(struct iovec){&header, sizeof header}, 1, 0,
                                           SL_PRIORITY_NORMAL},
                        1);
    }
    channel->cast_out.awaits_join = false;
}

/* Gathering */

static bool fits_cast(const struct sl_udp_channel *channel, const char *start, size_t bytes)
{
    return cast.count == 0 ||
           (cast.phase == GATHERING && cast.count < MOST_MEMBERS && cast.start == start &&
            cast.bytes == bytes && !channel->cast_out.is_member &&
            cast.members[0]->source.s_addr == channel->source.s_addr);
}

void sl_udp_cast_expect(int peer, const char *start, size_t bytes)
{
    bool is_here = sl_job.host_of[peer] == sl_job.host_of[sl_job.rank];
    if (bytes <= SL_UDP_SHORT_BYTES || (is_here && sl_job.host_count > 1))
        return;
    struct sl_udp_channel *channel = sl_udp_channel_to(peer);
    struct sl_udp_peer *known = &sl_udp_peers[peer];
    int64_t now_ns = sl_now_ns();
    if (known->has_ended)
        return;
    known->hears_casts &= channel->cast_out.unheard < MOST_UNHEARD;
    if (!known->hears_casts) {
        probe(channel, now_ns);
        return;
    }
    sl_udp_find_route(channel);
    if (!channel->source.s_addr || !fits_cast(channel, start, bytes))
        return;
    cast.start = start;
    cast.bytes = bytes;
    cast.members[cast.count++] = channel;
    channel->cast_out.is_member = true;
    sl_udp_cast_due_ns = now_ns + STALL_NS;
}

bool sl_udp_cast_take(struct sl_udp_channel *channel, struct sl_outgoing *message)
{
    const struct sl_body *body = &message->body;
    if (body->move || body->start != cast.start || body->bytes != cast.bytes)
        return false;
    channel->cast_out.message = message;
    channel->sender.has_more = true;
    if (cast.arrived++ == 0)
        sl_udp_cast_due_ns =
            sl_now_ns() + SL_MIN(LEAST_WAIT_NS + (int64_t)cast.bytes * WAIT_NS_A_BYTE, STALL_NS);
    return true;
}

static void drop_latecomers(void)
{
    int count = cast.count;
    cast.count = 0;
    for (int i = 0; i < count; i++) {
        if (cast.members[i]->cast_out.message)
            cast.members[cast.count++] = cast.members[i];
        else
            release(cast.members[i]);
    }
}

static void announce(int64_t now_ns)
{
    cast.phase = ANNOUNCED;
    cast.id = (uint64_t)sl_udp_stamp(now_ns);
    cast.sent_bytes = 0;
    sl_udp_cast_due_ns = now_ns + STALL_NS;
    struct sl_frame frame = {.handler = SL_HANDLER_UDP, .head_bytes = sizeof cast.id};
    for (int i = 0; i < cast.count; i++) {
        struct sl_udp_channel *member = cast.members[i];
        member->cast_out.unheard++;
        sl_udp_add_head(member, frame, &cast.id, 0);
        sl_sender_want_ack(&member->sender);
        sl_udp_wake(member);
        sl_udp_review(member, now_ns);
    }
}

/* Flowing */

static bool is_announcement_known(void)
{
    for (int i = 0; i < cast.count; i++)
        if (cast.members[i]->sender.segments.first)
            return false;
    return true;
}

static bool all_have_room(int64_t now_ns)
{
    for (int i = 0; i < cast.count; i++)
        if (sl_sender_room(&cast.members[i]->sender, now_ns) <= 0 ||
            !sl_udp_may_hold_more(cast.members[i]))
            return false;
    return true;
}

/* Books the next bytes with every member, and gives the header that they go under. */
static struct sl_packet_header book(size_t bytes, int64_t now_ns)
{
    struct sl_packet_header header = {
        .stamp_ns = sl_udp_stamp(now_ns), .offset = cast.sent_bytes, .cast = cast.id};
    const char *payload = cast.start + cast.sent_bytes;
    cast.sent_bytes += bytes;
    for (int i = 0; i < cast.count; i++) {
        struct sl_sender *sender = &cast.members[i]->sender;
        sl_sender_add_body(sender, payload, &bytes);
        struct sl_data_segment *segment = sender->unsent;
        sender->has_more = cast.sent_bytes < cast.bytes;
        if (!sender->has_more || !sl_udp_may_hold_more(cast.members[i]))
            sl_sender_want_ack(sender);
        sl_sender_emit(sender, segment, header.stamp_ns);
        header.flags |= segment->header.flags;
        cast.members[i]->cast_out.message->pushed_bytes = cast.sent_bytes;
    }
    /* All answer the one that asks. Were each to ask in its turn, the root would be swamped. */
    for (int i = 0; header.flags & SL_PACKET_WANTS_ACK && i < cast.count; i++)
        sl_sender_note_ack_wanted(&cast.members[i]->sender);
    seal(&header, payload, bytes);
    return header;
}

static bool send_train(int64_t now_ns)
{
    struct sl_packet_header headers[SL_TRAIN_PACKETS];
    struct iovec parts[2 * SL_TRAIN_PACKETS];
    size_t stride = SL_LARGEST_PACKET_BYTES, count = 0;
    for (int i = 0; i < cast.count; i++)
        stride = SL_MIN(stride, sl_sender_payload_bytes(&cast.members[i]->sender));
    size_t most = SL_MIN(SL_TRAIN_BYTES / (SL_HEADER_BYTES + stride), (size_t)sl_udp_most_packets);
    for (; count < most && cast.sent_bytes < cast.bytes && all_have_room(now_ns); count++) {
        size_t bytes = SL_MIN(stride, cast.bytes - cast.sent_bytes);
        parts[2 * count] = (struct iovec){&headers[count], SL_HEADER_BYTES};
        parts[2 * count + 1] = (struct iovec){(void *)(cast.start + cast.sent_bytes), bytes};
        headers[count] = book(bytes, now_ns);
        sl_count_up(SL_BYTES_MULTICAST, bytes);
    }
    if (count == 0)
        return false;
    struct sl_train train = {sl_udp_group_on(cast.members[0]->source), parts, 2 * count,
                             count > 1 ? (uint16_t)(SL_HEADER_BYTES + stride) : 0,
                             cast.members[0]->sender.priority};
    sl_udp_send(&train, 1);
    for (int i = 0; i < cast.count; i++)
        sl_udp_review(cast.members[i], now_ns);
    return true;
}

bool sl_udp_cast_advance(int64_t now_ns)
{
    bool is_late = now_ns >= sl_udp_cast_due_ns;
    if (cast.phase == GATHERING) {
        if (cast.arrived < cast.count && !is_late)
            return false;
        drop_latecomers();
        if (cast.count > 1)
            announce(now_ns);
        else
            end_cast();
        return true;
    }
    if (cast.phase == ANNOUNCED && is_announcement_known())
        cast.phase = FLOWING;
    bool has_sent =
        cast.phase == FLOWING && all_have_room(now_ns) && sl_udp_has_space() && send_train(now_ns);
    if (has_sent)
        sl_udp_cast_due_ns = now_ns + STALL_NS;
    if (has_sent ? cast.sent_bytes == cast.bytes : is_late)
        end_cast();
    return has_sent || is_late;
}

/* A member's side */

void sl_udp_cast_join(struct sl_udp_channel *channel, int64_t now_ns)
{
    sl_udp_find_route(channel);
    if (channel->source.s_addr)
        sl_udp_group_join(channel->source);
    sl_udp_cast_listen_ns = now_ns + LISTEN_NS;
}

/* It is the last thing in the stream until the cast is over. */
void sl_udp_cast_on_announcement(struct sl_udp_channel *channel, uint64_t id)
{
    channel->cast_in.id = id;
    channel->cast_in.offset = channel->receiver.delivered;
    sl_udp_cast_listen_ns = sl_now_ns() + LISTEN_NS;
}

bool sl_udp_cast_translate(struct sl_udp_channel *channel, struct sl_packet *packet, int64_t now_ns)
{
    struct sl_packet_header *header = &packet->header;
    bool is_probe = packet->payload_bytes == 0;
    if (channel->search || (is_probe ? header->stamp_ns <= channel->cast_in.probe_stamp_ns
                                     : header->cast != channel->cast_in.id))
        return false;
    channel->cast_in.was_heard = true;
    if (is_probe) {
        channel->cast_in.probe_stamp_ns = header->stamp_ns;
        sl_receiver_owe_ack(&channel->receiver, true, now_ns);
        sl_udp_review(channel, now_ns);
        return false;
    }
    header->offset += channel->cast_in.offset;
    sl_udp_cast_listen_ns = now_ns + LISTEN_NS;
    return true;
}
