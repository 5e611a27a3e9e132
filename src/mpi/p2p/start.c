/* The calls that begin a send or a receive, and those that cancel or abandon one. */
#include "mpi/p2p/receipt.h"
#include "mpi/p2p/receive.h"
#include "mpi/p2p/send.h"
#include "mpi/p2p/task.h"

SL_NOINLINE static sl_status send_and_wait(enum sl_request_kind kind, const void *buffer,
                                           sl_count count, struct sl_datatype *type, int dest,
                                           int tag, struct sl_comm *comm)
{
    struct sl_request *request = sl_send_new(kind, buffer, count, type, dest, tag, comm);
    sl_send_begin(request);
    return sl_request_finish(request, NULL);
}

SL_HOT sl_status sl_send(const void *buffer, sl_count count, struct sl_datatype *type, int dest,
                         int tag, struct sl_comm *comm)
{
    if (SL_LIKELY(sl_send_at_once(buffer, count, type, dest, tag, comm, NULL)))
        return SL_OK;
    return send_and_wait(SL_BLOCKING_SEND, buffer, count, type, dest, tag, comm);
}

sl_status sl_ssend(const void *buffer, sl_count count, struct sl_datatype *type, int dest, int tag,
                   struct sl_comm *comm)
{
    return send_and_wait(SL_SYNCHRONOUS_SEND, buffer, count, type, dest, tag, comm);
}

sl_status sl_rsend(const void *buffer, sl_count count, struct sl_datatype *type, int dest, int tag,
                   struct sl_comm *comm)
{
    return sl_send(buffer, count, type, dest, tag, comm);
}

SL_NOINLINE static sl_status begin_send(enum sl_request_kind kind, const void *buffer,
                                        sl_count count, struct sl_datatype *type, int dest, int tag,
                                        struct sl_comm *comm, struct sl_request **request)
{
    *request = sl_send_new(kind, buffer, count, type, dest, tag, comm);
    sl_send_begin(*request);
    sl_request_leave_to_agent(*request);
    return SL_OK;
}

SL_HOT sl_status sl_isend(const void *buffer, sl_count count, struct sl_datatype *type, int dest,
                          int tag, struct sl_comm *comm, struct sl_request **request)
{
    if (SL_UNLIKELY(!sl_send_at_once(buffer, count, type, dest, tag, comm, NULL)))
        return begin_send(SL_STANDARD_SEND, buffer, count, type, dest, tag, comm, request);
    *request = sl_receipt_new(sl_group_peer(comm->remote, dest));
    return SL_OK;
}

sl_status sl_issend(const void *buffer, sl_count count, struct sl_datatype *type, int dest, int tag,
                    struct sl_comm *comm, struct sl_request **request)
{
    return begin_send(SL_SYNCHRONOUS_SEND, buffer, count, type, dest, tag, comm, request);
}

sl_status sl_irsend(const void *buffer, sl_count count, struct sl_datatype *type, int dest, int tag,
                    struct sl_comm *comm, struct sl_request **request)
{
    return sl_isend(buffer, count, type, dest, tag, comm, request);
}

SL_NOINLINE static sl_status receive_and_wait(void *buffer, sl_count count,
                                              struct sl_datatype *type, int source, int tag,
                                              struct sl_comm *comm, struct sl_outcome *outcome)
{
    struct sl_request *request = sl_receive_new(buffer, count, type, source, tag, comm);
    sl_receive_begin(request);
    return sl_request_finish(request, outcome);
}

SL_HOT sl_status sl_recv(void *buffer, sl_count count, struct sl_datatype *type, int source,
                         int tag, struct sl_comm *comm, struct sl_outcome *outcome)
{
    if (sl_receive_at_once(buffer, count, type, comm, (struct sl_key){comm->context, source, tag},
                           outcome))
        return SL_OK;
    return receive_and_wait(buffer, count, type, source, tag, comm, outcome);
}

