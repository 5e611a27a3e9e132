/* The receiver's side of the protocol, for messages that a receive has matched. */
#ifndef SL_MPI_P2P_RECEIVE_H
#define SL_MPI_P2P_RECEIVE_H
#include "base/copy.h"
#include "mpi/p2p/protocol.h"
#include "mpi/p2p/unexpected.h"
#include "stream/flow.h"

extern struct sl_posted sl_posted_receives;

static inline uint64_t sl_posted_count(void)
{
    return sl_posted_receives.exact.count + sl_posted_receives.wild.count;
}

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

/* Hot path: receives the very next message to arrive, with no request, if that is the one which
 * the general path would match and it is short. Otherwise it changes nothing and returns false. */
SL_INLINE bool sl_receive_at_once(void *buffer, sl_count count, const struct sl_datatype *type,
                                  const struct sl_comm *comm, struct sl_key wanted,
                                  struct sl_outcome *outcome)
{
    struct sl_arrival next;
    if (sl_posted_receives.exact.count | sl_posted_receives.wild.count |
            sl_unexpected_messages.count | (uint32_t)comm->caution ||
        wanted.source == SL_PROC_NULL || !type->dense || !sl_engine_peek(&next))
        return false;
    const struct sl_key *key = next.head;
    if (SL_UNLIKELY(next.handler != SL_HANDLER_EAGER || !sl_keys_agree(*key, wanted) ||
                    next.body_bytes > (size_t)(count * type->size)))
        return false;
    sl_copy(sl_displace(buffer, type->true_lb), next.body, next.body_bytes);
    if (outcome)
        *outcome =
            (struct sl_outcome){(sl_count)next.body_bytes, key->source, key->tag, SL_OK, false};
    sl_transport_skip(&next);
    sl_tallies[next.peer].arrived++;
    sl_flow_consume(next.peer, next.body_bytes);
    return true;
}

void sl_receive_from_nobody(struct sl_request *request);

/* As sl_request_try_refusing, but what a failed peer has sent can still be received. */
SL_COLD bool sl_receive_try_refusing(struct sl_request *request);

SL_INLINE void sl_receive_begin(struct sl_request *request)
{
    if (SL_UNLIKELY(request->peer == SL_PROC_NULL)) {
        sl_receive_from_nobody(request);
        return;
    }
    if (SL_UNLIKELY(request->comm->caution) && sl_receive_try_refusing(request))
        return;
    struct sl_unexpected *message = sl_unexpected_find(request->receive.entry.key);
    if (message) {
        sl_unexpected_claim(message);
        sl_unexpected_deliver(message, request);
    } else {
        request->state = SL_POSTED;
        sl_posted_add(&sl_posted_receives, &request->receive.entry);
        sl_level_reach(SL_POSTED_RECEIVES, sl_posted_count());
    }
}

/* Below this, leaving a receive alone takes no action. */
extern size_t sl_least_noticed_bytes;
void sl_receive_leave_slowly(struct sl_request *request);

/* The program goes on without this receive. */
SL_INLINE void sl_receive_leave(struct sl_request *request)
{
    if (SL_UNLIKELY(request->bytes >= sl_least_noticed_bytes))
        sl_receive_leave_slowly(request);
}

/* Completes the receive as cancelled, unless it has been matched. */
void sl_receive_cancel(struct sl_request *request);

/* The same, but as failed. */
void sl_receive_abort(struct sl_request *request, sl_status why);

/* Fails a receive whose body was on its way from a failed peer. */
void sl_receive_lose(struct sl_request *request);

/* Acts on the cancellations that have waited for sl_failure_count to rise. */
void sl_receives_resume_cancelling(void);

/* Pairs a receive with a message. Its outcome then says how many bytes it takes. */
void sl_receive_match(struct sl_request *request, struct sl_key key, size_t message_bytes);

/* Three ways for a matched receive to get its body, each of which completes it in the end: from
 * memory, from the transport, or by asking the sender, whose loan may have no address. */
void sl_receive_copy(struct sl_request *request, const void *body);
struct sl_sink *sl_receive_sink(struct sl_request *request);
void sl_receive_accept(struct sl_request *request, int peer, uint32_t send, struct sl_loan loan);

/* Tells the sender of a message that came with its offer that a receive has matched it. */
void sl_acknowledge(int peer, uint32_t send);

#endif
