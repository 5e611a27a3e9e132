#include "mpi/p2p/batch.h"

#include "mpi/p2p/receive.h"
#include "mpi/p2p/send.h"
#include "mpi/p2p/stall.h"

static void count_out(struct sl_request *request)
{
    struct sl_batch *batch = request->owner;
    if (--batch->pending == 0 && batch->then)
        sl_chore_defer(batch->then);
    if (request->kind == SL_RECEIVE)
        sl_list_remove(&batch->receives, &request->receive.needed);
    if (request->outcome.error != SL_OK)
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

void sl_batch_wait(const struct sl_batch *batch)
{
    sl_awaited.batch = batch;
    for (struct sl_waiter waiter = {0}; batch->pending > 0;)
        sl_engine_step(&waiter);
    sl_awaited.batch = NULL;
}
