#include "transport/deliver.h"

#include "base/copy.h"

sl_handler *sl_handlers[SL_HANDLER_LIMIT];

static void place_chunk(struct sl_sink *sink, size_t offset, const void *chunk, size_t bytes)
{
    struct sl_body *body = &sink->body;
    if (offset >= body->bytes)
        return;
    bytes = SL_MIN(bytes, body->bytes - offset);
    if (body->move)
        body->move(body, offset, (void *)chunk, bytes);
    else
        sl_copy(body->start + offset, chunk, bytes);
}

SL_NOINLINE void sl_deliver_to_sink(struct sl_sink *sink, const void *body, size_t body_bytes)
{
    place_chunk(sink, 0, body, body_bytes);
    sink->done(sink);
}

void sl_deliver_head(struct sl_incoming *incoming, int peer, uint8_t handler, const void *head,
                     size_t body_bytes)
{
    *incoming =
        (struct sl_incoming){sl_handlers[handler](peer, head, NULL, body_bytes), 0, body_bytes};
}

void sl_deliver_chunk(struct sl_incoming *incoming, const void *chunk, size_t bytes)
{
    if (incoming->sink)
        place_chunk(incoming->sink, incoming->arrived_bytes, chunk, bytes);
    sl_deliver_placed(incoming, bytes);
}

size_t sl_deliver_room(const struct sl_incoming *incoming, char **place)
{
    const struct sl_sink *sink = incoming->sink;
    if (!sink || sink->body.move || incoming->arrived_bytes >= sink->body.bytes)
        return 0;
    *place = sink->body.start + incoming->arrived_bytes;
    return SL_MIN(sink->body.bytes, incoming->body_bytes) - incoming->arrived_bytes;
}

void sl_deliver_placed(struct sl_incoming *incoming, size_t bytes)
{
    incoming->arrived_bytes += bytes;
    if (incoming->sink && incoming->arrived_bytes == incoming->body_bytes)
        incoming->sink->done(incoming->sink);
}
