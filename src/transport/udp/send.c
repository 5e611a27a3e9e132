/* A short message is copied, and leaves at once unless it is part of a burst. A long body leaves
 * from the caller's memory, and only what is unacknowledged at its end is copied. Bodies of a
 * train or two that have queued up are copied whole, for full trains save more than that costs. */
#include "transport/udp/send.h"

#include "base/clock.h"
#include "base/copy.h"
#include "transport/udp/cast.h"
#include "transport/udp/output.h"

enum {
    MOST_GATHERED_BYTES = 32 * SL_KIB,
    MOST_INLINE_BYTES = 2 * SL_TRAIN_BYTES,
    /* With this much under way, a message can afford to queue for others to share its trains. */
    PLENTY_BYTES = 4 * SL_TRAIN_BYTES,
    /* An eager send does not wait for the network, as long as no more than this does. */
    MOST_UNSENT_BYTES = 256 * SL_KIB,
    MOST_HELD_BYTES = 16 * SL_MIB, /* By all channels, and then only a little by each. */
    LITTLE_BYTES = 16 * SL_KIB,
    /* An exchange is slower if it changes between sending and receiving at every train. */
    TRAINS_A_TURN = 4
};

static uint32_t polls;
static bool is_gathering, is_minded, awaits_push;

bool sl_udp_end_bursts(void)
{
    bool must_flush = !awaits_push;
    polls++;
    if (is_gathering)
        sl_transport_on_holding(false);
    is_gathering = awaits_push = false;
    return must_flush;
}

bool sl_udp_may_hold_more(const struct sl_udp_channel *channel)
{
    const struct sl_sender *sender = &channel->sender;
    return sender->unsent_bytes < MOST_UNSENT_BYTES &&
           (sl_segments_bytes < MOST_HELD_BYTES || sender->end - sender->acked < LITTLE_BYTES);
}

/* Only if someone will poll soon, whatever the program does. */
static bool may_hold_back(void)
{
    if (!is_gathering)
        is_minded = sl_transport_on_holding(true);
    is_gathering = true;
    return is_minded;
}

static void set_priority(struct sl_udp_channel *channel, uint8_t handler, const void *head)
{
    channel->sender.priority = SL_UNLIKELY(sl_transport_priority_of != NULL)
                                   ? (uint8_t)sl_transport_priority_of(handler, head)
                                   : SL_PRIORITY_NORMAL;
}

void sl_udp_add_head(struct sl_udp_channel *channel, struct sl_frame frame, const void *head,
                     size_t more_bytes)
{
    struct {
        struct sl_frame frame;
        char head[SL_HEAD_BYTES];
    } both;
    both.frame = frame;
    sl_copy_short(both.head, head, frame.head_bytes);
    sl_sender_add_frames(&channel->sender, &both, sizeof frame + frame.head_bytes, more_bytes);
}

static void keep_busy(struct sl_udp_channel *channel)
{
    if (SL_UNLIKELY(!channel->is_busy))
        sl_udp_review(channel, sl_now_ns());
}

/* The channel is busy from now on, even if the socket is full. */
static void send_now(struct sl_udp_channel *channel)
{
    awaits_push = false;
    sl_udp_wake(channel);
    sl_udp_flush();
    keep_busy(channel);
}

static void probe_if_unsure(struct sl_udp_channel *channel)
{
    if (channel->sender.mtu.bytes != channel->sender.mtu.ceiling_bytes)
        sl_udp_probe_path(channel, sl_now_ns());
}

static size_t packets_of_a_train(const struct sl_sender *sender)
{
    return SL_MIN((size_t)SL_TRAIN_BYTES / sender->mtu.bytes, SL_TRAIN_PACKETS);
}

static bool takes_message(const struct sl_udp_channel *channel)
{
    return sl_udp_may_hold_more(channel) && !sl_udp_cast_has_stream(channel);
}

static void send_short(struct sl_udp_channel *channel, struct sl_frame frame, const void *head,
                       const void *body)
{
    struct sl_sender *sender = &channel->sender;
    bool gathers = sl_burst_begin_send(&channel->out.burst, polls) && may_hold_back();
    size_t more_bytes = gathers ? MOST_GATHERED_BYTES : 0;
    set_priority(channel, frame.handler, head);
    sl_udp_add_head(channel, frame, head, frame.body_bytes + more_bytes);
    sl_sender_add_frames(sender, body, frame.body_bytes, more_bytes);
    if (SL_UNLIKELY(sender->unsent_bytes > SL_SAFE_PACKET_BYTES))
        probe_if_unsure(channel);
    if (gathers && sender->unsent_bytes < MOST_GATHERED_BYTES)
        sl_udp_wake(channel);
    else
        send_now(channel);
    sl_burst_end_send(&channel->out.burst);
}

bool sl_udp_try_send(int peer, uint8_t handler, const void *head, size_t head_bytes,
                     const void *body, size_t body_bytes)
{
    if (body_bytes > SL_UDP_SHORT_BYTES)
        return false;
    struct sl_udp_channel *channel = sl_udp_channel_to(peer);
    if (SL_UNLIKELY(sl_udp_peers[peer].has_ended))
        return true;
    if (!takes_message(channel))
        return false;
    struct sl_frame frame = {
        .handler = handler, .head_bytes = (uint8_t)head_bytes, .body_bytes = body_bytes};
    send_short(channel, frame, head, body);
    return true;
}

