#include "mpi/p2p/send.h"

#include "base/events.h"
#include "base/memory.h"
#include "boot/boot.h"
#include "mpi/p2p/callers.h"
#include "mpi/p2p/errand.h"
#include "mpi/p2p/stall.h"
#include "stream/summons.h"
#include "transport/outsider.h"

#include <stdlib.h>

/* For each peer, the sends that wait for an envelope. */
static struct sl_list *queued;

static struct sl_request *request_of(struct sl_parcel *parcel)
{
    return SL_CONTAINER_OF(parcel, struct sl_request, send.parcel);
}

static void pack(struct sl_body *body, size_t offset, void *chunk, size_t bytes)
{
    const struct sl_request *request =
        request_of(SL_CONTAINER_OF(body, struct sl_parcel, message.body));
    sl_datatype_pack(request->type, request->buffer, (sl_count)offset, chunk, (sl_count)bytes);
}

static SL_COLD void ask_to_withdraw(struct sl_request *request, bool has_gone)
{
    struct sl_cancellation cancellation = {request->send.key, request->send.number,
                                           request->object.index, has_gone,
                                           sl_is_outsider(request->peer) ? 0 : sl_failure_count};
    if (has_gone)
        request->state = SL_MOVING;
    sl_outbox_send_note(request->peer, SL_HANDLER_CANCEL, &cancellation, sizeof cancellation);
}

static void note_gone(struct sl_request *request)
{
    if (SL_UNLIKELY(request->send.is_cancelling))
        ask_to_withdraw(request, true);
    else
        sl_request_complete(request);
}

static void complete_when_sent(struct sl_parcel *parcel)
{
    struct sl_request *request = request_of(parcel);
    if (sl_has_failed(request->peer))
        sl_send_lose(request);
    else
        note_gone(request);
}

static void send_body(struct sl_request *request, uint8_t handler, const void *head,
                      size_t head_bytes, struct sl_body body)
{
    request->state = SL_MOVING;
    sl_parcel_address(&request->send.parcel, handler, head, head_bytes, body, complete_when_sent);
    /* An accepted offer has been matched already. */
    if (handler == SL_HANDLER_DATA)
        sl_outbox_send_bulk(request->peer, &request->send.parcel);
    else
        sl_outbox_send(request->peer, &request->send.parcel);
}

static struct sl_offer offer_of(const struct sl_request *request)
{
    bool others_go_on = request->kind == SL_BLOCKING_SEND && !sl_p2p_has_one_caller();
    return (struct sl_offer){request->send.key, request->bytes, request->object.index,
                             others_go_on ? SL_STANDARD_SEND : request->kind,
                             sl_key_is_collective(request->send.key) ? request->send.signature : 0};
}

/* A blocking send attends to itself, and a collective's mostly does. */
static bool try_to_lend(const struct sl_request *request, const struct sl_offer *offer)
{
    if (request->kind == SL_BLOCKING_SEND || sl_key_is_collective(offer->key))
        return false;
    struct sl_loan loan = {sl_errand_address(request, request->peer),
                           sl_presence_runs(sl_own_presence)};
    return loan.address && sl_outbox_try_send(request->peer, SL_HANDLER_LOAN, offer, sizeof *offer,
                                              &loan, sizeof loan);
}

/* Its data waits here until the receiver asks for it. */
static void hold(struct sl_request *request)
{
    request->send.is_held = true;
    sl_traffic_hold(request->peer);
}

static void release(struct sl_request *request)
{
    if (request->send.is_held)
        sl_traffic_release(request->peer);
    request->send.is_held = false;
}

static void send_offer(struct sl_request *request)
{
    int peer = request->peer;
    struct sl_offer offer = offer_of(request);
    struct sl_body body = sl_request_body(request, request->bytes, pack);
    request->state = SL_OFFERED;
    sl_summons_expect(peer);
    sl_count_up(SL_MESSAGES_OFFERED, 1);
    sl_event_of_message(SL_EVENT_MESSAGE_OFFERED, peer, offer.key.tag, request->bytes);
    /* Only a body that goes whole may ride along, or its answer could come before its end. */
    if (!body.move && sl_flow_allows(peer, body.bytes) &&
        sl_outbox_try_send(peer, SL_HANDLER_OFFER, &offer, sizeof offer, body.start, body.bytes)) {
        sl_flow_spend(peer, body.bytes);
        sl_traffic_count(peer, body.bytes);
        return;
    }
    hold(request);
    sl_flow_spend(peer, 0);
    if (try_to_lend(request, &offer))
        return;
    sl_parcel_address(&request->send.parcel, SL_HANDLER_OFFER, &offer, sizeof offer,
                      (struct sl_body){0}, NULL);
    sl_outbox_send(peer, &request->send.parcel);
}

static void send_eagerly(struct sl_request *request)
{
    struct sl_key key = request->send.key;
    struct sl_body body = sl_request_body(request, request->bytes, pack);
    if (sl_key_is_collective(key))
        send_body(request, SL_HANDLER_SIGNED, &(struct sl_signed_key){key, request->send.signature},
                  sizeof(struct sl_signed_key), body);
    else
        send_body(request, SL_HANDLER_EAGER, &key, sizeof key, body);
}

static bool could_be_eager(const struct sl_request *request)
{
    return request->kind != SL_SYNCHRONOUS_SEND &&
           sl_fits_eagerly(request->send.key, request->bytes);
}

