#include "mpi/p2p/unexpected.h"

#include "base/copy.h"
#include "base/events.h"
#include "base/memory.h"
#include "mpi/p2p/errand.h"
#include "mpi/p2p/receive.h"
#include "mpi/p2p/stall.h"
#include "stream/flow.h"

#include <stdlib.h>

struct sl_queue sl_unexpected_messages;

/* A body that came with its message is allocated with it. */
static char *attached_body(struct sl_unexpected *message)
{
    return (char *)(message + 1);
}

static void free_message(struct sl_unexpected *message)
{
    if (message->state != SL_BODY_AT_SENDER && message->body != attached_body(message))
        free(message->body);
    free(message);
}

static void announce(enum sl_event_type type, const struct sl_unexpected *message)
{
    sl_event_tell(
        (struct sl_event){type, {message->peer, message->entry.key.tag, (int64_t)message->bytes}});
}

static void discard(struct sl_unexpected *message)
{
    size_t held_bytes = message->state == SL_BODY_AT_SENDER ? 0 : message->bytes;
    sl_flow_release(message->peer, held_bytes);
    sl_level_lower(SL_UNEXPECTED_BYTES, held_bytes);
    free_message(message);
}

static void hand_over(const struct sl_unexpected *message, struct sl_request *request)
{
    if (SL_LIKELY(!message->is_lost)) {
        sl_receive_copy(request, message->body);
        return;
    }
    request->outcome.error = SL_ERR_PROC_FAILED;
    request->outcome.bytes = 0;
    sl_request_complete(request);
}

static void note_body_here(struct sl_request *fetch)
{
    struct sl_unexpected *message = fetch->owner;
    message->is_lost = fetch->outcome.error == SL_ERR_PROC_FAILED;
    sl_request_destroy(fetch);
    message->state = SL_BODY_HERE;
    if (message->receive)
        hand_over(message, message->receive);
    if (message->receive || message->is_withdrawn)
        discard(message);
}

/* A receive of the library's own, which fills the message's body. */
static struct sl_request *fetch_into(struct sl_unexpected *message, char *body)
{
    message->state = SL_BODY_COMING;
    message->body = body;
    message->receive = NULL;
    struct sl_request *fetch = sl_request_new(SL_RECEIVE, body, (sl_count)message->bytes, SL_BYTE,
                                              SL_ANY_SOURCE, SL_COMM_SELF);
    sl_receive_match(fetch, message->entry.key, message->bytes);
    sl_request_hand_over(fetch, note_body_here, message);
    return fetch;
}

SL_NOINLINE struct sl_sink *sl_unexpected_add(int peer, const struct sl_offer *offer,
                                              uint64_t address, const void *whole_body,
                                              size_t body_bytes)
{
    struct sl_unexpected *message = sl_alloc(sizeof *message + body_bytes);
    *message = (struct sl_unexpected){.entry.key = offer->key,
                                      .bytes = offer->bytes,
                                      .signature = offer->signature,
                                      .peer = peer,
                                      .number = sl_tallies[peer].arrived,
                                      .send = offer->send,
                                      .kind = (uint8_t)offer->kind};
    sl_queue_append(&sl_unexpected_messages, &message->entry);
    sl_flow_keep(peer, body_bytes);
    sl_count_up(SL_UNEXPECTED_ARRIVALS, 1);
    sl_level_raise(SL_UNEXPECTED_MESSAGES, 1);
    sl_level_raise(SL_UNEXPECTED_BYTES, body_bytes);
    announce(SL_EVENT_MESSAGE_KEPT, message);
    if (body_bytes != offer->bytes) {
        message->state = SL_BODY_AT_SENDER;
        message->address = address;
        sl_stall_remember(message);
        return NULL;
    }
    if (!whole_body)
        return sl_receive_sink(fetch_into(message, attached_body(message)));
    message->state = SL_BODY_HERE;
    message->body = attached_body(message);
    sl_copy(message->body, whole_body, body_bytes);
    return NULL;
}

void sl_unexpected_claim(struct sl_unexpected *message)
{
    sl_queue_remove(&sl_unexpected_messages, &message->entry);
    sl_level_lower(SL_UNEXPECTED_MESSAGES, 1);
    announce(SL_EVENT_MESSAGE_CLAIMED, message);
}

