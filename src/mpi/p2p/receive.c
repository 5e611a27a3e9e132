#include "mpi/p2p/receive.h"

#include "base/memory.h"
#include "mpi/datatype/measure.h"
#include "mpi/p2p/errand.h"
#include "stream/summons.h"

#include <stdlib.h>

/* The message for a receive of up to this size is no work for the agent: see stream/agent.h. */
enum { SHORT_RECEIVE_BYTES = 4 * SL_KIB };

struct sl_posted sl_posted_receives;
size_t sl_least_noticed_bytes;
static size_t bodies_on_their_way;

struct early_cancellation {
    struct sl_link link;
    int peer;
    struct sl_cancellation cancellation;
};
static struct sl_list early_cancellations;

bool sl_p2p_is_receiving(void)
{
    return bodies_on_their_way > 0;
}

static bool has_receives(void)
{
    return sl_posted_count() > 0 || sl_p2p_is_receiving();
}

static void notice_next_receive(void)
{
    sl_least_noticed_bytes = 0;
}

SL_NOINLINE void sl_receive_leave_slowly(struct sl_request *request)
{
    if (request->bytes <= SHORT_RECEIVE_BYTES) {
        sl_least_noticed_bytes = SHORT_RECEIVE_BYTES + 1;
        sl_agent_mind_receives();
    } else if (sl_offload.pieces >= SL_OFFLOAD_MATCHING || request->state != SL_POSTED) {
        sl_request_leave_to_agent(request);
    }
}

void sl_receive_from_nobody(struct sl_request *request)
{
    request->outcome = SL_PROC_NULL_OUTCOME;
    sl_request_complete(request);
}

bool sl_receive_try_refusing(struct sl_request *request)
{
    struct sl_key key = request->receive.entry.key;
    if (sl_fault_of(request->comm, key.context, SL_ANY_SOURCE) == SL_OK && sl_unexpected_find(key))
        return false;
    return sl_request_try_refusing(request, key.context);
}

static void withdraw(struct sl_request *request, sl_status error)
{
    if (request->state != SL_POSTED)
        return;
    struct sl_entry *entry = &request->receive.entry;
    sl_queue_withdraw(sl_posted_queue(&sl_posted_receives, entry), entry);
    request->outcome = SL_EMPTY_OUTCOME;
    request->outcome.error = error;
    request->outcome.cancelled = error == SL_OK;
    sl_request_complete(request);
}

void sl_receive_cancel(struct sl_request *request)
{
    withdraw(request, SL_OK);
}

void sl_receive_abort(struct sl_request *request, sl_status why)
{
    withdraw(request, why);
}

void sl_receive_match(struct sl_request *request, struct sl_key key, size_t message_bytes)
{
    request->state = SL_MOVING;
    request->outcome =
        (struct sl_outcome){(sl_count)message_bytes, key.source, key.tag, SL_OK, false};
    if (SL_UNLIKELY(message_bytes > request->bytes)) {
        request->receive.message_bytes = message_bytes;
        request->outcome.bytes = (sl_count)request->bytes;
        request->outcome.error = SL_ERR_TRUNCATE;
    }
}

/* Fails a matched receive whose message ends inside a basic element, and so had another type. Only
 * a receive into a type with gaps can spare the time for this. */
SL_NOINLINE static void check_ending(struct sl_request *request)
{
    sl_count bytes = request->outcome.bytes;
    if (!sl_key_is_collective(request->receive.entry.key) && (size_t)bytes < request->bytes &&
        sl_datatype_translate(request->type, bytes, SL_BYTES, SL_BYTES) != bytes)
        request->outcome.error = SL_ERR_TYPE;
}

SL_HOT void sl_receive_copy(struct sl_request *request, const void *body)
{
    const struct sl_datatype *type = request->type;
    if (SL_LIKELY(type->dense)) {
        sl_copy(sl_displace(request->buffer, type->true_lb), body, (size_t)request->outcome.bytes);
    } else {
        sl_datatype_unpack(type, request->buffer, 0, body, request->outcome.bytes);
        check_ending(request);
    }
    sl_request_complete(request);
}

static void unpack(struct sl_body *body, size_t offset, void *chunk, size_t bytes)
{
    struct sl_request *request = SL_CONTAINER_OF(body, struct sl_request, receive.sink.body);
    sl_datatype_unpack(request->type, request->buffer, (sl_count)offset, chunk, (sl_count)bytes);
}

