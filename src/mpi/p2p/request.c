#include "mpi/p2p/request.h"

#include "mpi/error/errhandler.h"
#include "mpi/p2p/stall.h"
#include "mpi/p2p/task.h"

struct sl_request sl_finished_send = {
    .object = SL_PREDEFINED_OBJECT(0),
    .kind = SL_RECEIPT,
    .state = SL_DONE,
    .outcome = {.source = SL_ANY_SOURCE, .tag = SL_ANY_TAG},
};

struct sl_table sl_requests = SL_TABLE("requests", struct sl_request, &sl_finished_send, 1);
uint32_t sl_completions;

void sl_request_hand_over(struct sl_request *request, void (*on_done)(struct sl_request *),
                          void *owner)
{
    request->on_done = on_done;
    request->owner = owner;
    if (!sl_request_is_pending(request))
        on_done(request);
}

void sl_request_wait_slowly(const struct sl_request *request)
{
    sl_awaited.request = request;
    struct sl_waiter waiter = {0};
    do
        sl_engine_step(&waiter);
    while (sl_request_is_pending(request));
    sl_awaited.request = NULL;
}

void sl_request_blame(const struct sl_request *request)
{
    if (request->kind == SL_TASK ? !request->task.class->has_no_comm : request->kind != SL_RECEIPT)
        sl_blame(request->comm);
}

/* Only a receive can fail once it has begun. */
sl_status sl_request_fail(const struct sl_request *request)
{
    const struct sl_outcome *outcome = &request->outcome;
    sl_blame(request->comm);
    if (outcome->error == SL_ERR_TYPE)
        return sl_fail(SL_ERR_TYPE,
                       "the message from rank %d with tag %d has %lld bytes, and so ends inside a "
                       "basic element of the receive's datatype",
                       outcome->source, outcome->tag, (long long)outcome->bytes);
    size_t message_bytes = request->kind == SL_EXCHANGE ? request->exchange.message_bytes
                                                        : request->receive.message_bytes;
    return sl_fail(outcome->error,
                   "the message from rank %d with tag %d has %zu bytes, and the buffer has room "
                   "for %lld",
                   outcome->source, outcome->tag, message_bytes, (long long)outcome->bytes);
}
