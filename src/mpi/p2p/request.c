#include "mpi/p2p/request.h"

#include "mpi/blame/blame.h"
#include "mpi/p2p/request_needs.h"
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

bool sl_request_try_refusing(struct sl_request *request, uint64_t context)
{
    sl_status fault = sl_fault_of(request->comm, context, request->peer);
    if (fault == SL_OK)
        return false;
    request->outcome = SL_EMPTY_OUTCOME;
    request->outcome.error = fault;
    sl_request_complete(request);
    return true;
}

static bool is_over(void *request)
{
    return sl_request_ends_wait(request);
}

static void visit_needs(void *request, struct sl_need_visitor *visitor)
{
    sl_request_visit_needs(request, visitor);
}

static bool give_up(void *request, sl_status why)
{
    return sl_request_abort(request, why);
}

void sl_request_wait_slowly(struct sl_request *request)
{
    static const struct sl_await_class class = {is_over, visit_needs, give_up, false};
    sl_await(&class, request);
    if (SL_UNLIKELY(sl_request_is_pending(request)))
        sl_request_abort(request, SL_ERR_PROC_FAILED);
}

void sl_request_blame(const struct sl_request *request)
{
    if (request->kind == SL_TASK ? !request->task.class->has_no_comm : request->kind != SL_RECEIPT)
        sl_blame(request->comm);
}

sl_status sl_request_fail(const struct sl_request *request)
{
    const struct sl_outcome *outcome = &request->outcome;
    sl_blame(request->comm);
    if (sl_is_fault(outcome->error))
        return sl_fail_for_fault(outcome->error, request->comm, request->peer);
    if (sl_is_interruption(outcome->error))
        return sl_fail_as_interrupted(outcome->error);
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