void sl_unexpected_deliver(struct sl_unexpected *message, struct sl_request *request)
{
    sl_receive_match(request, message->entry.key, message->bytes);
    request->receive.signature = message->signature;
    if (message->state == SL_BODY_AT_SENDER) {
        sl_stall_forget(message);
        sl_receive_accept(request, message->peer, message->send,
                          sl_loan_now(message->peer, message->address));
        discard(message);
        return;
    }
    if (message->send)
        sl_acknowledge(message->peer, message->send);
    if (message->state == SL_BODY_COMING) {
        message->receive = request;
        return;
    }
    hand_over(message, request);
    discard(message);
}

void sl_unexpected_pull(struct sl_unexpected *message)
{
    uint32_t send = message->send;
    message->send = 0;
    sl_count_up(SL_BODIES_PULLED, 1);
    sl_level_raise(SL_UNEXPECTED_BYTES, message->bytes);
    sl_event_of_message(SL_EVENT_BODY_PULLED, message->peer, message->entry.key.tag,
                        message->bytes);
    sl_stall_forget(message);
    sl_receive_accept(fetch_into(message, sl_alloc(message->bytes)), message->peer, send,
                      (struct sl_loan){0});
}

/* From both ends at once, as programs cancel either their oldest sends or their newest. */
static struct sl_unexpected *find_by_key(int peer, struct sl_key key, uint32_t number)
{
    struct sl_entry *old = sl_queue_circle(&sl_unexpected_messages, key);
    if (!old)
        return NULL;
    for (struct sl_entry *new = old->older;; old = old->newer, new = new->older) {
        struct sl_entry *ends[] = {old, new};
        for (int i = 0; i < 2; i++) {
            struct sl_unexpected *message = SL_CONTAINER_OF(ends[i], struct sl_unexpected, entry);
            if (message->peer == peer && message->number == number)
                return message;
        }
        if (old == new || old->newer == new)
            return NULL;
    }
}

/* From the newest back, until the peer's numbers are below the one that is sought. */
static struct sl_unexpected *find_by_number(int peer, uint32_t number)
{
    const struct sl_queue *queue = &sl_unexpected_messages;
    for (uint32_t place = queue->end; place-- > queue->first;) {
        if (!queue->entries[place])
            continue;
        struct sl_unexpected *message =
            SL_CONTAINER_OF(queue->entries[place], struct sl_unexpected, entry);
        if (message->peer == peer && (int32_t)(message->number - number) <= 0)
            return message->number == number ? message : NULL;
    }
    return NULL;
}

bool sl_unexpected_withdraw(int peer, const struct sl_cancellation *cancellation)
{
    struct sl_unexpected *message = sl_key_is_exact(cancellation->key)
                                        ? find_by_key(peer, cancellation->key, cancellation->number)
                                        : find_by_number(peer, cancellation->number);
    if (!message || (!message->send && !cancellation->has_gone))
        return false;
    sl_stall_forget(message);
    sl_unexpected_claim(message);
    if (message->state == SL_BODY_COMING)
        message->is_withdrawn = true;
    else
        discard(message);
    return true;
}

const struct sl_unexpected *sl_unexpected_fetched_by(const struct sl_request *request)
{
    return request->on_done == note_body_here ? request->owner : NULL;
}

void sl_unexpected_drop_where(bool (*is_closed)(uint64_t context))
{
    const struct sl_queue *queue = &sl_unexpected_messages;
    for (uint32_t place = queue->first; place < queue->end; place++) {
        if (!queue->entries[place] || !is_closed(queue->entries[place]->key.context))
            continue;
        struct sl_unexpected *message =
            SL_CONTAINER_OF(queue->entries[place], struct sl_unexpected, entry);
        if (message->state == SL_BODY_COMING || (message->send && !sl_has_failed(message->peer)))
            continue;
        sl_stall_forget(message);
        sl_unexpected_claim(message);
        discard(message);
    }
}

void sl_unexpected_stop(void)
{
    struct sl_queue *queue = &sl_unexpected_messages;
    for (uint32_t place = queue->first; place < queue->end; place++)
        if (queue->entries[place])
            free_message(SL_CONTAINER_OF(queue->entries[place], struct sl_unexpected, entry));
    sl_queue_clear(queue);
    sl_counters[SL_UNEXPECTED_MESSAGES] = sl_counters[SL_UNEXPECTED_BYTES] = 0;
}
