/* A peer's frames take buffers in the order of their sending (FI_ORDER_SAS), but may complete in
 * any. An early one can thus keep its buffer: those that it waits for have theirs already. */
#include "transport/fabric/receive.h"

#include "boot/boot.h"
#include "transport/fabric/pull.h"
#include "transport/network.h"

#include <sodium.h>
#include <string.h>

static struct receive {
    struct sl_fabric_operation operation;
    struct sl_fabric_frame frame;
} receives[SL_FABRIC_RECEIVES];

static struct sl_list idle_receives, early_receives;
static int early_count;

static bool is_in_turn(const struct sl_fabric_peer *peer, const struct sl_fabric_frame *frame)
{
    switch (frame->label.kind) {
    case SL_FRAME_MORE:
        return !peer->is_lending && frame->payload_bytes <= sl_missing_bytes(&peer->incoming);
    case SL_FRAME_RETURN:
        return peer->loan_state == SL_LOAN_SENT;
    default:
        return sl_handlers[frame->label.handler] &&
               (frame->label.body_bytes == 0 ||
                (!peer->is_lending && sl_missing_bytes(&peer->incoming) == 0));
    }
}

static void take_first(struct sl_fabric_peer *peer, const struct sl_fabric_frame *frame)
{
    const struct sl_frame_label *label = &frame->label;
    if (frame->payload_bytes == label->body_bytes) {
        sl_deliver_whole(peer->rank, label->handler, frame->head, frame->payload,
                         frame->payload_bytes);
        return;
    }
    sl_deliver_head(&peer->incoming, peer->rank, label->handler, frame->head, label->body_bytes);
    sl_deliver_chunk(&peer->incoming, frame->payload, frame->payload_bytes);
}

static void take_loan(struct sl_fabric_peer *peer, const struct sl_fabric_frame *frame)
{
    struct sl_frame_loan loan;
    memcpy(&loan, frame->payload, sizeof loan);
    sl_deliver_head(&peer->incoming, peer->rank, frame->label.handler, frame->head,
                    frame->label.body_bytes);
    sl_fabric_borrow(peer, loan);
}

static void take(struct sl_fabric_peer *peer, const struct sl_fabric_frame *frame)
{
    if (!is_in_turn(peer, frame))
        sl_network_corrupt(peer->rank, "it sent a frame out of turn");
    if (peer->frames_taken++ == 0)
        sl_fabric_note_contact(peer);
    if (frame->label.kind == SL_FRAME_FIRST)
        take_first(peer, frame);
    else if (frame->label.kind == SL_FRAME_MORE)
        sl_deliver_chunk(&peer->incoming, frame->payload, frame->payload_bytes);
    else if (frame->label.kind == SL_FRAME_LOAN)
        take_loan(peer, frame);
    else
        peer->loan_state = SL_LOAN_RETURNED;
}

/* Returns NULL for anything but a frame that a rank of this job meant for this one. */
static struct sl_fabric_peer *identify(struct receive *receive, size_t bytes)
{
    if (!sl_frame_decode(receive->operation.buffer, bytes, sl_job.size, &receive->frame))
        return NULL;
    const struct sl_frame_label *label = &receive->frame.label;
    struct sl_fabric_peer *peer = sl_fabric_peer((int)label->sender);
    return crypto_verify_16(label->tag, peer->tag_from) == 0 ? peer : NULL;
}

static void keep_early(const struct sl_fabric_peer *peer, struct receive *receive)
{
    sl_list_append(&early_receives, &receive->operation.link);
    if (++early_count == SL_FABRIC_RECEIVES)
        sl_network_lost(peer->rank, "libfabric has dropped one of its messages");
}

/* Takes out an early frame of this peer's that is early no longer, if there is one. */
static struct receive *find_due(const struct sl_fabric_peer *peer)
{
    for (struct sl_link *link = early_receives.first; link; link = link->next) {
        struct receive *receive = SL_CONTAINER_OF(link, struct receive, operation.link);
        const struct sl_frame_label *label = &receive->frame.label;
        if ((int)label->sender == peer->rank && label->number <= peer->frames_taken) {
            sl_list_remove(&early_receives, link);
            early_count--;
            return receive;
        }
    }
    return NULL;
}

static void on_received(struct sl_fabric_operation *operation, size_t bytes)
{
    struct receive *receive = SL_CONTAINER_OF(operation, struct receive, operation);
    struct sl_fabric_peer *peer = identify(receive, bytes);
    if (!peer) {
        sl_list_append(&idle_receives, &operation->link);
    } else if (receive->frame.label.number > peer->frames_taken) {
        keep_early(peer, receive);
    } else {
        for (; receive; receive = find_due(peer)) {
            /* A lower number is a repetition. */
            if (receive->frame.label.number == peer->frames_taken)
                take(peer, &receive->frame);
            sl_list_append(&idle_receives, &receive->operation.link);
        }
    }
}

void sl_fabric_post_receives(void)
{
    for (struct sl_fabric_operation *receive; (receive = sl_fabric_first(&idle_receives));) {
        ssize_t error = fi_recv(sl_fabric.endpoint, receive->buffer, SL_FRAME_BYTES,
                                sl_fabric.buffer_region.descriptor, FI_ADDR_UNSPEC, receive);
        if (error == -FI_EAGAIN) {
            sl_fabric.was_refused = true;
            return;
        }
        if (error)
            sl_die("libfabric takes no receive buffer: %s", sl_libfabric.strerror((int)-error));
        sl_list_remove(&idle_receives, &receive->link);
    }
}

void sl_fabric_start_receiving(void)
{
    idle_receives = early_receives = (struct sl_list){0};
    early_count = 0;
    for (int i = 0; i < SL_FABRIC_RECEIVES; i++) {
        receives[i].operation = (struct sl_fabric_operation){
            .complete = on_received, .buffer = sl_fabric.buffers->receives[i]};
        sl_list_append(&idle_receives, &receives[i].operation.link);
    }
    sl_fabric_post_receives();
}
