#include "mpi/p2p/batch.h"

#include "mpi/check/mismatch.h"
#include "mpi/p2p/receive.h"
#include "mpi/p2p/request_needs.h"
#include "mpi/p2p/send.h"

uint64_t sl_batch_mismatches;

void sl_batch_compare(struct sl_batch *batch, int rank, uint64_t signature)
{
    if (SL_LIKELY(signature == batch->signature) || batch->mismatch.is_found ||
        sl_signatures_agree(batch->signature, signature))
        return;
    batch->mismatch.is_found = true;
    batch->mismatch.rank = rank;
    batch->mismatch.signature = signature;
    sl_batch_mismatches++;
}

static void inspect(struct sl_batch *batch, const struct sl_request *receive)
{
    const struct sl_outcome *outcome = &receive->outcome;
    bool is_cut = outcome->error == SL_ERR_TRUNCATE;
    if (outcome->cancelled || (outcome->error != SL_OK && !is_cut))
        return;
    sl_batch_compare(batch, outcome->source, receive->receive.signature);
    sl_batch_measure(batch, outcome->source,
                     is_cut ? (sl_count)receive->receive.message_bytes : outcome->bytes,
                     (sl_count)receive->bytes);
}

/* The member that has shown a mismatch learns this rank's call, and the others hear of both. */
static uint64_t signature_for(const struct sl_batch *batch, int dest)
{
    if (SL_LIKELY(!batch->mismatch.is_found) ||
        (dest == batch->mismatch.rank && !sl_is_hearsay(batch->mismatch.signature)))
        return batch->signature;
    return sl_hearsay_of(batch->signature, batch->mismatch.signature);
}

static void count_down(struct sl_batch *batch)
{
    if (--batch->pending == 0 && batch->then)
        sl_chore_defer(batch->then);
}

static void count_out(struct sl_request *request)
{
    struct sl_batch *batch = request->owner;
    count_down(batch);
    if (request->kind == SL_RECEIVE) {
        sl_list_remove(&batch->receives, &request->receive.needed);
        if (batch->signature)
            inspect(batch, request);
    }
    if (request->outcome.error != SL_OK && !batch->is_aborted)
        batch->status = request->outcome.error;
    batch->is_aborted |= batch->can_abort && sl_is_fault(request->outcome.error);
    sl_request_destroy(request);
}

static void count_in(struct sl_batch *batch, struct sl_request *request)
{
    batch->pending++;
    sl_request_hand_over(request, count_out, batch);
}

void sl_batch_send(struct sl_batch *batch, const void *buffer, sl_count count,
                   struct sl_datatype *type, int dest, int tag, struct sl_comm *comm)
{
    sl_count_up(SL_COLLECTIVE_BYTES, (uint64_t)(count * type->size));
    uint64_t signature = signature_for(batch, dest);
    if (sl_send_at_once(buffer, count, type, dest, tag, comm, &signature))
        return;
    struct sl_request *request =
        sl_send_new(SL_STANDARD_SEND, buffer, count, type, dest, tag, comm);
    request->send.key.context++;
    request->send.signature = signature;
    sl_send_begin(request);
    count_in(batch, request);
}

void sl_batch_receive(struct sl_batch *batch, void *buffer, sl_count count,
                      struct sl_datatype *type, int source, int tag, struct sl_comm *comm)
{
    struct sl_request *request = sl_receive_new(buffer, count, type, source, tag, comm);
    request->receive.entry.key.context++;
    sl_list_append(&batch->receives, &request->receive.needed);
    sl_receive_begin(request);
    count_in(batch, request);
}

void sl_batch_abandon(struct sl_batch *batch, const bool *is_told, int tag, struct sl_comm *comm)
{
    batch->mismatch.is_told = true;
    batch->pending++;
    for (struct sl_request *request = NULL; (request = sl_table_next(&sl_requests, request));) {
        if (request->on_done != count_out || request->owner != batch)
            continue;
        if (request->kind == SL_RECEIVE)
            sl_receive_cancel(request);
        else
            sl_send_cancel(request);
    }
    for (int rank = 0; rank < comm->size; rank++)
        if (is_told[rank] && rank != comm->rank)
            sl_batch_send(batch, NULL, 0, SL_BYTE, rank, tag, comm);
    count_down(batch);
    sl_engine_wake_sleepers();
}

static bool is_over(void *batch)
{
    return ((struct sl_batch *)batch)->pending == 0;
}

static void visit_needs(void *batch, struct sl_need_visitor *visitor)
{
    sl_batch_visit_needs(batch, visitor);
}

static bool give_up(void *batch, sl_status why)
{
    return sl_batch_abort(batch, why);
}

void sl_batch_wait(const struct sl_batch *batch)
{
    static const struct sl_await_class class = {is_over, visit_needs, give_up, false};
    if (batch->pending > 0)
        sl_await(&class, (struct sl_batch *)batch);
}