/* There is an envelope for it. */
static void dispatch(struct sl_request *request)
{
    request->send.number = ++sl_tallies[request->peer].sent;
    if (could_be_eager(request) && sl_flow_allows(request->peer, request->bytes)) {
        sl_flow_spend(request->peer, request->bytes);
        sl_traffic_count(request->peer, request->bytes);
        send_eagerly(request);
    } else {
        send_offer(request);
    }
}

static void dispatch_queued(int peer)
{
    sl_stall_note_grant(peer);
    while (queued[peer].first && sl_flow_allows(peer, 0)) {
        struct sl_parcel *parcel = SL_CONTAINER_OF(queued[peer].first, struct sl_parcel, link);
        sl_list_remove(&queued[peer], &parcel->link);
        release(request_of(parcel));
        sl_summons_forget(peer);
        dispatch(request_of(parcel));
    }
}

struct sl_request *sl_send_new(enum sl_request_kind kind, const void *buffer, sl_count count,
                               struct sl_datatype *type, int dest, int tag, struct sl_comm *comm)
{
    struct sl_request *request = sl_request_new(kind, buffer, count, type, dest, comm);
    request->send.key = (struct sl_key){comm->context, comm->rank, tag};
    request->send.is_cancelling = request->send.is_held = false;
    return request;
}

void sl_send_begin(struct sl_request *request)
{
    int peer = request->peer;
    request->outcome = SL_EMPTY_OUTCOME;
    if (peer == SL_PROC_NULL) {
        sl_request_complete(request);
        return;
    }
    /* A rank that only sends reads its grants nowhere else. */
    if (!sl_flow_allows(peer, could_be_eager(request) ? request->bytes : 0))
        sl_engine_catch_up();
    if (SL_UNLIKELY(request->comm->caution) &&
        sl_request_try_refusing(request, request->send.key.context))
        return;
    if (sl_flow_allows(peer, 0)) {
        dispatch(request);
    } else {
        request->state = SL_QUEUED;
        hold(request);
        sl_summons_expect(peer);
        sl_count_up(SL_SENDS_DELAYED, 1);
        sl_event_of_message(SL_EVENT_SEND_DELAYED, peer, request->send.key.tag, request->bytes);
        sl_list_append(&queued[peer], &request->send.parcel.link);
    }
}

static void send_rest(struct sl_request *request, int peer SL_UNUSED, struct sl_answer answer)
{
    send_body(request, SL_HANDLER_DATA, &answer, sizeof answer,
              sl_body_after(sl_request_body(request, answer.bytes, pack), answer.copied_bytes));
}

static SL_NOTE_HANDLER(on_accept)
{
    const struct sl_answer *answer = head;
    struct sl_request *request = sl_request_named(peer, answer->send);
    struct sl_loan loan = sl_loan_now(peer, answer->address);
    sl_count_up(SL_BYTES_SENT, answer->bytes);
    sl_traffic_count(peer, answer->bytes);
    release(request);
    sl_summons_forget(peer);
    if (answer->copied_bytes == answer->bytes)
        note_gone(request);
    else if (answer->bytes > SL_EAGER_BYTES && sl_errand_is_worthwhile(peer, loan))
        sl_errand_begin(request, peer, *answer, loan, send_rest);
    else
        send_rest(request, peer, *answer);
    return NULL;
}

static void end_cancelling(struct sl_request *request, bool is_cancelled)
{
    request->send.is_cancelling = false;
    if (!is_cancelled)
        request->outcome.error = SL_OK;
    request->outcome.cancelled = is_cancelled && request->outcome.error == SL_OK;
    release(request);
    sl_request_complete(request);
}

static SL_NOTE_HANDLER(on_verdict)
{
    const struct sl_answer *verdict = head;
    struct sl_request *request = sl_request_named(peer, verdict->send);
    if (request->state == SL_OFFERED)
        sl_summons_forget(peer);
    end_cancelling(request, verdict->bytes != 0);
    return NULL;
}

void sl_send_cancel(struct sl_request *request)
{
    bool has_failed = request->state == SL_DONE && request->outcome.error != SL_OK;
    if (request->peer == SL_PROC_NULL || request->send.is_cancelling ||
        request->outcome.cancelled || has_failed)
        return;
    request->send.is_cancelling = true;
    if (request->state == SL_QUEUED) {
        sl_list_remove(&queued[request->peer], &request->send.parcel.link);
        sl_summons_forget(request->peer);
        end_cancelling(request, true);
    } else if (request->state != SL_MOVING) {
        ask_to_withdraw(request, request->state == SL_DONE);
    }
}

void sl_send_abort(struct sl_request *request, sl_status why)
{
    if (request->state == SL_MOVING || request->send.is_cancelling)
        return;
    request->outcome.error = why;
    sl_send_cancel(request);
}

void sl_send_lose(struct sl_request *request)
{
    request->outcome.error = SL_ERR_PROC_FAILED;
    if (request->state == SL_QUEUED)
        sl_send_cancel(request);
    else
        end_cancelling(request, true);
}

void sl_sends_start(void)
{
    queued = sl_alloc_zeroed((size_t)sl_job.size, sizeof *queued);
    sl_flow_on_envelopes = dispatch_queued;
    sl_handlers[SL_HANDLER_ACCEPT] = on_accept;
    sl_handlers[SL_HANDLER_VERDICT] = on_verdict;
}

void sl_sends_grow(int peer_limit)
{
    queued = sl_grow_zeroed(queued, sl_peer_limit(), peer_limit, sizeof *queued);
}

void sl_sends_stop(void)
{
    free(queued);
    queued = NULL;
}
