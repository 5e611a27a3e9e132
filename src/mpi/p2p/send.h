/* The sender's side of the protocol. */
#ifndef SL_MPI_P2P_SEND_H
#define SL_MPI_P2P_SEND_H
#include "mpi/p2p/protocol.h"
#include "stream/flow.h"

void sl_sends_start(void);
void sl_sends_grow(int peer_limit);
void sl_sends_stop(void);

/* Hot path: sends a short standard-mode message with no request, or returns false. Sends queue
 * only while there is no envelope, so this cannot pass one. A collective's has a signature. */
SL_INLINE bool sl_send_at_once(const void *buffer, sl_count count, const struct sl_datatype *type,
                               int dest, int tag, const struct sl_comm *comm,
                               const uint64_t *signature)
{
    if (SL_UNLIKELY((dest | comm->caution) < 0 || !type->dense))
        return false;
    int peer = sl_group_peer(comm->remote, dest);
    size_t bytes = (size_t)(count * type->size);
    struct sl_signed_key head = {{comm->context + (signature != NULL), comm->rank, tag},
                                 signature ? *signature : 0};
    if (SL_UNLIKELY(!sl_flow_allows(peer, bytes)) ||
        !sl_outbox_try_send(peer, signature ? SL_HANDLER_SIGNED : SL_HANDLER_EAGER, &head,
                            signature ? sizeof head : sizeof head.key,
                            sl_displace(buffer, type->true_lb), bytes))
        return false;
    sl_flow_spend(peer, bytes);
    sl_traffic_count(peer, bytes);
    sl_tallies[peer].sent++;
    return true;
}

/* An inactive send on the communicator's own context. */
struct sl_request *sl_send_new(enum sl_request_kind kind, const void *buffer, sl_count count,
                               struct sl_datatype *type, int dest, int tag, struct sl_comm *comm);

/* Begins an inactive send. */
void sl_send_begin(struct sl_request *request);

/* Completes the send as cancelled, now or when the receiver agrees, unless a receive has matched
 * it. A send that was done is pending again meanwhile. */
void sl_send_cancel(struct sl_request *request);

/* The same for a pending send whose body has not begun to go, but as failed. */
void sl_send_abort(struct sl_request *request, sl_status why);

/* Fails a pending send to a failed peer, whose outbox is empty. */
void sl_send_lose(struct sl_request *request);

#endif
