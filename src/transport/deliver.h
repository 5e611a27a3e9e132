/* For transports: handing what has arrived to its handler, and placing a body where that says. */
#ifndef SL_TRANSPORT_DELIVER_H
#define SL_TRANSPORT_DELIVER_H
#include "transport/transport.h"

/* A body that arrives in chunks. Bodiless messages from the same peer may come between them. */
struct sl_incoming {
    struct sl_sink *sink; /* NULL if the body is dropped. */
    size_t arrived_bytes, body_bytes;
};

static inline size_t sl_missing_bytes(const struct sl_incoming *incoming)
{
    return incoming->body_bytes - incoming->arrived_bytes;
}

void sl_deliver_to_sink(struct sl_sink *sink, const void *body, size_t body_bytes);

SL_INLINE void sl_deliver_whole(int peer, uint8_t handler, const void *head, const void *body,
                                size_t body_bytes)
{
    struct sl_sink *sink = sl_handlers[handler](peer, head, body, body_bytes);
    if (SL_UNLIKELY(sink))
        sl_deliver_to_sink(sink, body, body_bytes);
}

/* The body, which is not empty, follows through the calls below. */
void sl_deliver_head(struct sl_incoming *incoming, int peer, uint8_t handler, const void *head,
                     size_t body_bytes);
void sl_deliver_chunk(struct sl_incoming *incoming, const void *chunk, size_t bytes);

/* How many of the next bytes the transport may write straight to `*place`: none, if they must go
 * through sl_deliver_chunk. It then reports those that it has written. */
size_t sl_deliver_room(const struct sl_incoming *incoming, char **place);
void sl_deliver_placed(struct sl_incoming *incoming, size_t bytes);

#endif
