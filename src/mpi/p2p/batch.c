#include "mpi/p2p/batch.h"

#include "mpi/p2p/receive.h"
#include "mpi/p2p/send.h"
#include "mpi/wait/request_needs.h"

static void count_out(struct sl_request *request)
{
    struct sl_batch *batch = request->owner;
    if (--batch->pending == 0 && batch->then)
        sl_chore_defer(batch->then);
    if (request->kind == SL_RECEIVE)
        sl_list_remove(&batch->receives, &request->receive.needed);
    if (request->outcome.error != SL_OK && !batch->is_aborted)
        batch->status = request->outcome.error;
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
    if (sl_send_at_once(buffer, count, type, dest, tag, comm, comm->context + 1))
        return;
    struct sl_request *request =
        sl_send_new(SL_STANDARD_SEND, buffer, count, type, dest, tag, comm);
    request->send.key.context++;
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
