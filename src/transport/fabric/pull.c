/* A lending peer either has one read under way or is in the queue, so its pieces land in order. */
#include "transport/fabric/pull.h"

#include "transport/fabric/send.h"

#include <rdma/fi_rma.h>

static struct read {
    struct sl_fabric_operation operation;
    size_t bytes;
    bool is_direct;
    struct sl_fabric_region sink_region;
} reads[SL_FABRIC_READS];

static struct sl_list idle_reads, queue;

static void on_read(struct sl_fabric_operation *operation, size_t received_bytes SL_UNUSED)
{
    struct read *read = SL_CONTAINER_OF(operation, struct read, operation);
    struct sl_fabric_peer *peer = operation->peer;
    sl_fabric_release(&read->sink_region);
    if (read->is_direct)
        sl_deliver_placed(&peer->incoming, read->bytes);
    else
        sl_deliver_chunk(&peer->incoming, operation->buffer, read->bytes);
    sl_list_insert_after(&idle_reads, NULL, &operation->link);
    sl_list_append(&queue, &peer->pull_link);
}

void sl_fabric_start_pulling(void)
{
    idle_reads = queue = (struct sl_list){0};
    for (int i = 0; i < SL_FABRIC_READS; i++) {
        reads[i] = (struct read){
            .operation = {.complete = on_read, .buffer = sl_fabric.buffers->bounces[i]}};
        sl_list_append(&idle_reads, &reads[i].operation.link);
    }
}

void sl_fabric_stop_pulling(void)
{
    for (int i = 0; i < SL_FABRIC_READS; i++)
        sl_fabric_release(&reads[i].sink_region);
}

void sl_fabric_borrow(struct sl_fabric_peer *peer, struct sl_frame_loan loan)
{
    sl_fabric_begin_work();
    peer->is_lending = true;
    peer->borrowed = loan;
    sl_list_append(&queue, &peer->pull_link);
}

static bool start_read(struct sl_fabric_peer *peer, size_t wanted_bytes)
{
    struct sl_fabric_operation *operation = sl_fabric_first(&idle_reads);
    if (!operation)
        return false;
    struct read *read = SL_CONTAINER_OF(operation, struct read, operation);
    read->bytes = SL_MIN(wanted_bytes, sl_fabric.info->ep_attr->max_msg_size);
    char *place;
    read->is_direct = sl_deliver_room(&peer->incoming, &place) > 0 &&
                      sl_fabric_register(place, read->bytes, FI_READ, &read->sink_region) == 0;
    void *descriptor = read->sink_region.descriptor;
    if (!read->is_direct) {
        place = operation->buffer;
        descriptor = sl_fabric.buffer_region.descriptor;
        read->bytes = SL_MIN(read->bytes, SL_FABRIC_BOUNCE_BYTES);
    }
    ssize_t result = fi_read(
        sl_fabric.endpoint, place, read->bytes, descriptor, sl_fabric_address_of(peer),
        peer->borrowed.address + peer->incoming.arrived_bytes, peer->borrowed.key, operation);
    if (!sl_fabric_was_posted(peer, result)) {
        sl_fabric_release(&read->sink_region);
        return false;
    }
    sl_list_remove(&idle_reads, &operation->link);
    operation->peer = peer;
    return true;
}

/* Returns true if the peer can leave the queue. */
static bool advance(struct sl_fabric_peer *peer)
{
    struct sl_incoming *incoming = &peer->incoming;
    if (incoming->arrived_bytes < incoming->body_bytes) {
        size_t kept = incoming->sink ? SL_MIN(incoming->sink->body.bytes, incoming->body_bytes) : 0;
        if (incoming->arrived_bytes < kept)
            return start_read(peer, kept - incoming->arrived_bytes);
        /* What would be dropped is not read at all. */
        sl_deliver_placed(incoming, sl_missing_bytes(incoming));
    }
    if (!sl_fabric_send_return(peer))
        return false;
    peer->is_lending = false;
    sl_fabric_end_work();
    return true;
}

bool sl_fabric_pull(void)
{
    bool moved = false;
    for (struct sl_link *link = queue.first, *next; link; link = next) {
        next = link->next;
        struct sl_fabric_peer *peer = SL_CONTAINER_OF(link, struct sl_fabric_peer, pull_link);
        size_t arrived_before = peer->incoming.arrived_bytes;
        bool is_served = advance(peer);
        if (is_served)
            sl_list_remove(&queue, link);
        moved |= is_served || peer->incoming.arrived_bytes > arrived_before;
    }
    return moved;
}
