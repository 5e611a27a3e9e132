/* From a channel's stream to messages. Its frames are those of transport/frame.h. */
#include "transport/udp/cast.h"
#include "transport/udp/receive.h"

static const char *take_chunk(struct sl_incoming *body, const char *next, const char *end)
{
    size_t bytes = SL_MIN(sl_missing_bytes(body), (size_t)(end - next));
    sl_deliver_chunk(body, next, bytes);
    return next + bytes;
}

static const char *take_frame(struct sl_udp_channel *channel, const char *next, const char *end)
{
    struct sl_frame_reader *reader = &channel->in.reader;
    const struct sl_frame *frame = &reader->frame;
    enum sl_frame_state state = sl_read_frame(reader, &next, end);
    if (state == SL_FRAME_PARTIAL)
        return next;
    bool is_long = frame->body_bytes > SL_UDP_SHORT_BYTES && frame->stripes != SL_UDP_INLINE;
    if (state == SL_FRAME_CORRUPT || !sl_handlers[frame->handler] ||
        frame->stripes > SL_UDP_INLINE || (is_long && sl_missing_bytes(&channel->in.long_body)))
        sl_network_corrupt(channel->peer, "a corrupt frame came from it");
    if (SL_UNLIKELY(frame->handler == SL_HANDLER_UDP)) {
        sl_udp_cast_on_announcement(channel, reader->head[0]);
    } else if (!is_long && frame->body_bytes <= (size_t)(end - next)) {
        sl_deliver_whole(channel->peer, frame->handler, reader->head, next, frame->body_bytes);
        next += frame->body_bytes;
    } else {
        sl_deliver_head(is_long ? &channel->in.long_body : &channel->in.short_body, channel->peer,
                        frame->handler, reader->head, frame->body_bytes);
    }
    return next;
}

static void take_body(struct sl_udp_channel *channel, const char *bytes, size_t count)
{
    struct sl_incoming *body = &channel->in.long_body;
    char *place = NULL;
    if (count > sl_missing_bytes(body))
        sl_network_corrupt(channel->peer, "it sent more of a body than it had announced");
    if (sl_deliver_room(body, &place) >= count && place == bytes)
        sl_deliver_placed(body, count);
    else
        sl_deliver_chunk(body, bytes, count);
}

void sl_udp_deliver(struct sl_receiver *receiver, const char *payload, size_t framed_bytes,
                    size_t bytes)
{
    struct sl_udp_channel *channel = SL_CONTAINER_OF(receiver, struct sl_udp_channel, receiver);
    const char *end = payload + framed_bytes;
    for (const char *next = payload; next < end;)
        next = sl_missing_bytes(&channel->in.short_body)
                   ? take_chunk(&channel->in.short_body, next, end)
                   : take_frame(channel, next, end);
    if (bytes > framed_bytes)
        take_body(channel, end, bytes - framed_bytes);
}

static void discard(struct sl_receiver *receiver SL_UNUSED, const char *payload SL_UNUSED,
                    size_t framed_bytes SL_UNUSED, size_t bytes SL_UNUSED)
{
}

void sl_udp_stop_delivering(void)
{
    sl_udp_intake.deliver = discard;
    for (struct sl_link *link = sl_udp_channels.first; link; link = link->next)
        SL_CONTAINER_OF(link, struct sl_udp_channel, link)->in.long_body = (struct sl_incoming){0};
}