static void complete_when_filled(struct sl_sink *sink)
{
    bodies_on_their_way--;
    sl_request_complete(SL_CONTAINER_OF(sink, struct sl_request, receive.sink));
}

struct sl_sink *sl_receive_sink(struct sl_request *request)
{
    if (!request->type->dense)
        check_ending(request);
    bodies_on_their_way++;
    request->receive.sink = (struct sl_sink){
        sl_request_body(request, (size_t)request->outcome.bytes, unpack), complete_when_filled};
    return &request->receive.sink;
}

void sl_receive_lose(struct sl_request *request)
{
    request->outcome.error = SL_ERR_PROC_FAILED;
    request->outcome.bytes = 0;
    complete_when_filled(&request->receive.sink);
}

void sl_acknowledge(int peer, uint32_t send)
{
    struct sl_answer answer = {.send = send};
    sl_outbox_send_urgent(peer, SL_HANDLER_ACCEPT, &answer, sizeof answer);
}

static void ask_for_rest(struct sl_request *request, int peer, struct sl_answer answer)
{
    bool has_all = answer.copied_bytes == answer.bytes;
    /* This agent would take the time for the copy from its own program. */
    if (!has_all && sl_agent_is_caller() && !sl_agent_has_spare_cpu())
        answer.address = sl_errand_address(request, peer);
    sl_outbox_send_urgent(peer, SL_HANDLER_ACCEPT, &answer, sizeof answer);
    struct sl_sink *sink = sl_receive_sink(request);
    if (has_all)
        sink->done(sink);
    else
        sl_summons_expect(peer);
}

void sl_receive_accept(struct sl_request *request, int peer, uint32_t send, struct sl_loan loan)
{
    struct sl_answer answer = {
        .send = send, .receive = request->object.index, .bytes = (uint64_t)request->outcome.bytes};
    sl_count_up(SL_BYTES_RECEIVED, answer.bytes);
    /* With this layout, a receive becomes the agent's only now. */
    if (sl_offload.pieces == SL_OFFLOAD_DATA)
        sl_request_leave_to_agent(request);
    if (answer.bytes > SL_EAGER_BYTES && sl_errand_is_worthwhile(peer, loan))
        sl_errand_begin(request, peer, answer, loan, ask_for_rest);
    else
        ask_for_rest(request, peer, answer);
}

/* Matches the oldest posted receive that will have the message, if there is one. */
SL_INLINE struct sl_request *match_posted(struct sl_key key, size_t message_bytes)
{
    struct sl_entry *entry = sl_posted_take(&sl_posted_receives, key);
    if (!entry)
        return NULL;
    struct sl_request *request = SL_CONTAINER_OF(entry, struct sl_request, receive.entry);
    sl_receive_match(request, key, message_bytes);
    return request;
}

SL_INLINE struct sl_sink *take_body(struct sl_request *request, int peer, const void *whole_body,
                                    size_t body_bytes)
{
    sl_flow_consume(peer, body_bytes);
    if (!whole_body)
        return sl_receive_sink(request);
    sl_receive_copy(request, whole_body);
    return NULL;
}

SL_INLINE struct sl_sink *take_eager(int peer, const struct sl_key *key, const uint64_t *signature,
                                     const void *whole_body, size_t body_bytes)
{
    sl_tallies[peer].arrived++;
    struct sl_request *request = match_posted(*key, body_bytes);
    if (!request) {
        struct sl_offer offer = {*key, body_bytes, 0, SL_STANDARD_SEND, signature ? *signature : 0};
        return sl_unexpected_add(peer, &offer, 0, whole_body, body_bytes);
    }
    if (signature)
        request->receive.signature = *signature;
    return take_body(request, peer, whole_body, body_bytes);
}

static struct sl_sink *on_eager(int peer, const void *head, const void *whole_body,
                                size_t body_bytes)
{
    return take_eager(peer, head, NULL, whole_body, body_bytes);
}

static struct sl_sink *on_signed(int peer, const void *head, const void *whole_body,
                                 size_t body_bytes)
{
    const struct sl_signed_key *signed_key = head;
    return take_eager(peer, &signed_key->key, &signed_key->signature, whole_body, body_bytes);
}

