/* Sending in order, with a queue for each peer for what the transport has no space for yet. */
#ifndef SL_STREAM_OUTBOX_H
#define SL_STREAM_OUTBOX_H
#include "base/list.h"
#include "transport/transport.h"

/* The stream layer's own handlers. The layers above number theirs from the last of these. */
enum {
    SL_HANDLER_GRANT,
    SL_HANDLER_RECALL,
    SL_HANDLER_GIVE_BACK,
    SL_HANDLER_PUBLIC,
    SL_HANDLER_BALLOT,
    SL_FIRST_UPPER_HANDLER
};

/* Declares an sl_handler for messages that have no body. It returns NULL. */
#define SL_NOTE_HANDLER(name)                                            \
    struct sl_sink *name(int peer SL_UNUSED, const void *head SL_UNUSED, \
                         const void *whole_body SL_UNUSED, size_t body_bytes SL_UNUSED)

struct sl_parcel {
    struct sl_link link;
    struct sl_outgoing message;
    void (*sent)(struct sl_parcel *parcel); /* May be NULL. The body is free to reuse. */
};

struct sl_outbox {
    struct sl_list parcels;
    struct sl_link link; /* In sl_backlog, while it has parcels. */
    size_t strict_count; /* Those of them that nothing may pass. */
};

extern struct sl_outbox *sl_outboxes;
extern struct sl_list sl_backlog;

/* Of all messages but those sent by sl_outbox_try_send: a number that each raises, and which peers
 * have had any. */
extern uint64_t sl_outbox_sends;
extern bool *sl_outbox_has_served;

void sl_outbox_start(void);
void sl_outbox_stop(void);

/* Before sl_peer_limit rises to this. */
void sl_outbox_grow(int peer_limit);

/* Hot path: sends a short message now, or returns false. */
SL_INLINE bool sl_outbox_try_send(int peer, uint8_t handler, const void *head, size_t head_bytes,
                                  const void *body, size_t body_bytes)
{
    return sl_outboxes[peer].strict_count == 0 &&
           sl_transport_try_send(peer, handler, head, head_bytes, body, body_bytes);
}

/* Readies a parcel. The head's size is a multiple of 8. */
void sl_parcel_address(struct sl_parcel *parcel, uint8_t handler, const void *head,
                       size_t head_bytes, struct sl_body body, void (*sent)(struct sl_parcel *));

/* Sends now or later. The parcel stays put until it is sent, which may be before this returns. */
void sl_outbox_send(int peer, struct sl_parcel *parcel);

/* The same for a parcel that need not arrive before later short messages. Where the transport
 * allows, those do not wait for it. */
void sl_outbox_send_bulk(int peer, struct sl_parcel *parcel);

/* Send a copy of a message that has no body. An urgent one may pass earlier messages. */
void sl_outbox_send_note(int peer, uint8_t handler, const void *head, size_t head_bytes);
void sl_outbox_send_urgent(int peer, uint8_t handler, const void *head, size_t head_bytes);

static inline bool sl_outbox_has_backlog(void)
{
    return sl_backlog.first;
}

/* Returns true if anything moved. */
bool sl_outbox_flush(void);

/* Before a sleep: asks to be woken when there is space for the backlog. */
void sl_outbox_await_space(void);

#endif
