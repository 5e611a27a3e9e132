/* Sending and receiving in one call. */
#include "mpi/p2p/receive.h"
#include "mpi/p2p/send.h"

#include <stdlib.h>

/* Returns NULL if the send is over already. */
SL_INLINE struct sl_request *begin_send(const void *buffer, sl_count count,
                                        struct sl_datatype *type, int dest, int tag,
                                        struct sl_comm *comm)
{
    if (sl_send_at_once(buffer, count, type, dest, tag, comm, NULL))
        return NULL;
    struct sl_request *send = sl_send_new(SL_STANDARD_SEND, buffer, count, type, dest, tag, comm);
    sl_send_begin(send);
    return send;
}

/* Ends an exchange whose receive has ended with `status`. An interruption is one of both halves. */
SL_INLINE sl_status finish_send(struct sl_request *send, sl_status status)
{
    if (!send)
        return status;
    if (SL_UNLIKELY(status != SL_OK) && sl_is_interruption(status) && sl_request_is_pending(send))
        sl_send_abort(send, status);
    sl_status send_status = sl_request_finish(send, NULL);
    return send_status != SL_OK ? send_status : status;
}

sl_status sl_sendrecv(const void *send_buffer, sl_count send_count, struct sl_datatype *send_type,
                      int dest, int send_tag, void *receive_buffer, sl_count receive_count,
                      struct sl_datatype *receive_type, int source, int receive_tag,
                      struct sl_comm *comm, struct sl_outcome *outcome)
{
    struct sl_request *receive =
        sl_receive_new(receive_buffer, receive_count, receive_type, source, receive_tag, comm);
    sl_receive_begin(receive);
    struct sl_request *send = begin_send(send_buffer, send_count, send_type, dest, send_tag, comm);
    /* The receive first: that is the wait which the stall rule can reason about. */
    return finish_send(send, sl_request_finish(receive, outcome));
}

static void finish_half(struct sl_request *half)
{
    struct sl_request *exchange = half->owner;
    sl_status error =
        exchange->outcome.error != SL_OK ? exchange->outcome.error : half->outcome.error;
    if (half->kind == SL_RECEIVE) {
        exchange->outcome = half->outcome;
        if (half->outcome.error != SL_OK)
            exchange->exchange.message_bytes = half->receive.message_bytes;
    }
    exchange->outcome.error = error;
    sl_request_destroy(half);
    if (--exchange->exchange.halves_left == 0) {
        free(exchange->exchange.copy);
        sl_request_complete(exchange);
    }
}

/* One request for two that have begun. `send` and `copy`, which it frees, may be NULL. */
static struct sl_request *join(struct sl_request *send, struct sl_request *receive, void *copy)
{
    struct sl_request *exchange =
        sl_request_new(SL_EXCHANGE, NULL, 0, SL_BYTE, SL_ANY_SOURCE, receive->comm);
    exchange->state = SL_MOVING;
    exchange->outcome.error = SL_OK;
    exchange->exchange.halves_left = send ? 2 : 1;
    exchange->exchange.copy = copy;
    sl_receive_leave(receive);
    sl_request_hand_over(receive, finish_half, exchange);
    if (send) {
        sl_request_leave_to_agent(send);
        sl_request_hand_over(send, finish_half, exchange);
    }
    return exchange;
}

sl_status sl_isendrecv(const void *send_buffer, sl_count send_count, struct sl_datatype *send_type,
                       int dest, int send_tag, void *receive_buffer, sl_count receive_count,
                       struct sl_datatype *receive_type, int source, int receive_tag,
                       struct sl_comm *comm, struct sl_request **request)
{
    struct sl_request *receive =
        sl_receive_new(receive_buffer, receive_count, receive_type, source, receive_tag, comm);
    sl_receive_begin(receive);
    *request =
        join(begin_send(send_buffer, send_count, send_type, dest, send_tag, comm), receive, NULL);
    return SL_OK;
}

/* The send goes from a packed copy, unless it is over before the receive begins. */
static sl_status begin_replace(void *buffer, sl_count count, struct sl_datatype *type, int dest,
                               int tag, struct sl_comm *comm, struct sl_request **send, void **copy)
{
    *send = *copy = NULL;
    if (dest == SL_PROC_NULL || sl_send_at_once(buffer, count, type, dest, tag, comm, NULL))
        return SL_OK;
    sl_count bytes = count * type->size;
    *copy = malloc((size_t)SL_MAX(bytes, 1));
    if (!*copy)
        return sl_fail(SL_ERR_NO_MEM, "no memory for a copy of the %lld bytes to send",
                       (long long)bytes);
    sl_datatype_pack(type, buffer, 0, *copy, bytes);
    *send = begin_send(*copy, bytes, SL_BYTE, dest, tag, comm);
    return SL_OK;
}

sl_status sl_sendrecv_replace(void *buffer, sl_count count, struct sl_datatype *type, int dest,
                              int send_tag, int source, int receive_tag, struct sl_comm *comm,
                              struct sl_outcome *outcome)
{
    struct sl_request *send;
    void *copy;
    sl_status status = begin_replace(buffer, count, type, dest, send_tag, comm, &send, &copy);
    if (status != SL_OK)
        return status;
    status = sl_recv(buffer, count, type, source, receive_tag, comm, outcome);
    status = finish_send(send, status);
    free(copy);
    return status;
}

sl_status sl_isendrecv_replace(void *buffer, sl_count count, struct sl_datatype *type, int dest,
                               int send_tag, int source, int receive_tag, struct sl_comm *comm,
                               struct sl_request **request)
{
    struct sl_request *send;
    void *copy;
    sl_status status = begin_replace(buffer, count, type, dest, send_tag, comm, &send, &copy);
    if (status != SL_OK)
        return status;
    struct sl_request *receive = sl_receive_new(buffer, count, type, source, receive_tag, comm);
    sl_receive_begin(receive);
    *request = join(send, receive, copy);
    return SL_OK;
}