static struct sl_sink *take_offer(int peer, const struct sl_offer *offer, struct sl_loan loan,
                                  const void *whole_body, size_t body_bytes)
{
    sl_tallies[peer].arrived++;
    bool has_body = body_bytes == offer->bytes;
    /* A message that could have been eager shows that its sender needs more credit. */
    if (!has_body && sl_fits_eagerly(offer->key, offer->bytes) &&
        offer->kind != SL_SYNCHRONOUS_SEND)
        sl_pool_settle(&sl_pools[SL_PAYLOAD], peer, (int32_t)offer->bytes);

    struct sl_request *request = match_posted(offer->key, offer->bytes);
    if (!request)
        return sl_unexpected_add(peer, offer, loan.address, whole_body, body_bytes);
    request->receive.signature = offer->signature;
    if (has_body) {
        sl_acknowledge(peer, offer->send);
        return take_body(request, peer, whole_body, body_bytes);
    }
    sl_receive_accept(request, peer, offer->send, loan);
    sl_flow_consume(peer, 0);
    return NULL;
}

static struct sl_sink *on_offer(int peer, const void *head, const void *whole_body,
                                size_t body_bytes)
{
    return take_offer(peer, head, (struct sl_loan){0}, whole_body, body_bytes);
}

/* It fits one cell of shared memory, and so comes whole. */
static struct sl_sink *on_loan(int peer, const void *head, const void *whole_body,
                               size_t body_bytes)
{
    struct sl_loan loan = {0};
    if (whole_body && body_bytes == sizeof loan && sl_presence_of(peer))
        memcpy(&loan, whole_body, sizeof loan);
    return take_offer(peer, head, loan, "", 0);
}

static struct sl_sink *on_data(int peer, const void *head, const void *whole_body SL_UNUSED,
                               size_t body_bytes SL_UNUSED)
{
    const struct sl_answer *answer = head;
    struct sl_sink *sink = &sl_request_named(peer, answer->receive)->receive.sink;
    sl_summons_forget(peer);
    sink->body = sl_body_after(sink->body, answer->copied_bytes);
    return sink;
}

static void cancel(int peer, const struct sl_cancellation *cancellation)
{
    bool is_withdrawn = sl_unexpected_withdraw(peer, cancellation);
    struct sl_answer verdict = {.send = cancellation->send, .bytes = is_withdrawn};
    if (is_withdrawn || cancellation->has_gone)
        sl_outbox_send_urgent(peer, SL_HANDLER_VERDICT, &verdict, sizeof verdict);
}

static SL_NOTE_HANDLER(on_cancel)
{
    const struct sl_cancellation *cancellation = head;
    if (cancellation->failure_count <= sl_failure_count) {
        cancel(peer, cancellation);
        return NULL;
    }
    struct early_cancellation *early = sl_alloc(sizeof *early);
    *early = (struct early_cancellation){.peer = peer, .cancellation = *cancellation};
    sl_list_append(&early_cancellations, &early->link);
    return NULL;
}

void sl_receives_resume_cancelling(void)
{
    for (struct sl_link *link = early_cancellations.first; link;) {
        struct early_cancellation *early = SL_CONTAINER_OF(link, struct early_cancellation, link);
        link = link->next;
        if (early->cancellation.failure_count > sl_failure_count)
            continue;
        sl_list_remove(&early_cancellations, &early->link);
        cancel(early->peer, &early->cancellation);
        free(early);
    }
}

void sl_receives_start(void)
{
    sl_gauges[SL_POSTED_RECEIVES] = sl_posted_count;
    sl_agent_has_receives = has_receives;
    sl_agent_on_no_receives = notice_next_receive;
    notice_next_receive();
    struct sl_depths *depths = sl_logbook.traffic.depths;
    sl_posted_receives.exact.depths = sl_posted_receives.wild.depths = &depths[SL_POSTED_QUEUE];
    sl_unexpected_messages.depths = &depths[SL_UNEXPECTED_QUEUE];
    sl_handlers[SL_HANDLER_EAGER] = on_eager;
    sl_handlers[SL_HANDLER_SIGNED] = on_signed;
    sl_handlers[SL_HANDLER_OFFER] = on_offer;
    sl_handlers[SL_HANDLER_LOAN] = on_loan;
    sl_handlers[SL_HANDLER_DATA] = on_data;
    sl_handlers[SL_HANDLER_CANCEL] = on_cancel;
}

void sl_receives_stop(void)
{
    while (early_cancellations.first) {
        struct sl_link *link = early_cancellations.first;
        sl_list_remove_first(&early_cancellations);
        free(SL_CONTAINER_OF(link, struct early_cancellation, link));
    }
    sl_queue_clear(&sl_posted_receives.exact);
    sl_queue_clear(&sl_posted_receives.wild);
}