SL_HOT sl_status sl_irecv(void *buffer, sl_count count, struct sl_datatype *type, int source,
                          int tag, struct sl_comm *comm, struct sl_request **request)
{
    struct sl_request *receive = sl_receive_new(buffer, count, type, source, tag, comm);
    sl_receive_begin(receive);
    sl_receive_leave(receive);
    *request = receive;
    return SL_OK;
}

static sl_status persist(struct sl_request *made, struct sl_request **request)
{
    made->persistent = true;
    *request = made;
    return SL_OK;
}

sl_status sl_send_init(const void *buffer, sl_count count, struct sl_datatype *type, int dest,
                       int tag, struct sl_comm *comm, struct sl_request **request)
{
    return persist(sl_send_new(SL_STANDARD_SEND, buffer, count, type, dest, tag, comm), request);
}

sl_status sl_ssend_init(const void *buffer, sl_count count, struct sl_datatype *type, int dest,
                        int tag, struct sl_comm *comm, struct sl_request **request)
{
    return persist(sl_send_new(SL_SYNCHRONOUS_SEND, buffer, count, type, dest, tag, comm), request);
}

sl_status sl_rsend_init(const void *buffer, sl_count count, struct sl_datatype *type, int dest,
                        int tag, struct sl_comm *comm, struct sl_request **request)
{
    return sl_send_init(buffer, count, type, dest, tag, comm, request);
}

sl_status sl_recv_init(void *buffer, sl_count count, struct sl_datatype *type, int source, int tag,
                       struct sl_comm *comm, struct sl_request **request)
{
    return persist(sl_receive_new(buffer, count, type, source, tag, comm), request);
}

static sl_status start(struct sl_request *request)
{
    if (!request->persistent)
        return sl_fail(SL_ERR_REQUEST, "the request is not persistent");
    if (request->state != SL_INACTIVE)
        return sl_fail(SL_ERR_REQUEST, "the request has been started and not completed");
    if (request->kind == SL_TASK)
        return request->task.class->start(request);
    if (request->kind == SL_RECEIVE) {
        sl_receive_begin(request);
        sl_receive_leave(request);
    } else {
        sl_send_begin(request);
        sl_request_leave_to_agent(request);
    }
    return SL_OK;
}

sl_status sl_start(struct sl_request **request)
{
    sl_status status = start(*request);
    if (status != SL_OK)
        sl_request_blame(*request);
    return status;
}

sl_status sl_startall(int count, struct sl_request **requests)
{
    for (int i = 0; i < count; i++) {
        sl_status status = sl_start(&requests[i]);
        if (status != SL_OK)
            return sl_fail(status, "at index %d: %s", i, sl_failure_text());
    }
    return SL_OK;
}

sl_status sl_cancel(struct sl_request **request)
{
    if ((*request)->state == SL_INACTIVE) {
        sl_request_blame(*request);
        return sl_fail(SL_ERR_REQUEST, "the request is persistent and has not been started");
    }
    if ((*request)->kind == SL_TASK)
        return sl_task_cancel(*request);
    /* An exchange is left to finish: cancelling may fail, and half of one cannot be undone. */
    if ((*request)->kind == SL_RECEIVE)
        sl_receive_cancel(*request);
    else if ((*request)->kind == SL_RECEIPT)
        sl_receipt_cancel(*request);
    else if ((*request)->kind != SL_EXCHANGE)
        sl_send_cancel(*request);
    sl_engine_wake_sleepers();
    return SL_OK;
}

static void destroy(struct sl_request *request)
{
    sl_request_destroy(request);
}

sl_status sl_request_free(struct sl_request **request)
{
    if ((*request)->kind == SL_TASK)
        return sl_task_abandon(request);
    if ((*request)->kind == SL_RECEIPT)
        sl_receipt_destroy(*request);
    else
        sl_request_hand_over(*request, destroy, NULL);
    *request = NULL;
    return SL_OK;
}