static struct sl_frame frame_of(const struct sl_outgoing *message)
{
    return (struct sl_frame){.handler = message->handler,
                             .head_bytes = message->head_bytes,
                             .body_bytes = message->body.bytes};
}

static bool push_short(struct sl_udp_channel *channel, struct sl_outgoing *message)
{
    char packed[SL_UDP_SHORT_BYTES];
    struct sl_body *body = &message->body;
    if (!takes_message(channel))
        return false;
    if (body->move)
        body->move(body, 0, packed, body->bytes);
    send_short(channel, frame_of(message), message->head, body->move ? packed : body->start);
    return true;
}

/* Nothing can pass an inline body, so one that may be passed must be able to leave at once. */
static bool could_be_inline(const struct sl_udp_channel *channel, const struct sl_outgoing *message)
{
    const struct sl_body *body = &message->body;
    if (body->move || body->bytes > MOST_INLINE_BYTES || channel->out.is_in_body ||
        channel->cast_out.is_member)
        return false;
    return !message->may_be_passed ||
           sl_sender_room(&channel->sender, sl_now_ns()) >= (int64_t)body->bytes;
}

/* Sends each train as it fills, and leaves the last for the next message. */
static bool push_inline(struct sl_udp_channel *channel, const struct sl_outgoing *message)
{
    struct sl_sender *sender = &channel->sender;
    if (!sl_udp_may_hold_more(channel))
        return false;
    struct sl_frame frame = frame_of(message);
    frame.stripes = SL_UDP_INLINE;
    set_priority(channel, message->handler, message->head);
    probe_if_unsure(channel);
    sl_udp_add_head(channel, frame, message->head, SL_TRAIN_BYTES);
    size_t train_bytes = packets_of_a_train(sender) * sl_sender_payload_bytes(sender);
    for (size_t done = 0, part; done < frame.body_bytes; done += part) {
        part = SL_MIN(frame.body_bytes - done,
                      train_bytes - (size_t)sender->unsent_bytes % train_bytes);
        sl_sender_add_frames(sender, message->body.start + done, part, SL_TRAIN_BYTES);
        if ((size_t)sender->unsent_bytes >= train_bytes)
            send_now(channel);
    }
    if (!may_hold_back()) {
        send_now(channel);
        return true;
    }
    awaits_push = true;
    sl_udp_wake(channel);
    keep_busy(channel);
    return true;
}

/* Of a body that others may pass, only what can leave now is taken: they would wait for the rest.
 */
static bool takes_more(const struct sl_udp_channel *channel, const struct sl_outgoing *message,
                       int64_t now_ns)
{
    const struct sl_sender *sender = &channel->sender;
    if (!sl_udp_may_hold_more(channel))
        return false;
    return !message->may_be_passed || sender->unsent_bytes <= SL_SMALL_SEGMENT_BYTES ||
           (sender->unsent_bytes < SL_TRAIN_BYTES && sl_sender_room(sender, now_ns) > 0);
}

/* A train's worth at most. */
static void add_packets(struct sl_udp_channel *channel, struct sl_outgoing *message, int64_t now_ns)
{
    struct sl_body *body = &message->body;
    size_t most = packets_of_a_train(&channel->sender);
    for (; most > 0 && message->pushed_bytes < body->bytes && takes_more(channel, message, now_ns);
         most--) {
        size_t offset = message->pushed_bytes, bytes = body->bytes - offset;
        char *place =
            sl_sender_add_body(&channel->sender, body->move ? NULL : body->start + offset, &bytes);
        if (body->move)
            body->move(body, offset, place, bytes);
        message->pushed_bytes += bytes;
    }
    channel->sender.has_more = message->pushed_bytes < body->bytes;
}

/* Every few trains of a body that may be passed, the engine takes in acknowledgements: what they
 * cover need not be copied. Any other body goes as far as it can, for its sender may leave. */
static void push_body(struct sl_udp_channel *channel, struct sl_outgoing *message)
{
    for (int trains = 0; !message->may_be_passed || trains < TRAINS_A_TURN; trains++) {
        size_t before = message->pushed_bytes;
        add_packets(channel, message, sl_now_ns());
        send_now(channel);
        if (message->pushed_bytes == before || !channel->sender.has_more)
            return;
    }
}

bool sl_udp_push(int peer, struct sl_outgoing *message)
{
    struct sl_udp_channel *channel = sl_udp_channel_to(peer);
    if (SL_UNLIKELY(sl_udp_peers[peer].has_ended))
        return true;
    if (message->body.bytes <= SL_UDP_SHORT_BYTES)
        return push_short(channel, message);
    if (could_be_inline(channel, message)) {
        if (message->place == SL_QUEUED_BEFORE_MORE)
            return push_inline(channel, message);
        if (message->place == SL_UNQUEUED &&
            channel->sender.end - channel->sender.acked >= PLENTY_BYTES)
            return false;
    }
    if (channel->cast_out.message || !sl_udp_may_hold_more(channel))
        return false;
    set_priority(channel, message->handler, message->head);
    probe_if_unsure(channel);
    if (!channel->out.is_in_body) {
        channel->out.is_in_body = true;
        sl_udp_add_head(channel, frame_of(message), message->head, message->body.bytes);
        if (channel->cast_out.is_member && sl_udp_cast_take(channel, message)) {
            send_now(channel);
            return false;
        }
    }
    push_body(channel, message);
    if (channel->sender.has_more)
        return false;
    sl_sender_settle(&channel->sender);
    channel->out.is_in_body = false;
    return true;
}
