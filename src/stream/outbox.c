#include "stream/outbox.h"

#include "base/copy.h"
#include "base/memory.h"
#include "base/traffic.h"
#include "boot/boot.h"
#include "stream/agent.h"
#include "stream/engine.h"
#include "stream/summons.h"
#include "transport/loss.h"
#include "transport/outsider.h"

#include <stdlib.h>

struct sl_outbox *sl_outboxes;
struct sl_list sl_backlog;
uint64_t sl_outbox_sends;
bool *sl_outbox_has_served;

static void count_send(int peer)
{
    sl_outbox_sends++;
    sl_outbox_has_served[peer] = true;
}

static void free_note(struct sl_parcel *parcel)
{
    free(parcel);
    sl_agent_remove_work();
}

void sl_outbox_start(void)
{
    sl_traffic_reserve(sl_job.size);
    sl_outboxes = sl_alloc_zeroed((size_t)sl_job.size, sizeof *sl_outboxes);
    sl_outbox_has_served = sl_alloc_zeroed((size_t)sl_job.size, sizeof(bool));
}

void sl_outbox_stop(void)
{
    for (int peer = 0; peer < sl_peer_limit(); peer++) {
        for (struct sl_link *link = sl_outboxes[peer].parcels.first; link;) {
            struct sl_parcel *parcel = SL_CONTAINER_OF(link, struct sl_parcel, link);
            link = link->next;
            if (parcel->sent == free_note)
                free_note(parcel);
        }
    }
    sl_traffic_release_all();
    free(sl_outbox_has_served);
    free(sl_outboxes);
    sl_outboxes = NULL;
    sl_backlog = (struct sl_list){0};
}

void sl_outbox_grow(int peer_limit)
{
    sl_traffic_reserve(peer_limit);
    sl_outboxes = sl_grow_zeroed(sl_outboxes, sl_peer_limit(), peer_limit, sizeof *sl_outboxes);
    sl_outbox_has_served =
        sl_grow_zeroed(sl_outbox_has_served, sl_peer_limit(), peer_limit, sizeof(bool));
    /* Its links have moved. */
    sl_backlog = (struct sl_list){0};
    for (int peer = 0; peer < sl_peer_limit(); peer++)
        if (sl_outboxes[peer].parcels.first)
            sl_list_append(&sl_backlog, &sl_outboxes[peer].link);
}

void sl_parcel_address(struct sl_parcel *parcel, uint8_t handler, const void *head,
                       size_t head_bytes, struct sl_body body, void (*sent)(struct sl_parcel *))
{
    parcel->message.body = body;
    parcel->message.pushed_bytes = 0;
    parcel->message.may_be_passed = false;
    parcel->message.place = SL_UNQUEUED;
    parcel->message.handler = handler;
    parcel->message.head_bytes = (uint8_t)head_bytes;
    memcpy(parcel->message.head, head, head_bytes);
    parcel->sent = sent;
}

/* A peer that has failed takes everything. */
static bool push(int peer, struct sl_parcel *parcel)
{
    return sl_transport_push(peer, &parcel->message) || sl_has_failed(peer);
}

static bool try_passing(int peer, const struct sl_outgoing *message)
{
    return !message->body.move &&
           sl_outbox_try_send(peer, message->handler, message->head, message->head_bytes,
                              message->body.start, message->body.bytes);
}

void sl_outbox_send(int peer, struct sl_parcel *parcel)
{
    count_send(peer);
    struct sl_outbox *outbox = &sl_outboxes[peer];
    if (outbox->parcels.first ? try_passing(peer, &parcel->message) : push(peer, parcel)) {
        if (parcel->sent)
            parcel->sent(parcel);
        return;
    }
    if (!outbox->parcels.first) {
        sl_list_append(&sl_backlog, &outbox->link);
        sl_summons_expect(peer);
        sl_traffic_hold(peer);
        /* They do not yet watch this peer for space. */
        sl_engine_wake_sleepers();
    }
    sl_list_append(&outbox->parcels, &parcel->link);
    outbox->strict_count += !parcel->message.may_be_passed;
}

void sl_outbox_send_bulk(int peer, struct sl_parcel *parcel)
{
    parcel->message.may_be_passed = sl_transport_lets_short_pass(peer);
    sl_outbox_send(peer, parcel);
}

void sl_outbox_send_note(int peer, uint8_t handler, const void *head, size_t head_bytes)
{
    count_send(peer);
    if (sl_outbox_try_send(peer, handler, head, head_bytes, NULL, 0))
        return;
    sl_agent_add_work();
    struct sl_parcel *parcel = sl_alloc(sizeof *parcel);
    sl_parcel_address(parcel, handler, head, head_bytes, (struct sl_body){0}, free_note);
    sl_outbox_send(peer, parcel);
}

void sl_outbox_send_urgent(int peer, uint8_t handler, const void *head, size_t head_bytes)
{
    count_send(peer);
    if (!sl_transport_try_send(peer, handler, head, head_bytes, NULL, 0))
        sl_outbox_send_note(peer, handler, head, head_bytes);
}

static int peer_of(const struct sl_link *link)
{
    return (int)(SL_CONTAINER_OF(link, struct sl_outbox, link) - sl_outboxes);
}

/* One parcel at most, so that a long queue to one peer does not keep the engine from the rest. */
static bool flush_one(int peer)
{
    struct sl_outbox *outbox = &sl_outboxes[peer];
    struct sl_parcel *parcel = SL_CONTAINER_OF(outbox->parcels.first, struct sl_parcel, link);
    size_t pushed_before = parcel->message.pushed_bytes;
    parcel->message.place = parcel->link.next ? SL_QUEUED_BEFORE_MORE : SL_QUEUED_LAST;
    if (!push(peer, parcel))
        return parcel->message.pushed_bytes > pushed_before;
    sl_list_remove(&outbox->parcels, &parcel->link);
    outbox->strict_count -= !parcel->message.may_be_passed;
    if (!outbox->parcels.first) {
        sl_list_remove(&sl_backlog, &outbox->link);
        sl_summons_forget(peer);
        sl_traffic_release(peer);
    }
    if (parcel->sent)
        parcel->sent(parcel);
    return true;
}

bool sl_outbox_flush(void)
{
    bool moved = false;
    for (struct sl_link *link = sl_backlog.first, *next; link; link = next) {
        next = link->next;
        moved |= flush_one(peer_of(link));
    }
    return moved;
}

void sl_outbox_await_space(void)
{
    for (const struct sl_link *link = sl_backlog.first; link; link = link->next)
        sl_transport_await_space(peer_of(link));
}
