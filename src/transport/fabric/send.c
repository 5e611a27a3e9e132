#include "transport/fabric/send.h"

#include "base/copy.h"
#include "boot/boot.h"

enum {
    /* Peers that are busy elsewhere must not hold the buffers that others need. */
    SENDS_A_PEER = SL_FABRIC_SENDS / 4,
    RESERVED_SENDS = SL_FABRIC_SENDS / 4, /* For peers that hold none. */
    /* A loan costs a registration and a round trip, and waits for the receiver. */
    MOST_COPIED_BYTES = 64 * SL_KIB,
    FRAME_ROOM = SL_FRAME_BYTES - sizeof(struct sl_frame_label)
};

static struct sl_fabric_operation sends[SL_FABRIC_SENDS];
static struct sl_list idle_sends;
static int idle_count;

static void on_sent(struct sl_fabric_operation *send, size_t received_bytes SL_UNUSED)
{
    send->peer->sends_held--;
    idle_count++;
    /* First, so that the buffers in use stay few and in cache. */
    sl_list_insert_after(&idle_sends, NULL, &send->link);
}

void sl_fabric_start_sending(void)
{
    idle_sends = (struct sl_list){0};
    idle_count = SL_FABRIC_SENDS;
    for (int i = 0; i < SL_FABRIC_SENDS; i++) {
        sends[i] = (struct sl_fabric_operation){.complete = on_sent,
                                                .buffer = sl_fabric.buffers->sends[i]};
        sl_list_append(&idle_sends, &sends[i].link);
    }
}

/* The payload is `bytes` of `source` from `offset` on. */
static bool send_frame(struct sl_fabric_peer *peer, struct sl_frame_label label, const void *head,
                       struct sl_body *source, size_t offset, size_t bytes)
{
    struct sl_fabric_operation *send = sl_fabric_first(&idle_sends);
    if (!send || peer->sends_held >= (idle_count > RESERVED_SENDS ? SENDS_A_PEER : 1))
        return false;
    label.version = SL_FRAME_VERSION;
    label.sender = (uint32_t)sl_job.rank;
    label.number = peer->frames_sent;
    memcpy(label.tag, peer->tag_to, sizeof label.tag);
    memcpy(send->buffer, &label, sizeof label);
    sl_copy_short(send->buffer + sizeof label, head, label.head_bytes);
    size_t payload_offset = sizeof label + label.head_bytes;
    sl_body_read(source, offset, send->buffer + payload_offset, bytes);

    ssize_t result = fi_send(sl_fabric.endpoint, send->buffer, payload_offset + bytes,
                             sl_fabric.buffer_region.descriptor, sl_fabric_address_of(peer), send);
    if (!sl_fabric_was_posted(peer, result))
        return false;
    sl_list_remove(&idle_sends, &send->link);
    send->peer = peer;
    peer->sends_held++;
    idle_count--;
    if (peer->frames_sent++ == 0)
        sl_fabric_note_contact(peer);
    return true;
}

static struct sl_frame_label label_for(enum sl_frame_kind kind, uint8_t handler, size_t head_bytes,
                                       size_t body_bytes)
{
    return (struct sl_frame_label){.kind = kind,
                                   .handler = handler,
                                   .head_bytes = (uint8_t)head_bytes,
                                   .body_bytes = body_bytes};
}

bool sl_fabric_try_send(int rank, uint8_t handler, const void *head, size_t head_bytes,
                        const void *body, size_t body_bytes)
{
    struct sl_body source = {.start = (char *)body, .bytes = body_bytes};
    return body_bytes <= FRAME_ROOM - head_bytes &&
           send_frame(sl_fabric_peer(rank),
                      label_for(SL_FRAME_FIRST, handler, head_bytes, body_bytes), head, &source, 0,
                      body_bytes);
}

bool sl_fabric_send_return(struct sl_fabric_peer *peer)
{
    return send_frame(peer, (struct sl_frame_label){.kind = SL_FRAME_RETURN}, NULL, NULL, 0, 0);
}

static bool push_chunks(struct sl_fabric_peer *peer, struct sl_outgoing *message)
{
    struct sl_body *body = &message->body;
    do {
        size_t offset = message->pushed_bytes;
        struct sl_frame_label label = {.kind = SL_FRAME_MORE};
        if (offset == 0)
            label = label_for(SL_FRAME_FIRST, message->handler, message->head_bytes, body->bytes);
        size_t bytes = SL_MIN(body->bytes - offset, (size_t)FRAME_ROOM - label.head_bytes);
        if (!send_frame(peer, label, message->head, body, offset, bytes))
            return false;
        message->pushed_bytes += bytes;
    } while (message->pushed_bytes < body->bytes);
    return true;
}

static bool push_loan(struct sl_fabric_peer *peer, struct sl_outgoing *message)
{
    if (peer->loan_state == SL_LOAN_REGISTERED) {
        struct sl_frame_loan loan = sl_fabric_describe(&peer->lent, message->body.start);
        struct sl_body source = {.start = (char *)&loan, .bytes = sizeof loan};
        struct sl_frame_label label =
            label_for(SL_FRAME_LOAN, message->handler, message->head_bytes, message->body.bytes);
        if (send_frame(peer, label, message->head, &source, 0, sizeof loan))
            peer->loan_state = SL_LOAN_SENT;
    }
    if (peer->loan_state != SL_LOAN_RETURNED)
        return false;
    sl_fabric_release(&peer->lent);
    peer->loan_state = SL_LOAN_NONE;
    message->pushed_bytes = message->body.bytes;
    return true;
}

/* ofi_rxd copies what is read in any case, and a pair whose reads meet lost datagrams can stall
 * for good (seen with libfabric 1.17). */
static bool is_worth_lending(const struct sl_body *body)
{
    return !body->move && body->bytes > MOST_COPIED_BYTES &&
           sl_fabric.info->ep_attr->protocol != FI_PROTO_RXD;
}

bool sl_fabric_push(int rank, struct sl_outgoing *message)
{
    struct sl_fabric_peer *peer = sl_fabric_peer(rank);
    const struct sl_body *body = &message->body;
    /* Memory that cannot be registered, as beyond the limit on locked pages, is copied. */
    if (peer->loan_state == SL_LOAN_NONE && message->pushed_bytes == 0 && is_worth_lending(body) &&
        sl_fabric_register(body->start, body->bytes, FI_REMOTE_READ, &peer->lent) == 0)
        peer->loan_state = SL_LOAN_REGISTERED;
    return peer->loan_state == SL_LOAN_NONE ? push_chunks(peer, message) : push_loan(peer, message);
}
