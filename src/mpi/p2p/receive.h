/* The receiver's side of the protocol, for messages that a receive has matched. */
#ifndef SL_MPI_P2P_RECEIVE_H
#define SL_MPI_P2P_RECEIVE_H
#include "mpi/p2p/protocol.h"
#include "mpi/p2p/unexpected.h"

extern struct sl_posted sl_posted_receives;

void sl_receives_start(void);
void sl_receives_stop(void);

/* An inactive receive on the communicator's own context. */
SL_INLINE struct sl_request *sl_receive_new(void *buffer, sl_count count, struct sl_datatype *type,
                                            int source, int tag, struct sl_comm *comm)
{
    struct sl_request *request = sl_request_new(SL_RECEIVE, buffer, count, type, source, comm);
    request->receive.entry.key = (struct sl_key){comm->context, source, tag};
    return request;
}

void sl_receive_from_nobody(struct sl_request *request);

SL_INLINE void sl_receive_begin(struct sl_request *request)
{
    if (SL_UNLIKELY(request->peer == SL_PROC_NULL)) {
        sl_receive_from_nobody(request);
        return;
    }
    struct sl_unexpected *message = sl_unexpected_find(request->receive.entry.key);
    if (message) {
        sl_unexpected_claim(message);
        sl_unexpected_deliver(message, request);
    } else {
        request->state = SL_POSTED;
        sl_posted_add(&sl_posted_receives, &request->receive.entry);
    }
}

/* The program goes on without this receive. A short one needs no agent: its message can wait in
 * the transport, and holds up no sender. */
SL_INLINE void sl_receive_leave(struct sl_request *request)
{
    if (SL_UNLIKELY(request->bytes > SL_EAGER_BYTES))
        sl_request_leave_to_agent(request);
}

/* Completes the receive as cancelled, unless it has been matched. */
void sl_receive_cancel(struct sl_request *request);

/* Pairs a receive with a message. Its outcome then says how many bytes it takes. */
void sl_receive_match(struct sl_request *request, struct sl_key key, size_t message_bytes);

/* Three ways for a matched receive to get its body, each of which completes it in the end: from
 * memory, from the transport, or by asking the sender. */
void sl_receive_copy(struct sl_request *request, const void *body);
struct sl_sink *sl_receive_sink(struct sl_request *request);
void sl_receive_accept(struct sl_request *request, int peer, uint32_t send);

/* Tells the sender of a message that came with its offer that a receive has matched it. */
void sl_acknowledge(int peer, uint32_t send);

#endif
